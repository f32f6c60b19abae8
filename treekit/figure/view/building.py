"""Make a view's items, hang each under its parent, and word the branch between them."""

from __future__ import annotations

from itertools import islice, repeat
from typing import TYPE_CHECKING, Any

from treekit.figure.view.items import Item
from treekit.figure.view.wording import Words, visible
from treekit.model.parts import NONE, Kind
from treekit.model.values import is_missing

if TYPE_CHECKING:
    from treekit.figure.view.view import View


def build_items(view: View, words: Words) -> Item:
    """Return the first item, from which all others hang."""
    items, parents = _unlinked(view), view.links.parent
    kinds = view.tree.kind.tolist()
    _link(view, items, kinds, words)
    for node, item in islice(reversed(items.items()), len(items) - 1):
        items[parents[node]].rules += item.rules
    for node in view.path:
        if node in items:
            items[node].marked = True
    if view.analysis:
        for item in items.values():
            view.analysis.write(item)
    elif Kind.DESCRIBED in kinds:
        for item in items.values():
            _write_words(view, item)
    return items[0]


def _unlinked(view: View) -> dict[int, Item]:
    """Return each shown node's item. A question has yet to count the rules below it."""
    tree, shown, depth = view.tree, view.links.shown, view.options.max_depth
    leaves = tree.is_leaf.astype(int)
    first_rules = leaves.cumsum() - leaves + 1

    def picked(column: Any) -> Any:
        return repeat(None) if column is None else column.take(shown, 0).tolist()

    nodes, training = shown.tolist(), view.training and view.training.tally.count
    questions = map(view.questions.get, picked(tree.feature), repeat(""))
    columns = map(picked, (first_rules, leaves, *view.tally[:3], training))
    items = dict(zip(nodes, map(Item, nodes, questions, *columns), strict=True))
    if depth is not None:
        cut_off = shown[(tree.shape.level[shown] == depth) & (leaves[shown] == 0)]
        rules = first_rules[tree.shape.end[cut_off] - 1] - first_rules[cut_off] + 1
        for node, count in zip(cut_off.tolist(), rules.tolist(), strict=True):
            items[node].question, items[node].rules, items[node].folded = "", count, True
    return items


def _link(view: View, items: dict[int, Item], kinds: list[int], words: Words) -> None:
    tree, parents, missing = view.tree, view.links.parent, view.links.missing
    features, numeric, write_numeric = tree.feature.tolist(), Kind.NUMERIC, view.branches.numeric
    # For each feature with gaps: the end of the subtree that its missing values cannot get into.
    barred = dict.fromkeys(view.gaps, 0)
    for node, item in islice(items.items(), 1, None):
        items[parent := parents[node]].children.append(item)
        text, feature = "", features[parent]
        if kinds[parent] == numeric:
            text = write_numeric(node, feature, words)
        elif feature != NONE:
            shorten = not view.is_classic
            text, item.branch_in_full = view.branches.categorical(node, words, shorten=shorten)
        item.branch = text or _without_values(view, node, feature, words)
        if feature in barred and node >= barred[feature]:
            item.or_missing = missing[node] and bool(text)
            if not missing[node] and not _may_pass_missing(view, node, feature):
                barred[feature] = tree.shape.end.item(node)


def _without_values(view: View, node: int, feature: int, words: Words) -> str:
    if view.links.missing[node]:
        return words.missing
    return words.detour if feature in view.detoured else words.never


def _may_pass_missing(view: View, node: int, feature: int) -> bool:
    """Tell whether a missing value can take a branch that is not its route."""
    return feature in view.detoured or any(map(is_missing, view.tree.categories[node] or ()))


def _write_words(view: View, item: Item) -> None:
    """Word what belongs to a split that is known only by its words."""
    tree, node = view.tree, item.node
    if item.children and not item.question:
        item.question = visible(tree.text[node] or "?")
    if node and tree.feature[tree.parent[node]] == NONE:
        item.branch = visible(tree.label[node]) if tree.label[node] else ""
