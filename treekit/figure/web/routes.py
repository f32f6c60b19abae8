"""What the page's form needs to walk a case exactly as `classify` does."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from treekit.edit.conditions import is_confusable
from treekit.errors import TreekitError
from treekit.figure.view.branches import category_text
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.model.codes import without_codes
from treekit.model.parts import Kind
from treekit.model.surrogates import Surrogate, questions
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.walk.comparisons import numbered_categories
from treekit.walk.plain import check_walkable
from treekit.walk.router import Router, as_number


def routes(view: View) -> dict[str, Any] | None:
    """Return the splits and the fields that walk.js reads, if the tree can be walked."""
    try:
        check_walkable(view.tree)
    except TreekitError:
        return None
    tree = view.tree.derived(without_codes)
    is_plain = (tree.kind == Kind.NUMERIC) & ~tree.has("surrogates")
    others = np.flatnonzero(~tree.is_leaf & ~is_plain).tolist()
    asked = {node: questions(tree, node) for node in others}
    further = list(chain.from_iterable(asked.values()))
    numeric = set(tree.feature[is_plain].tolist())
    numeric |= {question.feature for question in further if question.kind == Kind.NUMERIC}
    matchers = numbered_categories(
        (question.feature, branch.categories)
        for question in further
        for branch in question.branches
        if branch.categories
    )
    known = {at: matcher.exact for at, matcher in matchers.items()}
    confusable = {at for at, matcher in matchers.items() if is_confusable(matcher)}
    cuts = is_plain[tree.parent[tree.cuts.node]]
    return {
        "cuts": tree.cuts.node[cuts].tolist(),
        "bounds": list(map(_bound, tree.cuts.bound[cuts].tolist())),
        "missing": np.flatnonzero(tree.missing & is_plain[tree.parent]).tolist(),
        "splits": {
            node: [_question(tree, node, one, known, confusable) for one in each]
            for node, each in asked.items()
        },
        "fields": [
            {
                "feature": at,
                "numeric": at in numeric,
                "choices": list(map(_choice, known.get(at, ()))),
                "start": "" if (start := tree.features[at].default) is None else str(start),
            }
            for at in sorted(numeric | known.keys() | set(tree.used_features))
        ],
        "stays": {node: exact_answer(tree, node) for node in others if tree.surrogates[node]},
    }


def _question(
    tree: Tree, node: int, question: Surrogate, known: Mapping[int, Any], confusable: set[int]
) -> list[Any]:
    """Return a feature, its cuts, its categories, and the routes for missing and other values."""
    router, children = Router(question.split, float32=tree.float32), tree.shape.children(node)
    to: dict[int | None, int] = {
        at: children[target] if target >= 0 else target
        for at, target in enumerate(question.targets)
    }
    codes = known.get(question.feature, {}) if question.kind == Kind.CATEGORICAL else {}
    listed = codes if question.feature in confusable else router.matcher.exact
    return [
        question.feature,
        [[_bound(b), to[at]] for b, at in zip(router.bounds, router.ascending, strict=True)],
        {codes[value]: to.get(router.route(value)) for value in listed},
        to.get(router.missing),
        to.get(router.other),
    ]


def _bound(bound: float) -> float | str:
    return bound if abs(bound) < np.inf else str(bound)


def exact_answer(tree: Tree, node: int) -> str | None:
    """Write a node's answer in full."""
    answer = tree.decode(tree.answer[node].tolist())
    parts = answer if isinstance(answer, tuple) else [answer]
    return None if answer is None else ", ".join(map(visible, parts))


def _choice(category: Any) -> list[Any]:
    """Return a category's text, the number that it is, and whether it also counts as missing."""
    if is_missing(category):
        return ["None" if category is None else "", None, True]
    number = as_number(category)
    return [category_text(category), None if number is None else str(+number), False]
