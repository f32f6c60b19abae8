"""Say the same with fewer nodes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from treekit.collector import collection_paused
from treekit.edit.conditions import node_reaches
from treekit.edit.pooling import pooled_columns
from treekit.edit.pruning import as_leaves
from treekit.edit.recount import class_criterion, class_impurity
from treekit.errors import TreekitError
from treekit.model.builder import branch_columns
from treekit.model.columns import COLUMNS, as_column
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import NONE, Branch, Kind
from treekit.model.reach import Reach
from treekit.model.surrogates import STAY, questions
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree
from treekit.walk.packed import feature_categories
from treekit.walk.plain import check_walkable


@dataclass(slots=True, eq=False)
class _Part:
    """A node of the new tree."""

    #: The old node that it is, or the leaves that were merged into it.
    nodes: list[int]
    #: The values that lead to it, in one or more portions.
    reaches: list[Reach]
    #: The old node whose branch leads to it, if that can stay as its author wrote it.
    branch: int | None = None
    children: list["_Part"] = field(default_factory=list)
    answer: tuple[float, ...] | None = None


@collection_paused()
def simplify(tree: Tree) -> Tree:
    """Drop what nothing reaches, join splits on one feature, and merge leaves that agree."""
    if tree.goal:
        raise TreekitError("this tree weighs decisions, and has no answers to merge. Use rollback.")
    check_walkable(tree)
    simple = _simplified(tree)
    # Two splits on one feature meet where a split between them has gone.
    repeats = (simple.feature[1:] == simple.feature[simple.parent[1:]]).any()
    return _simplified(simple) if repeats and simple.node_count < tree.node_count else simple


def _simplified(tree: Tree) -> Tree:
    # A surrogate can send any value down any branch, and knows the branches by their places.
    # With both 1 and "1", which branch a value spells depends on what else a split lists.
    is_fixed = bool(tree.has("surrogates").any()) or any(
        matcher.has_lookalikes for matcher in tree.derived(feature_categories).values()
    )
    parts = _joined(tree, is_fixed=is_fixed)
    for part in reversed(parts):
        node, answers = part.nodes[0], {child.answer for child in part.children}
        if len(answers) == len(part.children) != 1:  # A leaf, or no two children agree.
            continue
        if not is_fixed:
            _merge_leaves(part, tree.kind.item(node))
        elif None not in answers:
            if any(STAY in question.targets for question in questions(tree, node)):
                answers.add(tuple(tree.answer[node].tolist()))
            if len(answers) == 1:
                part.answer, part.children = answers.pop(), []
    return _built(tree, parts[0])


def _joined(tree: Tree, *, is_fixed: bool) -> list[_Part]:
    """Return the nodes that remain, each before its children."""
    reach, answers = tree.derived(node_reaches), tree.answer.tolist()
    runs, parts = _Runs(tree), [_Part([0], [], 0)]
    for part in parts:
        (node,) = part.nodes
        below = runs.next_questions(node) if runs.children[node] and not is_fixed else []
        while len(below) == 1 and _takes_all(tree, node, reach[below[0]]):
            below = runs.next_questions(node := below[0])
        part.nodes = [node]
        if not (own := runs.children[node]):
            part.answer = tuple(answers[node]) if answers[node][0] == answers[node][0] else None
            continue
        # Nothing at all gets past a split that takes none of the values that reach it.
        as_written = below in (own, []) or not _is_split(tree, node, [reach[at] for at in below])
        part.children = [
            _Part([child], [reach[child]], child if as_written else None)
            for child in (own if as_written else below)
        ]
        parts += part.children
    return parts


class _Runs:
    """Looks past consecutive splits on one feature."""

    def __init__(self, tree: Tree) -> None:
        self._reach = tree.derived(node_reaches)
        self._questions = list(zip(tree.kind.tolist(), tree.feature.tolist(), strict=True))
        self.children: list[list[int]] = [[] for _ in self._questions]
        for node, parent in enumerate(tree.parent[1:].tolist(), 1):
            self.children[parent].append(node)

    def next_questions(self, top: int) -> list[int]:
        """Return the nodes that can be reached just below the run that starts at a node."""
        found, pending = [], self.children[top][::-1]
        while pending:
            reach = self._reach[node := pending.pop()]
            if not (reach.missing or reach.has_values):
                continue
            if self._questions[node] == self._questions[top]:
                pending += self.children[node][::-1]
            else:
                found.append(node)
        return found


def _takes_all(tree: Tree, node: int, reach: Reach) -> bool:
    """Tell whether a split's only live branch can stand for it. A short list still refuses."""
    return tree.kind[node] == Kind.NUMERIC or reach.other or len(tree.shape.children(node)) > 1


def _is_split(tree: Tree, node: int, reaches: list[Reach]) -> bool:
    return tree.kind[node] != Kind.NUMERIC or any(reach.numbers for reach in reaches)


def _merge_leaves(part: _Part, kind: int) -> None:
    """Merge children that agree: any two lists of categories, but only adjacent numbers."""
    groups: dict[object, list[_Part]] = defaultdict(list)
    if kind == Kind.NUMERIC and len(part.children) > 2:
        runs = groupby(sorted(part.children, key=_lowest), key=lambda child: child.answer or child)
        run_of = {child: number for number, (_, run) in enumerate(runs) for child in run}
        for child in part.children:
            groups[run_of[child]].append(child)
    else:
        for child in part.children:
            groups[child.answer or child].append(child)
    if len(groups) == 1 and part.children[0].answer:
        part.answer, part.children = part.children[0].answer, []
    elif len(groups) < len(part.children):
        reaches = [child.reaches[0] for child in part.children]
        # A split that was kept only to refuse has branches that no value describes.
        if all(reach.has_values or reach.missing for reach in reaches):
            part.children = [_merged(group) for group in groups.values()]


def _lowest(part: _Part) -> Cut:
    return min((stretch.lower for stretch in part.reaches[0].numbers), default=TOP)


def _merged(group: list[_Part]) -> _Part:
    nodes = [node for part in group for node in part.nodes]
    reaches = [reach for part in group for reach in part.reaches]
    return _Part(nodes, reaches, None, group[0].children, group[0].answer)


def _branches(children: list[_Part], kind: int) -> Iterator[Branch]:
    """Yield branches that take the values that reach each child."""
    cuts = _cuts(children) if kind == Kind.NUMERIC else {}
    for child in children:
        missing = any(reach.missing for reach in child.reaches)
        if kind == Kind.NUMERIC:
            own = cuts.get(child, [])
            yield Branch(own[-1] if own else None, missing=missing, also=tuple(own[:-1]))
        else:
            listed = (value for r in child.reaches if not r.other for value in r.categories)
            yield Branch(None, tuple(listed), missing, any(r.other for r in child.reaches))


def _with_catch_all(branches: list[Branch]) -> list[Branch]:
    """Only a split that takes every code rounds its values to codes first."""
    if any(branch.other or branch.upper for branch in branches):
        return branches
    return [*branches[:-1], branches[-1]._replace(other=True)]


def _cuts(children: list[_Part]) -> dict[_Part, list[Cut]]:
    """Share out the whole number line. Numbers that cannot come go with the next above."""
    stretches = [
        (stretch.upper, child)
        for child in children
        for reach in child.reaches
        for stretch in reach.numbers
    ]
    stretches.sort(key=lambda pair: pair[0])
    cuts = defaultdict(list)
    for at, (cut, child) in enumerate(stretches, 1):
        if at == len(stretches) or stretches[at][1] is not child:
            cuts[child].append(TOP if at == len(stretches) else cut)
    return cuts


def _built(tree: Tree, root: _Part) -> Tree:
    parts: list[_Part] = []
    parents, pending = [], [(root, NONE)]
    rewritten: dict[_Part, Branch] = {}
    while pending:
        part, parent = pending.pop()
        if children := part.children:
            pending += [(child, len(parts)) for child in reversed(children)]
            rewritten |= _new_branches(tree, part)
        parts.append(part)
        parents.append(parent)
    firsts = np.array([part.nodes[0] for part in parts])
    columns = {name: getattr(tree, name)[firsts] for name in COLUMNS}
    written = np.array([part.branch or 0 for part in parts])
    places = [at for at, part in enumerate(parts) if part in rewritten]
    for name, values in branch_columns([rewritten[parts[at]] for at in places]).items():
        columns[name] = getattr(tree, name)[written]
        columns[name][places] = as_column(name, values)
    leaves = {at: part for at, part in enumerate(parts) if part.answer}
    return replace(tree, **_with_leaves(tree, columns | {"parent": np.array(parents)}, leaves))


def _new_branches(tree: Tree, split: _Part) -> dict[_Part, Branch]:
    """Return the branch to each child of a split, unless all can stay as they are."""
    node, children = split.nodes[0], split.children
    has_codes = tree.features[tree.feature.item(node)].codes
    if children[0].branch is None:
        branches = list(_branches(children, tree.kind.item(node)))
    elif has_codes:
        branches = [tree.branch(child.branch or 0) for child in children]
    else:
        return {}
    return dict(zip(children, _with_catch_all(branches) if has_codes else branches, strict=True))


def _with_leaves(tree: Tree, columns: dict[str, Any], leaves: dict[int, _Part]) -> dict[str, Any]:
    """Give the leaves their answers and counts, which merged ones pool."""
    pooled, places = pooled_columns(tree), list(leaves)
    firsts = [part.nodes[0] for part in leaves.values()]
    for name, values in pooled.items():
        columns[name][places] = values[firsts]
    if places:
        columns["answer"][places] = [part.answer for part in leaves.values()]
    if merged := {at: part.nodes for at, part in leaves.items() if part.nodes[1:]}:
        for name, values in _pooled_leaves(tree, pooled, list(merged.values())).items():
            columns[name][list(merged)] = values
    return as_leaves(columns, places)


def _pooled_leaves(tree: Tree, pooled: dict[str, Any], groups: list[list[int]]) -> dict[str, Any]:
    counts = np.array(list(map(len, groups)))
    nodes, starts = np.concatenate(groups), counts.cumsum() - counts
    sizes, rows = node_sizes(tree)[nodes], pooled["rows"][nodes]
    weights = np.where(np.add.reduceat(sizes, starts).repeat(counts) > 0, sizes, 1)
    weights /= np.add.reduceat(weights, starts).repeat(counts)

    def mean(column: Any) -> Any:
        """Leave out leaves without rows, which may have no entry."""
        return np.add.reduceat(np.where(weights > 0, column[nodes].T * weights, 0).T, starts)

    shares, impurity = mean(pooled["shares"]), mean(tree.impurity)
    if shares.size:
        mixed = class_impurity(shares, class_criterion(tree))
        impurity = np.where(np.isnan(impurity), np.nan, mixed)
    is_counted = np.minimum.reduceat(rows, starts) >= 0
    return {
        "rows": np.where(is_counted, np.add.reduceat(rows, starts), NONE),
        "weight": np.add.reduceat(pooled["weight"][nodes], starts),
        "shares": shares,
        "impurity": impurity,
    }
