"""A tree as indented text, with its rules lined up in columns."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from treekit.collector import collection_paused
from treekit.edit.amounts import amount_text, chance_text
from treekit.edit.rollback import solve
from treekit.grid import WIDEST_ALIGNED, printable, text_widths
from treekit.model.forest import Model, one_tree
from treekit.model.intervals import Cut, Interval
from treekit.model.parts import NONE, Kind
from treekit.model.reach import reaches
from treekit.model.shown import shown_arrays
from treekit.model.tree import Tree
from treekit.model.values import number_texts, round_all

#: Deeper lines show their depth as a number, so that a long chain's text stays linear in size.
_DEEPEST_INDENT = 50
#: Counts below this have no separator, and are looked up.
_SMALL = 1000
_DIGITS = np.array([6])
#: For the numbers below and above a cut that is open or closed.
_SIGNS = np.array([" < ", " <= ", " >= ", " > "], object)
_STEPS, _CORNERS = np.array(["│  ", "   ", ""], object), np.array(["├─ ", "└─ "], object)
_PERCENTS = np.array(
    [text.rjust(7) for text in (*map("{}%".format, range(101)), "<1%", ">99%", "", "Right")], object
)
_LEADERS = np.array([" " + "." * n for n in range(1, WIDEST_ALIGNED + 2)], object)


@collection_paused()
def write(model: Model) -> str:
    """Return one line for each branch. A leaf's line goes on with its rule.

    >>> import treekit
    >>> print(treekit.load({"a": {0: "no", 1: {"b": {"<= 2": "no", "> 2": "yes"}}}}))
                    Rule  Answer
    ├─ a is 0 .....    1  no
    └─ a is 1
       ├─ b <= 2 ..    2  no
       └─ b > 2 ...    3  yes
    """
    tree = one_tree(model, "text")
    leaves = tree.is_leaf.nonzero()[0]
    conditions, columns = _conditions(tree), list(_columns(tree, leaves))
    if tree.node_count == 1:
        lines = ("".join(cells)[1:].rstrip() for cells in zip(*columns, strict=True))
        return "\n".join(lines)
    for node in (tree.shape.level > _DEEPEST_INDENT).nonzero()[0].tolist():
        conditions[node] = f"[{tree.shape.level[node]}] {conditions[node]}"
    widths = 3 * np.minimum(tree.shape.level[leaves], _DEEPEST_INDENT + 1)
    widths += text_widths(conditions[leaves].tolist())
    width = min(widths.max() + 1, WIDEST_ALIGNED)
    # The pieces of each line, which are joined in one call. The root's line has the headings.
    pieces = _blank(tree.node_count, 4 + len(columns))
    pieces[:, 0], pieces[:, 1] = _indents(tree)
    pieces[:, 2], pieces[leaves, 3] = conditions, _LEADERS[np.maximum(width - widths, 0)]
    pieces[0, :3] = " " * (width + 2), "", ""
    for at, cells in enumerate(columns, 4):
        pieces[0, at], pieces[leaves, at] = cells[0], cells[1:]
    return "".join(pieces.ravel().tolist())


def _indents(tree: Tree) -> tuple[Any, Any]:
    """Return what starts each node's line, and the corner that follows."""
    is_last = (tree.shape.end == tree.shape.end[tree.parent]).view(np.int8)
    splits = (~tree.is_leaf).nonzero()[0][1:]
    steps = _STEPS[np.where(tree.shape.level > _DEEPEST_INDENT, 2, is_last)[splits]]
    place = np.zeros(tree.node_count, np.intp)
    place[splits] = np.arange(1, len(splits) + 1)
    indents = ["\n"]
    for above, step in zip(place[tree.parent[splits]].tolist(), steps.tolist(), strict=True):
        indents.append(indents[above] + step)
    return _objects(indents)[place[tree.parent]], _CORNERS[is_last]


def _blank(*shape: int) -> Any:
    texts = np.empty(shape, object)
    texts.fill("")
    return texts


def _objects(texts: Sequence[str]) -> Any:
    return np.fromiter(texts, object, len(texts))


def _conditions(tree: Tree) -> Any:
    """Return the text of the branch into each node."""
    asked = tree.feature[tree.parent]
    asked[0] = NONE
    names, gaps = (
        _blank(len(tree.features) + 1),
        np.zeros(len(tree.features) + 1, bool),
    )
    for at in tree.used_features:
        names[at], gaps[at] = printable(tree.feature_names[at]), tree.features[at].gaps
    texts = _blank(tree.node_count)
    if len(tree.cuts.node):
        _add_numbers(tree, texts)
    for node, text in _categories(tree) if Kind.CATEGORICAL.value in tree.kind else ():
        texts[node] = text
    unworded = ~texts.astype(bool)
    # A route for missing values is noise where none were ever met.
    texts[tree.missing & gaps[asked]] += " or missing"
    for node in unworded.nonzero()[0][1:].tolist():
        if asked[node] == NONE:
            texts[node] = printable(_option(tree, node))
        else:
            texts[node] = " is missing" if tree.missing[node] else " is nothing"
    return names[asked] + texts


def _add_numbers(tree: Tree, texts: Any) -> None:
    nodes, (numbers, closed) = tree.cuts.node, shown_arrays(tree, {})
    is_top = numbers == np.inf
    is_first = np.concatenate([[True], is_top[:-1]])
    digits = _blank(len(nodes))
    digits[~is_top] = number_texts(numbers[~is_top])
    own = np.arange(len(nodes)) - is_top
    words = _SIGNS[closed[own] + 2 * is_top] + digits[own]
    words[is_first & is_top] = " is any number"
    for at in (~is_first & ~is_top).nonzero()[0].tolist():
        between = Interval(Cut(0, closed[at - 1]), Cut(0, closed[at]))
        words[at] = f" in {between.written(digits[at - 1], digits[at])}"
    if not tree.has("also").any():
        texts[nodes] = words
        return
    for node, word in zip(nodes.tolist(), words, strict=True):
        texts[node] += " or" * bool(texts[node]) + word


def _categories(tree: Tree) -> Iterator[tuple[int, str]]:
    for node, reach in reaches(tree):
        if tree.kind[parent := tree.parent[node]] == Kind.CATEGORICAL:
            parts = [*map(str, reach.possible(tree.categories[node] or ()))]
            all_listed = parts and tree.features[tree.feature[parent]].exhaustive
            parts += ["any other"] * (reach.other and not all_listed)
            yield node, printable(f" is {' or '.join(parts)}") if parts else ""


def _option(tree: Tree, node: int) -> str:
    """Write a branch of a decision, of a chance node, or of a split known only by its words."""
    question = tree.text[tree.parent[node]]
    text = " → ".join(filter(None, (question, tree.label[node]))) or "?"
    if not tree.goal:
        return text
    probability, payoff = tree.probability.item(node), tree.payoff.item(node)
    solution = tree.derived(solve)
    facts = [chance_text(probability)] if probability == probability else []
    if payoff and payoff == payoff:
        facts.append(f"{'payoff' if tree.goal == 'max' else 'cost'} {amount_text(payoff)}")
    facts += [f"expected {amount_text(solution.value[node])}"] * (tree.kind.item(node) != Kind.LEAF)
    facts += ["rejected"] * solution.rejected[node]
    return f"{text} ({'; '.join(facts)})" if facts else text


def _columns(tree: Tree, leaves: Any) -> Iterator[Any]:
    """Yield each column's heading and cells, padded to one width."""
    width = 1 + max(4, len(str(len(leaves))))
    count = len(leaves) + 1
    numbers = _small_numbers(width)[:count].copy() if count <= _SMALL else _numbers(count, width)
    numbers[0] = ("End" if tree.goal else "Rule").rjust(width)
    yield numbers
    figures = []
    if tree.shares.shape[1] == 1 and tree.shares.size:
        chosen = np.fmax(tree.answer[leaves, 0], 0).astype(np.intp)
        figures.append(_headed(_PERCENTS, _percents(tree.shares[leaves, 0, chosen])))
    # Where rows were shared between branches, a source has only their weight.
    rows = np.where(tree.rows >= 0, tree.rows, np.fmax(tree.weight, -1))[leaves]
    if rows.max() >= 0:
        figures.append(_counts(rows))
    texts, which = _totals(tree, leaves) if tree.goal else _answers(tree, leaves)
    widths = text_widths(texts := [*texts, "Total" if tree.goal else "Answer"])
    spaces = (min(widths.max(), WIDEST_ALIGNED) * bool(figures) - widths).tolist()
    padded = [f"  {text}{' ' * count}" for text, count in zip(texts, spaces, strict=True)]
    yield _headed(_objects(padded), which)
    yield from figures


def _numbers(count: int, width: int) -> Any:
    return _objects(list(map(str.rjust, map(str, range(count)), repeat(width))))


@lru_cache(maxsize=4)
def _small_numbers(width: int) -> Any:
    return _numbers(_SMALL, width)


def _counts(rows: Any) -> Any:
    """Return the heading, and then each count. One below 0 is unknown."""
    is_small = (rows >= 0) & (rows < _SMALL) & (rows % 1 == 0)
    others = ["Rows", *map(_count_text, rows[~is_small].tolist())]
    width = 2 + max(map(len, others))
    cells = _small_numbers(width).take(np.concatenate([[0], rows * is_small]).astype(np.intp))
    cells[np.concatenate([[True], ~is_small])] = _objects([text.rjust(width) for text in others])
    return cells


def _count_text(count: float) -> str:
    if count < 0:
        return ""
    return f"{count:,.2f}".rstrip("0").rstrip(".") if count % 1 else f"{int(count):,}"


def _headed(texts: Any, which: Any) -> Any:
    """Return the last text, which is the heading, and then the chosen ones."""
    return texts.take(np.concatenate([[-1], which]))


def _totals(tree: Tree, leaves: Any) -> tuple[list[str], Any]:
    values = tree.derived(solve).value
    ends = ((amount_text(values[leaf]), tree.text[leaf]) for leaf in leaves.tolist())
    texts = [printable(f"{total} ({name})") if name else total for total, name in ends]
    return texts, np.arange(len(leaves))


def _percents(shares: Any) -> Any:
    """Return each share's place in `_PERCENTS`."""
    whole = np.rint(np.fmin(shares * 100, 103)).astype(np.intp)
    whole[(whole == 0) & (shares > 0)] = 101
    whole[(whole == 100) & (shares < 1 - 1e-12)] = 102
    return whole


def _answers(tree: Tree, leaves: Any) -> tuple[list[str], Any]:
    """Return the texts of the answers, and each leaf's place among them."""
    answers = tree.answer[leaves]
    unanswered = np.isnan(answers[:, 0]).nonzero()[0]
    answers[unanswered] = 0
    columns = [
        (number_texts(round_all(own, _DIGITS)[0]), np.arange(len(leaves)))
        if output.classes is None
        else ([printable(str(label)) for label in output.classes or ("",)], own.astype(np.intp))
        for output, own in zip(tree.outputs, answers.T, strict=True)
    ]
    texts, which = columns[0]
    if len(columns) > 1:
        each = (_objects(names)[places] for names, places in columns)
        texts, which = list(map(", ".join, zip(*each, strict=True))), np.arange(len(leaves))
    which[unanswered] = len(texts) + np.arange(len(unanswered))
    return texts + [
        printable(words or "no answer") for words in tree.text[leaves[unanswered]]
    ], which
