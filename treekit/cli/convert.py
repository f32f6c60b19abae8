"""`treekit convert`."""

from typing import Any

import click

import treekit
from treekit.api.converting import TEXT_FORMATS
from treekit.cli.shared import emit, format_option, output_option, reads_tree
from treekit.model.forest import Model


@click.command(epilog="Example: treekit convert tree.txt -o tree.json")
@reads_tree()
@output_option
@format_option(TEXT_FORMATS, "json")
@click.option(
    "--dialect", metavar="NAME", help="For SQL: sqlite (default), duckdb, postgresql or spark."
)
@click.option(
    "--module/--script", default=None, help="For JavaScript. By default, .mjs is a module."
)
@click.option(
    "--probability", metavar="CLASS", help="For SQL and code: give this class's probability."
)
@click.option(
    "--pick-output", type=int, metavar="N", help="For SQL and code: one of several outputs, from 0."
)
def convert(
    model: Model, output: str | None, format: str | None, pick_output: int | None, **options: Any
) -> None:
    """Write a tree in another format, or as SQL, Python or JavaScript."""
    options["output"] = pick_output
    if output and output != "-":
        treekit.save(model, output, format=format, **options)
    else:
        text = treekit.dumps(model, format or ("sql" if options["dialect"] else "json"), **options)
        emit(text.removesuffix("\n").encode() + b"\n", None)
