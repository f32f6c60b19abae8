"""The best policy of a decision tree, and what may come of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from math import fsum
from typing import NamedTuple

import numpy as np

from treekit.edit.amounts import amount_text
from treekit.edit.rollback import solve
from treekit.model.parts import Kind, Output
from treekit.model.tree import Tree
from treekit.model.values import rounded
from treekit.threads import cached_property

_STEPS_KEPT = 4


class Choice(NamedTuple):
    """One decision that the best policy can lead to."""

    #: The decision node's id, and its name.
    node: int | str
    decision: str
    #: The last few branches that lead to it.
    after: str
    #: The best options. If several are equal, the policy takes the first.
    best: tuple[str, ...]
    value: float
    #: The chance of coming to this decision.
    chance: float


def branch_name(tree: Tree, node: int) -> str:
    """Return a branch's label, or else the name of what it leads to, or else its number."""
    if name := tree.label[node] or tree.text[node]:
        return name
    shape, parent = tree.shape, tree.parent[node]
    siblings = shape.by_parent[shape.child_start[parent] :][: shape.child_count[parent]]
    return f"#{np.searchsorted(siblings, node) + 1}"


class Rollback:
    """A solved decision tree."""

    def __init__(self, tree: Tree) -> None:
        self._source, self._solution = tree, tree.derived(solve)
        #: "max" if the amounts are payoffs, "min" if they are costs.
        self.goal = tree.goal
        #: The expected payoff, or cost, of the best policy.
        self.value = self._solution.value[0]

    @cached_property
    def tree(self) -> Tree:
        """The same tree, with each node's expected value as its answer."""
        values = np.array(self._solution.value)[:, None]
        return replace(self._source, outputs=(Output(),), answer=values, shares=None)  # type: ignore[arg-type]

    def _followed(self, kind: Kind) -> list[int]:
        return np.flatnonzero((self._source.kind == kind) & self._solution.followed).tolist()

    @cached_property
    def choices(self) -> list[Choice]:
        """The decisions that the best policy can lead to, in the tree's order."""
        tree, (values, rejected, _, chances) = self._source, self._solution
        return [
            Choice(
                tree.ids.item(node),
                tree.text[node] or "",
                self._way_to(node),
                tuple(
                    branch_name(tree, at) for at in tree.shape.children(node) if not rejected[at]
                ),
                values[node],
                _tidy([chances[node]]),
            )
            for node in self._followed(Kind.DECISION)
        ]

    @property
    def has_ties(self) -> bool:
        """Whether some decision that the policy can lead to has several best options."""
        tree, solution = self._source, self._solution
        best = np.bincount(tree.parent[1:], np.logical_not(solution.rejected[1:]), tree.node_count)
        return bool(np.any(best[self._followed(Kind.DECISION)] > 1))

    def _way_to(self, node: int) -> str:
        steps: list[str] = []
        while node and len(steps) < _STEPS_KEPT:
            steps.append(branch_name(self._source, node))
            node = self._source.parent.item(node)
        return " → ".join(["…"] * bool(node) + steps[::-1])

    @cached_property
    def policy(self) -> dict[str, str]:
        """The option to take at each decision. A name that is not unique says where it stands."""
        choices = self.choices
        keys = [choice.decision or "Decision" for choice in choices]
        for places in (
            [choice.after and f" after {choice.after}" for choice in choices],
            [f" (node {choice.node!r})" for choice in choices],
        ):
            uses = Counter(keys)
            keys = [key + at * (uses[key] > 1) for key, at in zip(keys, places, strict=True)]
        return {key: choice.best[0] for key, choice in zip(keys, choices, strict=True)}

    @cached_property
    def outcomes(self) -> dict[float, float]:
        """Each total payoff that the policy can end in, from low to high, and its probability."""
        chances = defaultdict(list)
        for node in self._followed(Kind.LEAF):
            if chance := self._solution.chance[node]:
                chances[self._solution.value[node]].append(chance)
        return {total: _tidy(chances[total]) for total in sorted(chances)}

    @cached_property
    def chance_of_no_loss(self) -> float:
        """The probability of a total payoff of 0 or more; with costs, of a cost of 0 or less."""
        sign = 1 if self.goal == "max" else -1
        return _tidy(chance for total, chance in self.outcomes.items() if sign * total >= 0)

    def __repr__(self) -> str:
        noun = "payoff" if self.goal == "max" else "cost"
        return f"<Rollback: expected {noun} {amount_text(self.value)}>"


def _tidy(chances: Iterable[float]) -> float:
    """Add probabilities up, so that 0.1 and 0.2 make 0.3."""
    total = fsum(chances)
    short = rounded(total, 12)
    return min(short if abs(short - total) <= 1e-15 * total else total, 1.0)
