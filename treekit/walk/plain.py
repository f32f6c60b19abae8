"""The plain Python walker, for one sample at a time."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from treekit.errors import TreekitError, check_choice, show
from treekit.model.codes import routed_split
from treekit.model.keys import describe_branches
from treekit.model.parts import NONE, Kind
from treekit.model.surrogates import NO_ANSWER, STAY, Surrogate, questions
from treekit.model.totals import majority_answers
from treekit.model.tree import Tree
from treekit.model.values import plain
from treekit.threads import cached_property
from treekit.walk.casting import Casting
from treekit.walk.router import Router
from treekit.walk.samples import as_values, find_value, value_of

UNKNOWN_CHOICES = ("raise", "majority", None)
_ARRAY = np.ndarray
_CATEGORIES = frozenset({str, int, bool, float})
_FLOATS = frozenset({np.float16, np.float32, np.float64})

#: (key of the value, bound, step if not above it, step if above it, node). A leaf has no key.
#: Other splits than two-way numeric ones have the bound NaN, which no comparison satisfies,
#: and in place of the first step, a dict of those that the categories met so far have led to.
_Step = tuple[Any, float, Any, Any, int]


class Halves(NamedTuple):
    """For each node that is a two-way numeric split: its bound and its children."""

    bound: Any
    low: Any
    high: Any


def halves(tree: Tree) -> Halves:
    """Find the two-way numeric splits, which both walkers handle in bulk. Others get NaN."""
    first, second = tree.shape.nth_child(0), tree.shape.nth_child(1)
    swapped = tree.upper[first] == np.inf
    low, high = np.where(swapped, second, first), np.where(swapped, first, second)
    two_way = (tree.shape.child_count == 2) & (tree.upper[high] == np.inf)
    two_way[tree.parent[tree.has("also")]] = False
    return Halves(np.where(two_way, tree.bounds[low], np.nan), low, high)


def check_walkable(tree: Tree) -> None:
    """Refuse a tree that asks no questions of a sample."""
    if tree.goal:
        raise TreekitError("this tree weighs decisions and takes no samples. Draw it instead.")
    if (node := tree.derived(_first_in_words)) is not None:
        what = (
            "is not an answer that can be worked out"
            if tree.kind[node] == Kind.LEAF
            else "does not say which values take which branch"
        )
        raise TreekitError(
            f"node {show(tree.ids.item(node))}: {show(tree.text[node] or '')} {what}. The "
            "tree can be measured, drawn and saved, but not classified with."
        )


def _first_in_words(tree: Tree) -> int | None:
    worded = (tree.kind == Kind.DESCRIBED) | (
        tree.has("text") & ~tree.has("feature") & ~tree.has("answer")
    )
    return int(worded.argmax()) if worded.any() else None


class PlainWalker:
    """Walks samples through one tree. Get it with `tree.derived(PlainWalker)`."""

    def __init__(self, tree: Tree) -> None:
        check_walkable(tree)
        self._tree = tree
        casting = tree.derived(Casting)
        #: Values of these types may need stand-ins, which only `as_values` gives.
        self._cast_types = casting.types
        self._floats = _FLOATS - casting.types
        self._mapping = None if casting.rounds_integers else dict
        is_by_position = tree.order != "unknown" and not casting.rounds_integers
        self._row_shape = (len(tree.features),) if is_by_position else None
        self._routers: dict[int, tuple[Router, list[int]]] = {}
        self._questions: dict[int, list[tuple[Surrogate, Router]]] = {}
        self._answers: dict[int, Any] = {}

    def _link(self, keys: Sequence[Any]) -> list[_Step]:
        bound, low, high = (part.tolist() for part in self._tree.derived(halves))
        features = self._tree.feature.tolist()
        keyed = [*keys, None]
        steps: list[Any] = [None] * (len(features) + 1)
        for node in range(len(features) - 1, -1, -1):
            steps[node] = (
                keyed[features[node]],
                bound[node],
                steps[low[node]] if bound[node] == bound[node] or features[node] == NONE else {},
                steps[high[node]],
                node,
            )
        return steps

    @cached_property
    def _by_position(self) -> list[_Step]:
        return self._link(range(len(self._tree.features)))

    @cached_property
    def _by_name(self) -> list[_Step]:
        return self._link(self._tree.feature_keys)

    def router(self, node: int) -> tuple[Router, list[int]]:
        """Return a split's router, and the child at the end of each branch."""
        if node not in self._routers:
            router = Router(routed_split(self._tree, node), float32=self._tree.float32)
            self._routers[node] = router, self._tree.shape.children(node)
        return self._routers[node]

    def end(self, sample: Any) -> int:
        """Return the node where a sample ends: a leaf, or a split that sends it to no child."""
        values: Any
        if (
            type(sample) is _ARRAY
            and sample.shape == self._row_shape
            and sample.dtype.type not in self._cast_types
        ):
            values, steps = sample.tolist(), self._by_position
        elif type(sample) is self._mapping:
            values, steps = sample, self._by_name
        elif type(sample) is list and (len(sample),) == self._row_shape:
            values, steps = sample, self._by_position
        else:
            values = as_values(self._tree, sample)
            steps = self._by_position if isinstance(values, list) else self._by_name
        key, bound, low, high, node = steps[0]
        while key is not None:
            try:
                value = values[key]
            except KeyError:
                value = find_value(self._tree, values, self._tree.feature.item(node))
            # NumPy's float32 would drag the comparison down to its own precision.
            if type(value) is float or type(value) is int:
                if value <= bound:
                    key, bound, low, high, node = low
                    continue
                if value > bound:
                    key, bound, low, high, node = high
                    continue
            is_known = bound != bound and type(value) in _CATEGORIES and value in low
            if not (step := low[value] if is_known else self._routed(node, value, values, steps)):
                break
            key, bound, low, high, node = step
        return node

    def _routed(self, node: int, value: Any, values: Any, steps: list[_Step]) -> _Step | None:
        """Return the step that a value leads to by the full rules, and note it for a category."""
        router, children = self.router(node)
        if type(value) in self._cast_types:
            value = value_of(self._tree, values, self._tree.feature.item(node))
        if (branch := router.route(value)) is None:
            branch = self.detour(node, values)[1]
        elif type(value) in _CATEGORIES and value in router.matcher.exact:
            steps[node][2][value] = steps[children[branch]]
        return steps[children[branch]] if branch >= 0 else None

    def detour(self, node: int, sample: Any) -> tuple[int, int]:
        """Ask a split's surrogates, for a sample that its own branches do not take.

        Return the feature that decided, and a child's position, `STAY` or `NO_ANSWER`.
        """
        tree = self._tree
        feature = tree.feature.item(node)
        if tree.surrogates[node] is None:
            return feature, NO_ANSWER
        if node not in self._questions:
            self._questions[node] = [
                (question, Router(question.split, float32=tree.float32))
                for question in questions(tree, node)
            ]
        for question, router in self._questions[node]:
            value = value_of(tree, sample, question.feature)
            if (branch := router.route(value)) is not None:
                return question.feature, question.targets[branch]
            if not router.could_take(value):
                return question.feature, NO_ANSWER
        return feature, NO_ANSWER

    def stays(self, node: int, sample: Any) -> bool:
        """Tell whether a sample that ended at a split gets that split's own answer."""
        return self.detour(node, sample)[1] == STAY

    def classify(self, sample: Any, *, unknown: str | None = "raise") -> Any:
        """Return the answer for one sample."""
        if unknown != "raise":
            check_choice("unknown", unknown, UNKNOWN_CHOICES)
        key = 0
        if (
            type(sample) is _ARRAY
            and sample.shape == self._row_shape
            and sample.dtype.type in self._floats
        ):
            # These are all floats, which spares `end`'s checks for as long as the splits are usual.
            values = sample.tolist()
            key, bound, low, high, node = self._by_position[0]
            while key is not None:
                if values[key] <= bound:
                    key, bound, low, high, node = low
                elif values[key] > bound:
                    key, bound, low, high, node = high
                else:
                    break
        if key is not None:
            node = self.end(sample)
        try:
            return self._answers[node]
        except KeyError:
            return self._first_answer(node, sample, unknown)

    def _first_answer(self, node: int, sample: Any, unknown: str | None) -> Any:
        tree = self._tree
        answer = tree.decode(tree.answer[node].tolist())
        if tree.kind[node] == Kind.LEAF and answer is not None:
            return self._answers.setdefault(node, answer)
        if self.stays(node, sample):
            return answer
        if unknown == "raise":
            raise self.no_answer(node, sample)
        return tree.decode(tree.derived(majority_answers)[node].tolist()) if unknown else None

    def no_answer(self, node: int, sample: Any) -> TreekitError:
        """Return the error for a sample that ended at this node without an answer."""
        tree = self._tree
        feature = tree.feature.item(node)
        if feature == NONE:
            cause = "the leaf has no answer"
        else:
            value = value_of(tree, sample, feature)
            cause = self.router(node)[0].why_not(tree.feature_names[feature], value)
            if (last := self.detour(node, sample)[0]) != feature:
                name, value = tree.feature_names[last], plain(value_of(tree, sample, last))
                cause += f"; nor has the surrogate {show(name)} an answer for {show(value)}"
        return TreekitError(
            f"at {_place(tree, node)}, {cause}. Correct the sample, or set unknown to "
            '"majority" or None.'
        )


def _place(tree: Tree, node: int) -> str:
    path = tree.shape.path(node)
    steps = [
        f"{tree.feature_names[tree.feature[parent]]}: "
        f"{describe_branches(tree.split(parent))[tree.shape.children(parent).index(child)]}"
        for parent, child in list(pairwise(path))[-3:]
    ]
    return f"node {show(tree.ids.item(node))} (after {', '.join(steps)})" if steps else "the root"
