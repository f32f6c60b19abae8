"""A tree's rules, and the files that they are saved as."""

from __future__ import annotations

import io
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from treekit.collector import collection_paused
from treekit.edit.conditions import (
    Condition,
    check_condition_count,
    condition_at,
    deciding_nodes,
    deciding_nodes_of,
)
from treekit.edit.recount import Counts
from treekit.errors import TreekitError, check_choice, listing
from treekit.figure.view.conditions import ConditionWriter
from treekit.figure.view.view import View
from treekit.files import FilePath, write_whole
from treekit.grid import Grid
from treekit.model.codes import without_codes
from treekit.model.tree import Tree
from treekit.reports.rule_table import RuleTable
from treekit.reports.wording import PHRASES
from treekit.tables.memory import pandas_frame
from treekit.threads import cached_property
from treekit.walk.plain import PlainWalker, check_walkable
from treekit.walk.samples import value_of

if TYPE_CHECKING:
    import pandas

SUFFIXES = {".txt": "text", ".csv": "csv", ".md": "markdown", ".tex": "latex"}
_MOST_IN_NOTEBOOK = 100


@dataclass(frozen=True)
class Rule:
    """The path to one leaf. What the tree has no counts for is None."""

    #: From 1, as in the figure.
    number: int
    #: The conditions in words, with thresholds as the figure shows them.
    text: str
    answer: Any
    rows: float | None
    #: Its share of all rows.
    support: float | None
    #: The answer's share of its rows, or of their weight; a tuple for several outputs.
    confidence: Any
    #: The leaf's id, as `apply` gives it.
    leaf: int | str
    _tree: Tree = field(repr=False, compare=False)
    _nodes: list[int] = field(repr=False, compare=False)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """One exact condition for each feature on the path."""
        check_walkable(self._tree)
        tree = self._tree.derived(without_codes)
        return tuple(condition_at(tree, node) for node in self._nodes)

    def matches(self, sample: Any) -> bool:
        """Tell whether a sample meets every condition, or is sent here by a surrogate split."""
        if self._tree.has("surrogates").any():
            return self._tree.ids.item(self._tree.derived(PlainWalker).end(sample)) == self.leaf
        features = self._tree.feature[self._tree.parent[self._nodes]].tolist()
        pairs = zip(self.conditions, features, strict=True)
        return all(part.holds(value_of(self._tree, sample, at)) for part, at in pairs)

    def __str__(self) -> str:
        return f"{self.number}. {self.text} → {self.answer}"


class Rules(Sequence[Rule]):
    """One rule for each leaf. With `tested`, each is counted on other rows too."""

    def __init__(self, view: View, tested: Counts | None = None) -> None:
        if view.tree.goal:
            raise TreekitError("this tree weighs decisions and has no rules. Use rollback.")
        self._view, self._tree, self._table = view, view.tree, RuleTable(view, tested)

    @cached_property
    def _writer(self) -> ConditionWriter:
        return ConditionWriter(self._view)

    def __len__(self) -> int:
        return len(self._table.leaves)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> list[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | list[Rule]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[each] for each in at]
        return self._rule(at, deciding_nodes_of(self._tree, self._table.leaves.item(at)))

    def __iter__(self) -> Iterator[Rule]:
        return (self._rule(at, nodes) for at, nodes in self._paths(None))

    def _paths(self, positions: Container[int] | None) -> Iterator[tuple[int, list[int]]]:
        """Return the position and the deciding nodes of some rules, or of all."""
        if positions is None:
            check_condition_count(self._tree)
        return (
            (at, list(nodes))
            for at, nodes in enumerate(deciding_nodes(self._tree))
            if positions is None or at in positions
        )

    def _rule(self, at: int, nodes: list[int]) -> Rule:
        answer, rows, support, confidence, leaf = (part[at] for part in self._table.figures)
        text = self._writer.rule(nodes)
        return Rule(at + 1, text, answer, rows, support, confidence, leaf, self._tree, nodes)

    @collection_paused()
    def _grid(self, positions: Container[int] | None = None) -> Grid:
        write = self._writer.rule
        return self._table.grid({at: write(nodes) for at, nodes in self._paths(positions)})

    def largest(self, count: int, conditions: int) -> Grid:
        """Return a table of the rules with the most rows, up to either limit."""
        return self._grid(set(self._table.largest(count, conditions)))

    @collection_paused()
    def to_columns(self) -> dict[str, list[Any]]:
        """Return the rules' numbers unrounded, under the names of `to_pandas`."""
        table, paths = self._table, [nodes for _, nodes in self._paths(None)]
        columns: dict[str, list[Any]] = {
            "rule": list(range(1, len(self) + 1)),
            "conditions": list(map(self._writer.rule, paths)),
            **self._by_output("prediction", table.figures.answer),
            "rows": list(table.figures.rows),
            "support": list(table.figures.support),
        }
        if table.classifies:
            columns |= self._by_output("confidence", table.figures.confidence)
        if table.tests:
            name = "test_confidence" if table.classifies else "test_mean"
            columns |= {"test_rows": list(table.tests[0]), **self._by_output(name, table.tests[1])}
        names = self._writer.taking_missing()
        return columns | {
            "may_be_missing": ["; ".join(filter(None, map(names.get, nodes))) for nodes in paths],
            "leaf": list(table.figures.leaf),
        }

    def _by_output(self, name: str, values: Sequence[Any]) -> dict[str, list[Any]]:
        if (count := len(self._tree.outputs)) == 1:
            return {name: list(values)}
        return {f"{name}_{at + 1}": [each and each[at] for each in values] for at in range(count)}

    def to_pandas(self) -> pandas.DataFrame:
        """Return a data frame with one row for each rule."""
        return pandas_frame(self.to_columns())

    def to_csv(self) -> str:
        """Return the columns of `to_pandas` as CSV, in which no text can act as a formula."""
        from treekit.tables.writing import write_columns

        write_columns(stream := io.BytesIO(), self.to_columns())
        return stream.getvalue().decode()

    def to_markdown(self) -> str:
        """Return a Markdown table."""
        from treekit.reports.markdown import table

        return table(self._grid())

    def to_latex(self) -> str:
        """Return a table for a document that loads array, booktabs and longtable."""
        from treekit.reports.latex import table

        return table(self._grid())

    def to_text(self, format: str = "text") -> str:
        """Return the rules as "text", "csv", "markdown" or "latex"."""
        check_choice("format", format, SUFFIXES.values())
        return f"{self}\n" if format == "text" else getattr(self, f"to_{format}")()

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a .txt, .csv, .md or .tex file, whole or not at all."""
        if not (format := format or SUFFIXES.get(Path(path).suffix.lower())):
            raise TreekitError(f"{path}: the suffix names no format. Use {listing(SUFFIXES)}.")
        # Without the mark at its start, Excel takes the file for a local code page.
        encoding = "utf-8-sig" if format == "csv" else "utf-8"
        text = self.to_text(format)
        write_whole(path, text.encode("ascii" if text.isascii() else encoding))

    def __str__(self) -> str:
        # The conditions go last, where a long one cannot push the numbers off the screen.
        header, rows, right = self._grid()
        moved = [(row[0], *row[2:], row[1]) for row in (header, *rows)]
        return str(Grid(moved[0], moved[1:], [max(at - 1, 0) for at in right]))

    def __repr__(self) -> str:
        return str(self) if len(self) <= _MOST_IN_NOTEBOOK else f"<Rules: {len(self):,}>"

    def _repr_html_(self) -> str:
        html = self._grid(range(_MOST_IN_NOTEBOOK))._repr_html_()
        note = PHRASES[self._view.language].listed_rules.format(_MOST_IN_NOTEBOOK, f"{len(self):,}")
        return html + f"<p>{note}</p>" * (len(self) > _MOST_IN_NOTEBOOK)
