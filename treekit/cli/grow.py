"""`treekit grow`."""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import click

import treekit
from treekit.api.converting import TEXT_FORMATS
from treekit.api.learning import ALGORITHMS, TASKS, read_table
from treekit.cli.shared import Command, columns_option, emit, format_option, pairs, place_of
from treekit.errors import located

_LIMITS = ("max_depth", "prune", "confidence", "task")


def _columns(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="A,B,...", multiple=True, help=help)


@click.command(
    epilog=(
        "Examples: treekit grow trees.csv --target species -o tree.json -o tree.png\n\n"
        "treekit grow weather.arff --algorithm c4.5 --gains"
    )
)
@click.argument("path", metavar="TABLE")
@click.argument("named_target", metavar="[TARGET]", required=False)
@click.option(
    "-t", "--target", metavar="COLUMN", help="What to predict; by default the last column."
)
@click.option(
    "-a",
    "--algorithm",
    type=click.Choice(ALGORITHMS, case_sensitive=False),
    default="id3",
    show_default=True,
)
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="Save the tree or its picture, by the suffix; may be repeated.",
)
@format_option(TEXT_FORMATS, "text")
@click.option("--gains", is_flag=True, help="Print each feature's entropy, gain and Gini index.")
@click.option(
    "--at", metavar="NAME=VALUE", multiple=True, help="Print the gains among these rows only."
)
@click.option("--max-depth", type=int, metavar="N", help="The most splits on a path.")
@click.option(
    "--min-samples-leaf",
    type=int,
    metavar="N",
    help="The fewest rows in a branch: 1, or 2 for C4.5.",
)
@click.option("--prune/--no-prune", default=True, help="C4.5 prunes by default.")
@click.option(
    "--confidence", type=float, default=0.25, show_default=True, help="Lower prunes more."
)
@click.option("--task", type=click.Choice(TASKS), help="By default CART tells from the target.")
@_columns("--ignore", "Columns to leave out.")
@_columns("--categorical", "Columns of categories, though they may be numbers.")
@_columns("--numeric", "Columns to cut at a threshold.")
@columns_option
@click.option(
    "--encoding", metavar="NAME", help="The table's encoding, where it is not recognised."
)
def grow(
    path: str,
    named_target: str | None,
    outputs: tuple[str, ...],
    format: str | None,
    gains: bool,
    at: tuple[str, ...],
    **options: Any,
) -> None:
    """Grow a tree from a table, by ID3, C4.5 or CART.

    TABLE is CSV, TSV, xlsx, Parquet, JSON, Markdown or ARFF, or - for standard input.
    """
    if named_target and options["target"] not in (None, named_target):
        raise click.UsageError("TARGET and --target name different columns. Give one.")
    target = options["target"] = options["target"] or named_target or -1
    limits = {name: options.pop(name) for name in _LIMITS}
    columns = click.get_current_context().meta.get("columns")
    with located(place_of(path)), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        source = sys.stdin.buffer if path == "-" else path
        table = read_table(source, target, columns, options.pop("encoding"))
        for role in ("ignore", "categorical", "numeric"):
            options[role] = _listed(options[role], table.names or ())
        tree = treekit.grow(table, **options, **limits)
        if gains or at:
            if options["algorithm"] == "cart":
                options["algorithm"] = "id3"
                warnings.warn("The gains are ID3's. CART may split otherwise.", stacklevel=1)
            arithmetic = treekit.gains(table, at=pairs(at), **options)
    if target == -1:
        click.echo("Note: The last column is the target. Name another with --target.", err=True)
    for warning in caught:
        click.echo(f"Note: {warning.message}", err=True)
    files = [output for output in outputs if output != "-"]
    printed = None if outputs and "-" not in outputs else format or "text"
    if gains or at:
        arithmetic.notes = []  # They are printed above.
        # Another program may be reading the tree.
        click.echo(f"{arithmetic}" + "\n" * bool(printed), err=printed not in (None, "text"))
    for output in files:
        treekit.save(tree, output, format=format)
    if printed:
        emit(treekit.dumps(tree, printed).removesuffix("\n").encode() + b"\n", None)


def _listed(texts: tuple[str, ...], names: Any) -> list[str]:
    """Split at commas, except in what is a column's whole name."""
    return [name for text in texts for name in ([text] if text in names else text.split(","))]
