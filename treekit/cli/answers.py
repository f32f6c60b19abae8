"""`treekit classify`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import click

import treekit
from treekit.cli.shared import (
    columns_option,
    emit,
    output_option,
    pairs,
    place_of,
    reads_tree,
    table_among,
    table_parts,
    unknown_option,
)
from treekit.errors import TreekitError, located
from treekit.files import whole_file
from treekit.model.forest import Model

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_STEPS = 1000
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".arff", ".gz", ".zip")


@click.command(
    epilog=(
        "Examples: treekit classify tree.json rows.csv -o answers.csv\n\ntreekit classify "
        "tree.json outlook=sunny humidity=70"
    )
)
@reads_tree()
@click.argument("inputs", metavar="ROWS | NAME=VALUE...", nargs=-1, required=True)
@output_option
@columns_option
@unknown_option
def classify(
    model: Model, inputs: tuple[str, ...], output: str | None, unknown: str | None
) -> None:
    """Add the answer to each row of a table, or give it for one sample.

    ROWS is CSV, TSV, xlsx, Parquet, JSON, Markdown or ARFF, or - for standard input.
    """
    if table_among(inputs) is None:
        answer = treekit.classify(model, pairs(inputs), unknown=unknown)
        parts = answer if isinstance(answer, tuple) else ["" if answer is None else answer]
        emit(f"{','.join(map(str, parts))}\n".encode(), output)
        return
    suffix = Path(output or "").suffix.lower()
    if suffix in _NOT_TEXT:
        raise TreekitError(
            f"{output}: the answers are written as text. Use the suffix .csv or .tsv."
        )
    target = nullcontext(sys.stdout.buffer) if output in (None, "-") else whole_file(output or "")
    with target as sink:
        _write(sink, _answered(model, inputs[0], unknown), _SEPARATORS.get(suffix))


def _answered(model: Model, path: str, unknown: str | None) -> Iterator[tuple[Any, Any]]:
    """Yield each part of a table with its answers, showing progress on a terminal."""
    bar: Any = click.progressbar(length=_STEPS, file=sys.stderr)
    with ExitStack() as showing:
        for number, table in enumerate(table_parts(path, model)):
            with located(place_of(path)):
                answers = treekit.predict(model, table, unknown=unknown)
            yield table, answers.reshape(table.length, len(model.outputs))
            if number == 0 and table.progress < 0.5 and sys.stderr.isatty():
                showing.enter_context(bar)
            if bar.entered:
                bar.update(round(table.progress * _STEPS) - bar.pos)


def _write(sink: BinaryIO, parts: Iterator[tuple[Any, Any]], by_suffix: str | None) -> None:
    from treekit.tables.writing import write_header, write_with_answers

    for number, (table, answers) in enumerate(parts):
        # A .csv file keeps the input's semicolons, which its decimal commas may depend on.
        keeps = by_suffix is None or (by_suffix, table.separator) == (",", ";")
        separator = (table.separator if keeps else by_suffix) or ","
        if number == 0 and table.names:
            write_header(
                sink, [*table.names, *_new_names(table.names, answers.shape[1])], separator
            )
        write_with_answers(sink, table, answers, separator)


def _new_names(taken: Sequence[str], count: int) -> list[str]:
    names = ["prediction"] if count == 1 else [f"prediction_{at + 1}" for at in range(count)]
    while set(names) & set(taken):
        names = [f"new_{name}" for name in names]
    return names
