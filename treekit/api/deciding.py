"""Solve a decision tree."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from treekit.api.loading import SourceOptions, load
from treekit.errors import check_choice
from treekit.model.forest import one_tree
from treekit.model.parts import Goal

if TYPE_CHECKING:
    from treekit.reports.rollback import PrintableRollback


def rollback(
    source: Any, *, goal: Goal | None = None, **options: Unpack[SourceOptions]
) -> PrintableRollback:
    """Return the best policy for a tree of decisions, chances and payoffs.

    The result has the expected `.value`, the `.policy`, the distribution of its `.outcomes`, its
    `.chance_of_no_loss`, and the `.tree` with each node's expected value. `goal` replaces the
    tree's own: "max" for the highest payoff, or "min" if the amounts are costs.

    >>> market = {"chance": "Market", "outcomes": {"boom": (0.4, 200), "bust": (0.6, -100)}}
    >>> best = rollback({"decision": "Invest?", "options": {"yes": market, "no": 0}})
    >>> best.value, best.policy, best.outcomes, best.chance_of_no_loss
    (20.0, {'Invest?': 'yes'}, {-100.0: 0.6, 200.0: 0.4}, 0.4)
    """
    from treekit.reports.rollback import PrintableRollback

    check_choice("goal", goal, (None, "max", "min"))
    tree = one_tree(load(source, **options), "rollback")
    if goal and tree.goal not in (None, goal):
        tree = replace(tree, goal=goal)
    return PrintableRollback(tree)
