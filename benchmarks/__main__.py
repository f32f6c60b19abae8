"""Print the table of docs/speed.md. Name some parts to run only those."""

import sys

from benchmarks import answers, figures, files, tables

PARTS = (
    answers.predict,
    answers.classify,
    files.json,
    files.command,
    tables.pipeline,
    tables.csv,
    figures.dot,
    figures.pictures,
)

print("| Work | Tree | treekit | Fastest peer | Ratio |\n|---|---|---|---|---|")
for part in PARTS:
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
