"""Show the most populous part of a tree, and fold the rest."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from treekit.figure.view.items import Item
from treekit.figure.view.view import View

#: A split with more branches than this may be opened in part.
_OPENED_TOGETHER = 4


def _priority(item: Item) -> tuple[bool, float]:
    return not item.marked, -item.size


def openings(root: Item) -> Iterator[list[Item]]:
    """Yield groups of items in the order in which to reveal them: the highlighted path first."""
    turn = count()
    waiting: list[tuple[tuple[bool, float], int, list[Item]]] = []
    group = [root]
    while True:
        for item in group:
            ranked = sorted(item.children, key=_priority)
            first = len(ranked) if len(ranked) <= _OPENED_TOGETHER + 1 else _OPENED_TOGETHER
            if ranked:
                heapq.heappush(waiting, (_priority(item), next(turn), ranked[:first]))
            for child in ranked[first:]:
                heapq.heappush(waiting, ((True, -item.size), next(turn), [child]))
        if not waiting:
            return
        group = heapq.heappop(waiting)[2]
        yield group


def fold(root: Item, steps: int, view: View) -> tuple[Item, dict[Item, Item]]:
    """Return a copy with the first `steps` groups revealed, and what each new fold hides."""
    revealed = {item for group in islice(openings(root), steps) for item in group}
    hidden: dict[Item, Item] = {}
    top = replace(root)
    pending = [(root, top)]
    while pending:
        item, copy = pending.pop()
        shown = [child for child in item.children if child in revealed]
        rest = [child for child in item.children if child not in revealed]
        if shown and len(rest) == 1:  # It takes no more room than a fold for it would.
            shown, rest = item.children, []
        copies = [replace(child) for child in shown]
        pending += zip(shown, copies, strict=True)
        if rest and not shown:
            copy.question, copy.folded = "", True
            hidden[copy] = item
        elif rest:
            copies.append(_pooled(item, rest, view))
            hidden[copies[-1]] = replace(
                copies[-1], question=item.question, folded=False, children=rest, branch=""
            )
        copy.children = copies
    return top, hidden


def _pooled(parent: Item, items: list[Item], view: View) -> Item:
    nodes, size, spread = [item.node for item in items], sum(item.size for item in items), None
    if parent.spread:
        sums = np.tensordot(view.tally.size[nodes], view.tally.spread[nodes], 1)
        spread = (sums / (size or 1)).tolist()
    return Item(
        parent.node,
        "",
        min(item.rule for item in items),
        sum(item.rules for item in items),
        None if parent.count is None else sum(item.count or 0 for item in items),
        size,
        spread,
        None if parent.training is None else sum(item.training or 0 for item in items),
        view.words.more_branches.format(f"{len(items):,}"),
        marked=any(item.marked for item in items),
        folded=True,
        pooled=tuple(nodes),
    )
