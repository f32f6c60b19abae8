"""Conditions in words: what a rule demands of one feature."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treekit.edit.conditions import cut_bounds, node_reaches
from treekit.figure.view.branches import any_of, category_text
from treekit.figure.view.numbers import grouped
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import NONE
from treekit.model.reach import ALL_NUMBERS, Reach
from treekit.model.values import Category, is_missing


class Logic(NamedTuple):
    """The words that join conditions."""

    both: str = " and "
    either: str = " or "
    bracketed: str = "({})"
    is_one_of: str = "{} is {}"
    is_none_of: str = "{} is not {}"
    is_anything: str = "{} is any value"
    is_missing: str = "{} is missing"
    is_present: str = "{} is not missing"
    is_nothing: str = "{} is nothing that can occur"
    is_detoured: str = "{} is left to a surrogate"
    or_missing: str = "{} or missing"
    always: str = "always"


LOGIC = {
    "en": Logic(),
    "zh": Logic(
        " 且 ", " 或 ", "（{}）", "{} = {}", "{} ≠ {}", "{} 为任意值", "{} 缺失", "{} 不缺失",
        "{} 无可能取值", "{} 由替代特征决定", "{} 或缺失", "所有情况",
    ),
}  # fmt: skip


class ConditionWriter:
    """Writes what the path to a node demands of the feature that its parent asks about.

    `reach` has the nodes to be written, where those are not all.
    """

    def __init__(self, view: View, reach: Mapping[int, Reach] | None = None) -> None:
        self._view, self._tree = view, view.tree
        self.logic = LOGIC[view.language]
        self._reach = view.tree.derived(node_reaches) if reach is None else reach
        self._bound = view.tree.derived(cut_bounds)
        self._asked: list[int] = view.tree.feature[view.tree.parent].tolist()
        self._terms: dict[int, str] = {}

    def rule(self, nodes: Sequence[int]) -> str:
        """Write the conditions of these nodes as one."""
        if len(nodes) < 2:
            return self.text(nodes[0]) if nodes else self.logic.always
        terms = self._terms
        for node in nodes:
            if node not in terms:
                terms[node] = self.term(node)
        return self.logic.both.join(map(terms.__getitem__, nodes))

    def term(self, node: int, name: str | None = None) -> str:
        """Write a condition to stand beside others: in brackets if it has alternatives."""
        text, is_compound = self._written(node, name)
        return self.logic.bracketed.format(text) if is_compound else text

    def text(self, node: int) -> str:
        """Write a condition alone."""
        return self._written(node, None)[0]

    def values(self, node: int) -> str:
        """Write a condition without its missing values. It is empty if it has no others."""
        return self._of_values(node, self._view.question(self._asked[node]))[0]

    def taking_missing(self) -> dict[int, str]:
        """Return the name of the feature for each node whose condition takes missing values."""
        names, asked = self._tree.feature_names, self._asked
        return {node: names[asked[node]] for node, reach in self._reach.items() if reach.missing}

    def limits(self, node: int, number: float | None) -> str:
        """Write only the comparisons: all of them, or those of the stretch that has `number`."""
        feature, bound, texts = self._asked[node], self._bound, []
        for stretch in self._reach[node].numbers:
            if number is None or bound[stretch.lower] < number <= bound[stretch.upper]:
                low, high = self._ends(feature, stretch, number)
                parts = [f"{'>' if low.closed else '≥'} {grouped(low.number)}"] * (low != BOTTOM)
                parts += [_below(high)] * (high != TOP)
                texts.append(self.logic.both.join(parts))
        return self.logic.either.join(texts)

    def _written(self, node: int, name: str | None) -> tuple[str, bool]:
        feature, reach, logic = self._asked[node], self._reach[node], self.logic
        if feature == NONE:
            question, answer = self._tree.text[self._tree.parent[node]], self._tree.label[node]
            return " → ".join(map(visible, filter(None, (question, answer)))) or "?", False
        name = name or self._view.question(feature)
        if not reach.has_values:
            empty = logic.is_detoured if feature in self._view.detoured else logic.is_nothing
            return (logic.is_missing if reach.missing else empty).format(name), False
        text, is_compound = self._of_values(node, name)
        # A route for missing values is noise where none were ever met.
        if reach.missing and feature in self._view.gaps and not _takes_any(reach):
            return logic.or_missing.format(text), True
        return text, is_compound

    def _of_values(self, node: int, name: str) -> tuple[str, bool]:
        feature, reach, logic = self._asked[node], self._reach[node], self.logic
        if not reach.has_values:
            return "", False
        parts, named = [], tuple(reach.categories)
        if reach.numbers != ALL_NUMBERS:
            parts.append(logic.either.join(self._stretch(feature, s, name) for s in reach.numbers))
        if named:
            taken = reach.within(self._tree.categories[node] or ())
            # Where every category of the training data is listed, any other is only a new one.
            if reach.other and taken and self._tree.features[feature].exhaustive:
                named, form = taken, logic.is_one_of
            else:
                form = logic.is_none_of if reach.other else logic.is_one_of
            parts.append(form.format(name, self._any_of(named)))
        if not parts:
            return (logic.is_anything if reach.missing else logic.is_present).format(name), False
        return logic.both.join(parts), len(reach.numbers) > 1 or len(named) > 1

    def _any_of(self, categories: Sequence[Category]) -> str:
        words = self._view.words
        names = [words.missing if is_missing(c) else category_text(c) for c in categories]
        return any_of(names, words)

    def _stretch(self, feature: int, stretch: Interval, name: str) -> str:
        low, high = self._ends(feature, stretch, None)
        if low.number == high.number and high.closed and not low.closed:
            return f"{name} = {grouped(low.number)}"
        if high == TOP:
            return f"{name} {'>' if low.closed else '≥'} {grouped(low.number)}"
        before = "" if low == BOTTOM else f"{grouped(low.number)} {'<' if low.closed else '≤'} "
        return f"{before}{name} {_below(high)}"

    def _ends(self, feature: int, stretch: Interval, number: float | None) -> tuple[Cut, Cut]:
        """Return the cuts to show: exact ones, where the short ones would misplace `number`."""
        ends = list(stretch)
        for side, cut in enumerate(stretch):
            if math.isinf(bound := self._bound[cut]):
                continue
            if feature in self._view.branches.whole:
                ends[side] = Cut(float(math.floor(bound) + 1 - side), bool(side))
            else:
                ends[side] = self._view.branches.cuts[feature][bound]
            if number is not None and ((number, True) <= ends[side]) != (number <= bound):
                ends[side] = Cut(bound, True)
        return ends[0], ends[1]


def _below(cut: Cut) -> str:
    return f"{'≤' if cut.closed else '<'} {grouped(cut.number)}"


def _takes_any(reach: Reach) -> bool:
    return reach.numbers == ALL_NUMBERS and reach.other and not reach.categories
