"""`treekit classify`."""

import os

import click

import treekit
from treekit.cli.shared import emit, output_option, pairs, read_rows, reads_tree
from treekit.errors import TreekitError, located
from treekit.model.forest import Model
from treekit.tables.delimited import write_delimited


@click.command(
    epilog=(
        "Examples: treekit classify tree.json rows.csv -o answers.csv\n\ntreekit classify "
        "tree.json outlook=sunny humidity=70"
    )
)
@reads_tree()
@click.argument("inputs", metavar="ROWS | NAME=VALUE...", nargs=-1, required=True)
@output_option
@click.option(
    "--unknown",
    type=click.Choice(["raise", "majority", "none"]),
    default="raise",
    help="What a value without a branch gets.",
)
def classify(model: Model, inputs: tuple[str, ...], output: str | None, unknown: str) -> None:
    """Add the answer to each row of a CSV file, or give it for one sample."""
    policy = None if unknown == "none" else unknown
    if len(inputs) > 1 or ("=" in inputs[0] and not os.path.exists(inputs[0])):
        answer = treekit.classify(model, pairs(inputs), unknown=policy)
        parts = answer if isinstance(answer, tuple) else ["" if answer is None else answer]
        emit(f"{','.join(map(str, parts))}\n".encode(), output)
        return
    if output and output.lower().endswith((".xlsx", ".xls", ".parquet", ".json", ".jsonl")):
        raise TreekitError(f"{output}: the answers are written as CSV. Use the suffix .csv.")
    table = read_rows(inputs[0], model)
    with located("standard input" if inputs[0] == "-" else inputs[0]):
        answers = treekit.predict(model, table, unknown=policy).reshape(
            table.length, len(model.outputs)
        )
    rows = [
        [*cells, *("" if a != a else a for a in answer)]
        for cells, answer in zip(table.cells, answers.tolist(), strict=True)
    ]
    header = [[*table.names, *_new_names(table.names, len(model.outputs))]] if table.names else []
    emit(write_delimited(header + rows, table.separator).encode(), output)


def _new_names(taken: list[str], count: int) -> list[str]:
    names = ["prediction"] if count == 1 else [f"prediction_{at + 1}" for at in range(count)]
    while set(names) & set(taken):
        names = [f"new_{name}" for name in names]
    return names
