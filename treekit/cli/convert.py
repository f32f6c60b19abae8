"""`treekit convert`."""

import click

import treekit
from treekit.api.converting import TEXT_FORMATS
from treekit.cli.shared import emit, output_option, reads_tree
from treekit.model.forest import Model


@click.command(epilog="Example: treekit convert tree.txt -o tree.json")
@reads_tree()
@output_option
@click.option(
    "--to",
    "--format",
    "format",
    type=click.Choice(TEXT_FORMATS),
    help="By default the suffix decides, or else json.",
)
def convert(model: Model, output: str | None, format: str | None) -> None:
    """Write a tree in another format."""
    if output and output != "-":
        treekit.save(model, output, format=format)
    else:
        emit(treekit.dumps(model, format or "json").removesuffix("\n").encode() + b"\n", None)
