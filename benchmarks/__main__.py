"""Print the tables of docs/speed.md. Name some of them to run only those."""

import sys

from benchmarks import (
    answers,
    code,
    conversions,
    ensembles,
    figures,
    files,
    functions,
    growing,
    pmml,
    reports,
    tables,
)

#: These print their own headings.
GRIDS = {"functions": functions.functions, "commands": functions.commands}
TABLES = {
    "predicting": (
        answers.predict,
        answers.shapes,
        answers.cold,
        answers.classify,
        conversions.raw_dicts,
    ),
    "forests": (ensembles.forests, ensembles.forest_files),
    "tables": (tables.pipeline, tables.scaled, tables.csv),
    "converting": (files.json, conversions.conversions, pmml.pmml),
    "code": (code.code_writing, code.python_running, code.javascript_running, code.sql_running),
    "showing": (reports.text, figures.dot, figures.pictures, figures.shapes, reports.page),
    "growing": (growing.id3, growing.c45, growing.grow_command),
}

if unknown := set(sys.argv[1:]) - {*GRIDS, *TABLES}:
    sys.exit(f"There is no table {min(unknown)}. Choose from {', '.join([*GRIDS, *TABLES])}.")
for name in sys.argv[1:] or [*GRIDS, *TABLES]:
    print(f"\n## {name.capitalize()}\n")
    if name in GRIDS:
        GRIDS[name]()
        continue
    print("| Work | Tree | treekit | Fastest peer | Ratio |\n|---|---|---|---|---|")
    for part in TABLES[name]:
        part()
