"""A tree as indented text, for people to read."""

from treekit.model.forest import Model, one_tree
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import Kind, Split
from treekit.model.reach import Reach, reaches
from treekit.model.shown import shown_cuts
from treekit.model.tree import Tree
from treekit.walk.router import Router

#: Deeper lines show their depth as a number, so that a long chain's text stays linear in size.
_DEEPEST_INDENT = 50


def write(model: Model) -> str:
    """Return one line for each branch, with the answer after a leaf's.

    >>> import treekit
    >>> print(treekit.load({"a": {0: "no", 1: {"b": {"<= 2": "no", "> 2": "yes"}}}}))
    ├─ a is 0: no
    └─ a is 1
       ├─ b <= 2: no
       └─ b > 2: yes
    """
    tree = one_tree(model, "text")
    if tree.node_count == 1:
        return printable(_outcome(tree, 0))
    shown = shown_cuts(tree, {})
    reach = dict(reaches(tree)) if Kind.CATEGORICAL in tree.kind else {}
    conditions: dict[int, str] = {}
    levels, last = tree.shape.level.tolist(), tree.shape.nth_child(-1)[tree.parent].tolist()
    lines, indents = [], [""]
    for node in range(tree.node_count):
        conditions |= _conditions(tree, node, shown, reach)
        if node == 0:
            continue
        level, is_last = levels[node], last[node] == node
        del indents[level:]
        indent = indents[-1]
        indents.append(indent + ("   " if is_last else "│  ") * (level < _DEEPEST_INDENT))
        depth = f"[{level}] " * (level > _DEEPEST_INDENT)
        outcome = f": {_outcome(tree, node)}" if tree.kind[node] == Kind.LEAF else ""
        lines.append(
            f"{indent}{'└─' if is_last else '├─'} "
            f"{depth}{printable(conditions.pop(node) + outcome)}"
        )
    return "\n".join(lines)


def _conditions(
    tree: Tree, node: int, shown: dict[int, dict[float, Cut]], reach: dict[int, Reach]
) -> dict[int, str]:
    if tree.kind[node] == Kind.LEAF:
        return {}
    split, children, feature = tree.split(node), tree.shape.children(node), tree.feature.item(node)
    if split.feature is None:
        name = tree.text[node] or "?"
        return {child: f"{name} → {tree.label[child] or ''}".rstrip() for child in children}
    name, texts = tree.feature_names[feature], {}
    for child, branch, stretches in zip(
        children, split.branches, _stretches(tree, split, shown.get(feature, {})), strict=True
    ):
        parts = [f"{'' if text[0] in '<>' else 'in '}{text}" for text in map(str, stretches)]
        values = []
        if split.kind == Kind.CATEGORICAL:
            values = [*map(str, reach[child].possible(branch.categories))]
            values += ["any other"] * (
                reach[child].other and not (values and tree.features[feature].exhaustive)
            )
        # A route for missing values is noise where none were ever met.
        values += ["missing"] * (
            branch.missing and (tree.features[feature].gaps or not (parts or values))
        )
        texts[child] = f"{name} {'' if parts else 'is '}{' or '.join(parts + values) or 'nothing'}"
    return texts


def _stretches(tree: Tree, split: Split, shown: dict[float, Cut]) -> list[list[Interval]]:
    """Return each branch's numbers, with the cuts as a reader is to see them."""
    intervals: list[list[Interval]] = [[] for _ in split.branches]
    router, lower = Router(split, float32=tree.float32), BOTTOM
    for at, bound in zip(router.ascending, router.bounds, strict=True):
        intervals[at].append(Interval(lower, lower := shown.get(bound, TOP)))
    return intervals


def _outcome(tree: Tree, node: int) -> str:
    answer, rows = tree.decode(tree.answer[node].tolist()), tree.rows.item(node)
    text = (tree.text[node] or "no answer") if answer is None else str(answer)
    return f"{text} ({rows:,} row{'s' * (rows != 1)})" if rows >= 0 else text


def printable(text: str) -> str:
    """Keep a label from breaking the line or steering the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)
