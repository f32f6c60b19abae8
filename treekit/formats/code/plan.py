"""A tree as a list of steps, each of which tests a condition and may leave with an answer.

A step's block holds one side of a fork, and the other side follows it without nesting. Nesting the
shallower side keeps a tree of n leaves within log2(n) levels, however deep it is.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from treekit.formats.code.conditions import (
    Compare,
    Condition,
    Missing,
    Question,
    joined,
    negated,
    up_to,
)
from treekit.formats.code.vocabulary import Vocabulary
from treekit.model.parts import Kind
from treekit.model.surrogates import NO_ANSWER, STAY, Surrogate, questions
from treekit.model.tree import Tree
from treekit.walk.plain import halves
from treekit.walk.router import Router

#: Branches keep their order as long as that nests no deeper than this.
_ORDERED_LEVELS = 8
#: Up to this many branches are tested in turn. More are halved first.
_TESTED_IN_TURN = 8

#: A feature's position, and whether it is taken as categories rather than as a number.
Input: TypeAlias = tuple[int, bool]
#: (level, what the split asks about, condition, end). With a condition and no end, the step opens
#: a block. Without a condition, it closes one. An end is a node, or `~node` for no answer there.
Step: TypeAlias = tuple[int, Input | None, Condition | None, int | None]


class Fork(NamedTuple):
    """A condition and its two sides. A side is a fork's position, or `~` that of an end."""

    asked: Input
    condition: Condition
    yes: int
    no: int
    #: The end of a missing number, if the split has no branch for one.
    unrouted: int | None


class Plan:
    """The two-way forks of one tree, children before parents."""

    def __init__(self, tree: Tree, vocabularies: Mapping[int, Vocabulary]) -> None:
        self.tree = tree
        self._vocabularies = vocabularies
        self.forks: list[Fork] = []
        size = tree.node_count
        answered = np.where(tree.has("answer"), np.arange(size), np.arange(size) + size)
        self._sides: list[int] = (~answered).tolist()
        self._add_splits()

    @property
    def root(self) -> int:
        """The side at which a row starts."""
        return self._sides[0]

    @property
    def depth(self) -> int:
        """The most forks that a row meets."""
        depths: list[int] = []
        for _, _, yes, no, _ in self.forks:
            depths.append(1 + max(depths[yes] if yes >= 0 else 0, depths[no] if no >= 0 else 0))
        return depths[self.root] if self.root >= 0 else 0

    def __len__(self) -> int:
        return len(self.forks)

    def _add_splits(self) -> None:
        tree, sides, forks = self.tree, self._sides, self.forks
        nodes = (~tree.is_leaf).nonzero()[0][::-1]
        bounds, lows, highs = (part[nodes] for part in tree.derived(halves))
        bounds[tree.has("surrogates")[nodes]] = np.nan
        columns = (nodes, tree.feature[nodes], bounds, lows, highs, *tree.missing[[lows, highs],])
        for node, feature, bound, low, high, gaps_low, gaps_high in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            if bound != bound:
                sides[node] = self._add_split(node)
                continue
            test = Compare(feature, "<=", bound) if tree.float32 else up_to(feature, bound)
            if gaps_low:  # A missing value fails every comparison, so its side is the second.
                test, low, high = test.opposite(), high, low
            sides[node] = len(forks)
            unrouted = None if gaps_low or gaps_high else ~node
            forks.append(Fork((feature, False), test, sides[low], sides[high], unrouted))

    def _add_split(self, node: int) -> int:
        """Add the forks of any split, and return the first."""
        tree, asks = self.tree, questions(self.tree, node)
        turns = [(self._question(ask), ask.targets) for ask in asks]
        asked = (asks[0].feature, asks[0].kind == Kind.CATEGORICAL)
        sides: dict[Any, int] = {
            at: self._sides[child] for at, child in enumerate(tree.shape.children(node))
        }
        sides[None] = sides[NO_ANSWER] = ~(tree.node_count + node)
        if tree.surrogates[node] is None:
            question = turns[0][0]
            routed = asked[1] or asks[0].split.missing_route() is not None
            unrouted = None if routed else ~node
            return self._choice(asked, question.ways(), sides, question.condition, unrouted)
        used = {target for _, targets in turns for target in targets}
        ways = [*range(len(sides) - 2), *{STAY} & used, NO_ANSWER]
        return self._choice(asked, ways, sides | {STAY: ~node}, partial(_in_turn, turns), None)

    def _question(self, ask: Surrogate) -> Question:
        vocabulary = self._vocabularies[ask.feature] if ask.kind == Kind.CATEGORICAL else None
        return Question(ask.feature, Router(ask.split, float32=self.tree.float32), vocabulary)

    def _choice(
        self,
        asked: Input,
        ways: Sequence[Any],
        sides: Mapping[Any, int],
        between: Callable[[Any, Any], Condition],
        unrouted: int | None,
    ) -> int:
        """Add forks that lead to each way's side. This recurses over halves of one split only."""
        if len(ways) > 1:
            cut = len(ways) // 2 if len(ways) > _TESTED_IN_TURN else 1
            parts = ways[:cut], ways[cut:]
            yes, no = (self._choice(asked, part, sides, between, None) for part in parts)
            fork = Fork(asked, between(*parts), yes, no, unrouted)
        elif unrouted is not None:
            fork = Fork(
                asked, Missing(asked[0]), ~(self.tree.node_count + ~unrouted), sides[ways[0]], None
            )
        else:
            return sides[ways[0]]
        if isinstance(fork.condition, bool) and unrouted is None:
            return fork.yes if fork.condition else fork.no
        self.forks.append(fork)
        return len(self.forks) - 1

    def inputs(self) -> set[Input]:
        """Return what the splits ask about, not counting surrogates."""
        return {fork.asked for fork in self.forks}

    def steps(
        self, values: Sequence[Any] | None = None, levels: int = _ORDERED_LEVELS
    ) -> Iterator[Step]:
        """Yield the steps in order, within so many `levels` if the tree allows.

        Given each node's value, forks that change none are left out.
        """
        forks, size = self.forks, self.tree.node_count
        root, pairs, needs = self._shaped(values)
        # For each open block: the side that follows it, and the numbers found present inside it.
        blocks: list[tuple[int, list[Input]]] = []
        present: set[Input] = set()
        side, level, levels = root, 0, min(levels, _ORDERED_LEVELS)
        while True:
            if side < 0:
                yield level, None, None, ~side if ~side < size else size + side
                if not blocks:
                    return
                side, found = blocks.pop()
                present.difference_update(found)
                level -= 1
                continue
            asked, condition, _, _, unrouted = forks[side]
            if unrouted is not None and asked not in present:
                yield level, asked, Missing(asked[0]), unrouted
                present.add(asked)
                if blocks:
                    blocks[-1][1].append(asked)
            inner, side = pairs[side]
            is_deep = inner >= 0 and level + 1 + needs[inner] >= levels
            if is_deep and (side < 0 or needs[side] < needs[inner]):
                inner, side = side, inner
                if unrouted is not None and isinstance(condition, Compare):
                    condition = condition.opposite()
                else:
                    condition = negated(condition)
            if inner < 0:
                yield level, asked, condition, ~inner if ~inner < size else size + inner
            else:
                yield level, asked, condition, None
                blocks.append((side, []))
                side, level = inner, level + 1

    def _shaped(self, values: Sequence[Any] | None) -> tuple[int, list[tuple[int, int]], list[int]]:
        """Return the first side, each fork's two sides, and the fewest levels that it needs."""
        size = self.tree.node_count
        stands_for: list[int] = []
        pairs: list[tuple[int, int]] = []
        needs: list[int] = []
        for _, _, yes, no, unrouted in self.forks:
            yes, no = stands_for[yes] if yes >= 0 else yes, stands_for[no] if no >= 0 else no
            is_idle = (
                values is not None
                and unrouted is None
                and -size <= yes < 0
                and -size <= no < 0
                and values[~yes] == values[~no]
            )
            stands_for.append(yes if is_idle else len(pairs))
            pairs.append((yes, no))
            one, other = needs[yes] if yes >= 0 else -1, needs[no] if no >= 0 else -1
            needs.append(one + 1 if one == other else one if one > other else other)
        root = self.root
        return stands_for[root] if root >= 0 else root, pairs, needs


def _in_turn(
    turns: Sequence[tuple[Question, Sequence[int]]], yes: Sequence[int], _: Sequence[int]
) -> Condition:
    """Return the condition that the first question with a branch for its value leads to `yes`."""
    wanted, passed, cases = set(yes), list[Condition](), []
    for question, targets in turns:
        ways = range(len(targets))
        leading = [way for way in ways if targets[way] in wanted]
        others = [way for way in ways if targets[way] not in wanted]
        cases.append(joined("and", [*passed, question.condition(leading, [*others, None])]))
        passed.append(question.condition([None], ways))
    return joined("or", cases)
