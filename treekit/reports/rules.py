"""A tree's rules, as data and as a table."""

from __future__ import annotations

import io
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from treekit.collector import collection_paused
from treekit.edit.conditions import (
    Condition,
    check_condition_count,
    condition_at,
    condition_counts,
    deciding_nodes,
    deciding_nodes_of,
)
from treekit.errors import TreekitError, check_choice, listing
from treekit.figure.view.conditions import ConditionWriter
from treekit.figure.view.numbers import percent
from treekit.figure.view.tally import own_tally
from treekit.figure.view.view import View, count_text
from treekit.figure.view.wording import visible
from treekit.files import FilePath, write_whole
from treekit.grid import Grid
from treekit.model.codes import without_codes
from treekit.model.parts import Kind
from treekit.model.tree import Tree
from treekit.reports.evaluation import Evaluation
from treekit.reports.wording import PHRASES
from treekit.tables.memory import pandas_frame
from treekit.walk.inputs import value_of
from treekit.walk.plain import PlainWalker, check_walkable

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
    #: The share of its rows that have the class answered; a tuple for several outputs.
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
    """One rule for each leaf. With an `evaluation`, each is counted on its rows too."""

    def __init__(self, view: View, evaluation: Evaluation | None = None) -> None:
        if view.tree.goal:
            raise TreekitError("this tree weighs decisions and has no rules. Use rollback.")
        self._view, self._tree = view, view.tree
        self._tested = evaluation.counts if evaluation else None
        self._writer, self._own = ConditionWriter(view), own_tally(view.tree)
        self._classifies = view.tree.classes is not None
        self._leaves = np.flatnonzero(view.tree.kind == Kind.LEAF)

    def __len__(self) -> int:
        return len(self._leaves)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> list[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | list[Rule]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[each] for each in at]
        leaf = self._leaves.item(at)
        return self._rule(at + 1, leaf, deciding_nodes_of(self._tree, leaf))

    def __iter__(self) -> Iterator[Rule]:
        check_condition_count(self._tree)
        return self._some(range(len(self)))

    def _some(self, positions: Container[int]) -> Iterator[Rule]:
        for at, (leaf, nodes) in enumerate(deciding_nodes(self._tree)):
            if at in positions:
                yield self._rule(at + 1, leaf, list(nodes))

    def _rule(self, number: int, leaf: int, nodes: list[int]) -> Rule:
        tree, count = self._tree, self._own.count
        rows = None if count is None else count.item(leaf)
        return Rule(
            number,
            self._writer.rule(nodes),
            tree.decode(tree.answer[leaf].tolist()),
            rows if rows is None or rows % 1 else int(rows),
            rows and rows / count.item(0),
            self._of_answer(self._own.spread, leaf) if self._classifies else None,
            tree.ids.item(leaf),
            tree,
            nodes,
        )

    def _of_answer(self, spread: Any, leaf: int) -> Any:
        """Return the share of a leaf's own class, or its mean; a tuple for several outputs."""
        answers = self._tree.answer[leaf].tolist()
        if spread is None or answers[0] != answers[0]:
            return None
        classes = map(int, answers) if self._classifies else [0] * len(answers)
        each = tuple(spread.item(leaf, output, at) for output, at in enumerate(classes))
        if self._classifies and not any(each) and not spread[leaf].any():
            return None
        return each[0] if len(each) == 1 else each

    def _test_of(self, rule: Rule) -> tuple[int, Any]:
        assert self._tested is not None
        rows = int(self._tested.rows[leaf := self._leaves.item(rule.number - 1)])
        return rows, self._of_answer(self._tested.spread, leaf) if rows else None

    def largest(self, count: int, conditions: int) -> list[Rule]:
        """Return the rules with the most rows, in their own order, up to either limit."""
        sizes = self._own.size if self._own.count is not None else self._view.tally.size
        lengths = self._tree.derived(condition_counts)
        chosen = np.lexsort((lengths, -sizes[self._leaves]))[:count]
        fitting = max(1, np.count_nonzero(lengths[chosen].cumsum() <= conditions))
        return list(self._some(set(chosen[:fitting].tolist())))

    @collection_paused()
    def grid(self, rules: Iterable[Rule] | None = None) -> Grid:
        """Return all rules, or some, as a table of text."""
        view, phrases = self._view, PHRASES[self._view.language]
        chosen = list(self if rules is None else rules)
        columns = {
            phrases.rule: [str(rule.number) for rule in chosen],
            phrases.conditions: [rule.text for rule in chosen],
            phrases.then: list(map(self._answer_text, chosen)),
        }
        if self._own.count is not None:
            columns[view.words.count_heading] = [count_text(rule.rows or 0) for rule in chosen]
            columns[phrases.support] = [percent(rule.support or 0) for rule in chosen]
        if self._classifies and self._own.spread is not None:
            columns[phrases.confidence] = [self._figures(rule.confidence) for rule in chosen]
        if self._tested:
            tests = list(map(self._test_of, chosen))
            columns[phrases.test_rows] = [count_text(rows) for rows, _ in tests]
            heading = phrases.test_right if self._classifies else phrases.test_average
            columns[heading] = [self._figures(figures) for _, figures in tests]
        right = [0, *range(3 if self._classifies else 2, len(columns))]
        return Grid(list(columns), list(zip(*columns.values(), strict=True)), right)

    def _answer_text(self, rule: Rule) -> str:
        if rule.answer is None:
            words = self._tree.text[self._leaves[rule.number - 1]]
            return visible(words or self._view.words.no_answer)
        if not self._classifies:
            return self._figures(rule.answer)
        return self._view.words.comma.join(map(visible, _each(rule.answer)))

    def _figures(self, figures: Any) -> str:
        """Write shares, or else predicted numbers."""
        if figures is None:
            return "–"
        each = enumerate(_each(figures))
        number = self._view.outcomes.number
        return ", ".join(percent(n) if self._classifies else number(n, at) for at, n in each)

    @collection_paused()
    def to_columns(self) -> dict[str, list[Any]]:
        """Return the rules' numbers unrounded, under the names of `to_pandas`."""
        rules = list(self)
        columns: dict[str, list[Any]] = {
            "rule": [rule.number for rule in rules],
            "conditions": [rule.text for rule in rules],
            **self._by_output("prediction", [rule.answer for rule in rules]),
            "rows": [rule.rows for rule in rules],
            "support": [rule.support for rule in rules],
        }
        if self._classifies:
            columns |= self._by_output("confidence", [rule.confidence for rule in rules])
        if self._tested:
            rows, figures = zip(*map(self._test_of, rules), strict=True)
            name = "test_confidence" if self._classifies else "test_mean"
            columns |= {"test_rows": list(rows), **self._by_output(name, figures)}
        names = self._writer.taking_missing()
        return columns | {
            "may_be_missing": ["; ".join(filter(None, map(names.get, r._nodes))) for r in rules],
            "leaf": [rule.leaf for rule in rules],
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

        return table(self.grid())

    def to_latex(self) -> str:
        """Return a table for a document that loads array, booktabs and longtable."""
        from treekit.reports.latex import table

        return table(self.grid())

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
        header, rows, right = self.grid()
        moved = [(row[0], *row[2:], row[1]) for row in (header, *rows)]
        return str(Grid(moved[0], moved[1:], [max(at - 1, 0) for at in right]))

    def __repr__(self) -> str:
        return str(self) if len(self) <= _MOST_IN_NOTEBOOK else f"<Rules: {len(self):,}>"

    def _repr_html_(self) -> str:
        html = self.grid(self[:_MOST_IN_NOTEBOOK])._repr_html_()
        note = PHRASES[self._view.language].listed_rules.format(_MOST_IN_NOTEBOOK, f"{len(self):,}")
        return html + f"<p>{note}</p>" * (len(self) > _MOST_IN_NOTEBOOK)


def _each(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)
