"""The arguments that every subcommand has, and where its result goes."""

import csv
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any

import click

from treekit.api.loading import named, read_content, read_options
from treekit.errors import TreekitError, located, show
from treekit.figure.options import LANGUAGES
from treekit.files import read_bytes, read_stream, write_whole
from treekit.model.forest import Model, trees_of

Command = Callable[..., None]

output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write here instead of to standard output."
)
unknown_option = click.option(
    "--unknown",
    type=click.Choice(["raise", "majority", "none"], case_sensitive=False),
    default="raise",
    callback=lambda _, __, choice: None if choice == "none" else choice,
    help="What a value without a branch gets.",
)
language_option = click.option(
    "--language", type=click.Choice(LANGUAGES), help="By default Chinese if the labels are."
)
noun_option = click.option("--noun", help="What the rows are, such as person/people.")
units_option = click.option(
    "--unit",
    "units",
    metavar="NAME=UNIT",
    multiple=True,
    callback=lambda _, __, texts: pairs(texts),
    help="A feature's unit, or the target's.",
)


def format_option(names: Iterable[str], otherwise: str) -> Callable[[Command], Command]:
    """Return the option that names the format to write."""
    return click.option(
        "--to",
        "--format",
        "format",
        type=click.Choice(list(names), case_sensitive=False),
        help=f"By default the suffix decides, or else {otherwise}.",
    )


def _names(text: str | None) -> list[str] | None:
    if text is None:
        return None
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row]


columns_option = click.option(
    "--columns",
    metavar="A,B,...",
    expose_value=False,
    callback=lambda context, _, text: context.meta.update(columns=_names(text)),
    help="The column names of a table that has no header.",
)


def reads_tree(
    *, renames_classes: bool = True, measuring: bool = False
) -> Callable[[Command], Command]:
    """Add the TREE argument and its options, and pass the command the loaded model."""

    def decorate(command: Command) -> Command:
        @click.argument("path", metavar="TREE")
        @click.option("--feature-names", metavar="A,B,...", help="The features, in column order.")
        @click.option(
            "--class-names", metavar="A,B,...", help="New labels, in the order that info lists."
        )
        @click.option("--left", metavar="'<'", help="The comparison that goes left in a CART dict.")
        @click.option("--ignore", metavar="KEY", multiple=True, help="A dict's metadata key.")
        @click.option(
            "--encoding", metavar="NAME", help="The table's encoding; without a table, the tree's."
        )
        @click.option("--tree-encoding", metavar="NAME", help="The tree's, beside a table.")
        @click.option(
            "--tree", "member", type=int, metavar="N", help="Take one tree of a forest, from 0."
        )
        @click.option("--base-score", metavar="N,...", help="What an XGBoost dump lacks.")
        @click.option("--objective", metavar="NAME", help="An XGBoost dump's objective.")
        @click.option(
            "--categories",
            metavar="NAME=A,B,...",
            multiple=True,
            help="A booster's categories in the order of their codes, if it lacks them.",
        )
        @wraps(command)
        def run(path: str, member: int | None, tree_encoding: str | None, **given: Any) -> None:
            table = given.get("data") or table_among(given.get("inputs", ()))
            if path == table == "-":
                raise TreekitError("both the tree and the rows are -. Give a file for one.")
            options = {
                name: given.pop(name) for name in ("left", "ignore", "encoding", "objective")
            }
            # A spreadsheet's code page would garble a tree in UTF-8.
            if table or tree_encoding:
                options["encoding"] = tree_encoding
            options |= {name: _names(given.pop(name)) for name in ("feature_names", "base_score")}
            listed = pairs(given.pop("categories"))
            options["categories"] = {name: _names(text) for name, text in listed.items()} or None
            (options if renames_classes else given)["class_names"] = _names(
                given.pop("class_names")
            )
            command(_member(_load(path, options, measuring), member), **given)

        return run

    return decorate


def _load(path: str, options: Any, measuring: bool) -> Model:
    reading = read_options(options)._replace(measuring=measuring)
    with located(place_of(path)):
        content = read_stream(sys.stdin.buffer) if path == "-" else read_bytes(path)
        return named(read_content(content, None, reading), options)


def _member(model: Model, member: int | None) -> Model:
    if member is None:
        return model
    trees = trees_of(model)
    if not 0 <= member < len(trees):
        raise TreekitError(f"there is no tree {member}. Give a number from 0 to {len(trees) - 1}.")
    return trees[member]


def table_among(inputs: tuple[str, ...]) -> str | None:
    """Return the path of a table, if that is what the arguments are, rather than NAME=VALUE."""
    is_table = len(inputs) == 1 and ("=" not in inputs[0] or os.path.exists(inputs[0]))
    return inputs[0] if is_table else None


def table_parts(path: str, model: Model) -> Iterator[Any]:
    """Read a table in parts, from a file or from standard input."""
    from treekit.tables.reading import read_parts

    context = click.get_current_context()
    options = (model.feature_names, context.meta.get("columns"), context.params["encoding"])
    with located(place_of(path)):
        yield from read_parts(sys.stdin.buffer if path == "-" else path, *options)


def read_rows(path: str, model: Model) -> Any:
    """Read a whole table."""
    from treekit.tables.reading import joined

    return joined(table_parts(path, model))


def shows_data(command: Command) -> Command:
    """Add the options for rows to be counted, and pass on the rows themselves."""

    @click.option("--data", metavar="FILE", help="Rows to chart and count, such as a test set.")
    @click.option(
        "--target", metavar="COLUMN", multiple=True, help="Their outcome; repeat for each output."
    )
    @columns_option
    @wraps(command)
    def run(model: Model, data: str | None, target: tuple[str, ...], **given: Any) -> None:
        rows = data and read_rows(data, model)
        command(model, data=rows, target=target[0] if len(target) == 1 else target or None, **given)

    return run


def place_of(path: str) -> str:
    """Name an input for a message."""
    return "standard input" if path == "-" else path


def pairs(texts: tuple[str, ...]) -> dict[str, str]:
    """Read NAME=VALUE arguments."""
    for text in texts:
        if "=" not in text:
            raise TreekitError(f"{show(text)} has no value. Write NAME=VALUE.")
    given: dict[str, str] = {}
    for name, _, value in (text.partition("=") for text in texts):
        if given.setdefault(name, value) != value:
            raise TreekitError(f"{show(name)} is given two values. Keep one.")
    return given


def emit(content: bytes, output: str | None) -> None:
    """Write a result to a file, whole, or to standard output."""
    if output and output != "-":
        write_whole(output, content)
    else:
        click.echo(content, nl=False)
