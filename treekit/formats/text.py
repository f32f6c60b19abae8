"""A tree as indented text, for people to read."""

from treekit.model.forest import Model, one_tree
from treekit.model.keys import describe_branches
from treekit.model.parts import Kind
from treekit.model.tree import Tree

#: Deeper lines show their depth as a number, so that a long chain's text stays linear in size.
_DEEPEST_INDENT = 50


def write(model: Model) -> str:
    """Return one line for each branch, with the answer after a leaf's.

    >>> import treekit
    >>> print(treekit.load({"a": {0: "no", 1: {"b": {"<= 2": "no", "> 2": "yes"}}}}))
    ├─ a = 0: no
    └─ a = 1
       ├─ b <= 2: no
       └─ b > 2: yes
    """
    tree = one_tree(model, "text")
    if tree.node_count == 1:
        return printable(_outcome(tree, 0))
    conditions: dict[int, str] = {}
    levels, last = tree.shape.level.tolist(), tree.shape.nth_child(-1)[tree.parent].tolist()
    lines, indents = [], [""]
    for node in range(tree.node_count):
        conditions |= _conditions(tree, node)
        if node == 0:
            continue
        level, is_last = levels[node], last[node] == node
        del indents[level:]
        indent = indents[-1]
        indents.append(indent + ("   " if is_last else "│  ") * (level < _DEEPEST_INDENT))
        depth = f"[{level}] " * (level > _DEEPEST_INDENT)
        outcome = f": {_outcome(tree, node)}" if tree.kind[node] == Kind.LEAF else ""
        lines.append(
            f"{indent}{'└─' if is_last else '├─'} {depth}{printable(conditions.pop(node) + outcome)}"
        )
    return "\n".join(lines)


def _conditions(tree: Tree, node: int) -> dict[int, str]:
    if tree.kind[node] == Kind.LEAF:
        return {}
    split = tree.split(node)
    name = (
        (tree.text[node] or "") if split.feature is None else tree.feature_names[tree.feature[node]]
    )
    return {
        child: f"{name} {'' if branch.upper and text[0] in '<>' else 'in ' if branch.upper else '= '}{text}"
        for child, branch, text in zip(
            tree.shape.children(node), split.branches, describe_branches(split), strict=True
        )
    }


def _outcome(tree: Tree, node: int) -> str:
    answer, rows = tree.decode(tree.answer[node].tolist()), tree.rows.item(node)
    text = (tree.text[node] or "no answer") if answer is None else str(answer)
    return f"{text} ({rows:,} row{'s' * (rows != 1)})" if rows >= 0 else text


def printable(text: str) -> str:
    """Keep a label from breaking the line or steering the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)
