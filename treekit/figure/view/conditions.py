"""Conditions in words: what a rule demands of one feature."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treekit.edit.conditions import cut_bounds, node_reaches
from treekit.figure.view.branches import Shown, any_of, category_text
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
        name = self._view.question(self._asked[node])
        return self._of_values(node, name)[0] if self._reach[node].has_values else ""

    def taking_missing(self) -> dict[int, str]:
        """Return the name of the feature for each node whose condition takes missing values."""
        names, asked = self._tree.feature_names, self._asked
        return {node: names[asked[node]] for node, reach in self._reach.items() if reach.missing}

    def limits(self, node: int, number: float | None) -> str:
        """Write only the comparisons: all of them, or those of the stretch that has `number`."""
        feature, bound, texts = self._asked[node], self._bound, []
        for lower, upper in self._reach[node].numbers:
            if number is None or bound[lower] < number <= bound[upper]:
                low, high = (
                    self._end(feature, lower, False, number),
                    self._end(feature, upper, True, number),
                )
                parts = [_above(low)] * (lower != BOTTOM) + [_below(high)] * (upper != TOP)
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
        parts, named = [], tuple(reach.categories) if reach.categories else ()
        if reach.numbers != ALL_NUMBERS:
            parts = [logic.either.join([self._stretch(feature, s, name) for s in reach.numbers])]
        if named:
            taken = tuple(reach.possible(self._tree.categories[node] or ()))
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
        lower, upper = stretch
        if lower == BOTTOM:
            return f"{name} {_below(self._end(feature, upper, True))}"
        start, is_outside = low = self._end(feature, lower, False)
        if upper == TOP:
            return f"{name} {_above(low)}"
        high = self._end(feature, upper, True)
        if high == (start, True) and not is_outside:
            return f"{name} = {start}"
        return f"{start} {'<' if is_outside else '≤'} {name} {_below(high)}"

    def _end(self, feature: int, cut: Cut, is_upper: bool, number: float | None = None) -> Shown:
        """Return the cut to show: the exact one, where the short one would misplace `number`."""
        bound, branches = self._bound[cut], self._view.branches
        if math.isinf(bound):
            return grouped(cut.number), cut.closed
        if feature in branches.whole:
            short = Cut(bound // 1 + (not is_upper), is_upper)
            shown = grouped(short.number), is_upper
        else:
            short, shown = branches.cuts[feature][bound], branches.texts[feature][bound]
        if number is not None and ((number, True) <= short) != (number <= bound):
            return grouped(bound), True
        return shown


def _above(cut: Shown) -> str:
    return f"{'>' if cut[1] else '≥'} {cut[0]}"


def _below(cut: Shown) -> str:
    return f"{'≤' if cut[1] else '<'} {cut[0]}"


def _takes_any(reach: Reach) -> bool:
    return reach.numbers == ALL_NUMBERS and reach.other and not reach.categories
