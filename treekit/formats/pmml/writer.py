"""Write a tree as a PMML 4.4 `TreeModel`, one node to a line."""

import numpy as np

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats.pmml.conditions import (
    FALSE,
    TRUE,
    Conditions,
    quoted,
    simple,
    written_questions,
)
from treekit.formats.pmml.dictionary import Dictionary
from treekit.formats.xml import check_characters, check_ids
from treekit.model.codes import without_codes
from treekit.model.forest import Model, one_tree
from treekit.model.surrogates import STAY
from treekit.model.tree import Tree
from treekit.model.values import number_texts
from treekit.walk.plain import check_walkable, halves


@collection_paused()
def write(model: Model) -> str:
    """Return a tree as PMML. Every number is compared as a double."""
    tree = one_tree(model, "PMML")
    if tree.goal or len(tree.outputs) > 1:
        what = "decisions and chances" if tree.goal else "several outputs"
        raise TreekitError(f"a PMML TreeModel cannot hold {what}. Use JSON.")
    check_walkable(tree)
    tree = without_codes(tree)
    unanswered = (tree.is_leaf > tree.has("answer")).nonzero()[0].tolist()
    dictionary, strategy = Dictionary(tree), "none" if unanswered else _strategy(tree)
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">',
        '<Header><Application name="treekit"/></Header>',
        dictionary.data(),
        f'<TreeModel functionName="{tree.task}" missingValueStrategy="{strategy}">',
        dictionary.schema(),
    ]
    if tree.shares.size and (tree.has("shares") == tree.has("answer"))[tree.is_leaf].all():
        head.append(dictionary.probabilities())
    ids = _ids(tree)
    check_characters("".join(head + ids * (tree.ids.dtype == object)))
    predicates, stays = _predicates(tree, dictionary, strategy)
    # To a scorer, a leaf without a score is a fault, but no true child is simply no answer.
    for leaf in unanswered:
        predicates[leaf] = FALSE
    lines = _lines(tree, strategy, ids, predicates, stays)
    return "\n".join([*head, *lines, "</TreeModel>", "</PMML>\n"])


def _strategy(tree: Tree) -> str:
    """Return a strategy that routes the missing values of every split, or else "none"."""
    splits = tree.shape.child_count.nonzero()[0]
    # A strategy applies only where some predicate compares, and so is unknown.
    if np.count_nonzero(tree.shape.child_count == 1):
        return "none"
    if not np.count_nonzero(tree.has("surrogates")):
        return "defaultChild" if 0 < np.count_nonzero(tree.missing) == len(splits) else "none"
    for feature, own in zip(tree.feature[splits].tolist(), tree.surrogates[splits], strict=True):
        if not own or (own[0].feature, own[0].targets, len(own)) != (feature, (STAY,), 1):
            return "none"
        if (branch := own[0].branches[0]).categories or branch.other:
            return "none"
    return "lastPrediction"


def _ids(tree: Tree) -> list[str]:
    if tree.ids.dtype != object:
        return [f'"{own}"' for own in tree.ids.tolist()]
    check_ids(tree, "PMML")
    return list(map(quoted, tree.ids))


def _lines(
    tree: Tree, strategy: str, ids: list[str], predicates: list[str], stays: dict[int, str]
) -> list[str]:
    scores, counts, spreads = _scores(tree), *_counts(tree)
    defaults = [""] * tree.node_count
    if strategy == "defaultChild":
        routed = tree.missing.nonzero()[0]
        for parent, child in zip(tree.parent[routed].tolist(), routed.tolist(), strict=True):
            defaults[parent] = f" defaultChild={ids[child]}"
    # A sample that is to get a split's own answer goes to a further child, which has it.
    extra = [""] * tree.node_count
    for node, predicate in stays.items():
        extra[node] = f"\n<Node{scores[node]}>{predicate}{spreads[node]}</Node>"
    level = tree.shape.level
    closings = (level - np.concatenate([level[1:], [0]]) + 1).tolist()
    return [
        f"<Node id={own}{score}{count}{default}>{predicate}{spread}{more}{'</Node>' * closed}"
        for own, score, count, default, predicate, spread, more, closed in zip(
            ids, scores, counts, defaults, predicates, spreads, extra, closings, strict=True
        )
    ]


def _predicates(
    tree: Tree, dictionary: Dictionary, strategy: str
) -> tuple[list[str], dict[int, str]]:
    """Return each node's predicate, and for some splits that of staying there."""
    predicates, stays = [TRUE] * tree.node_count, {}
    bound, low, high = tree.derived(halves)
    is_usual = np.isfinite(bound)
    if strategy == "none":
        is_usual &= ~(tree.has("surrogates") | tree.missing[low] | tree.missing[high])
    low, high = low[is_usual], high[is_usual]
    cuts = bound[is_usual] if tree.float32 else tree.upper[low]
    usual = (tree.feature[is_usual], cuts, tree.closed[low] | tree.float32, low, high)
    for feature, cut, closed, below, above in zip(*(part.tolist() for part in usual), strict=True):
        field, value = dictionary.fields[feature], f'"{cut}"'
        predicates[below] = simple(field, "lessOrEqual" if closed else "lessThan", value)
        predicates[above] = simple(field, "greaterThan" if closed else "greaterOrEqual", value)
    conditions = Conditions(dictionary.fields, float32=tree.float32)
    for node in (~(tree.is_leaf | is_usual)).nonzero()[0].tolist():
        asked, children = written_questions(tree, node), tree.shape.children(node)
        targets = [*range(len(children)), STAY]
        *own, stay = conditions.for_targets(asked, targets, with_missing=strategy == "none")
        for child, predicate in zip(children, own, strict=True):
            predicates[child] = predicate
        if strategy == "none" and any(STAY in question.targets for question in asked):
            stays[node] = stay
    return predicates, stays


def _scores(tree: Tree) -> list[str]:
    answers, classes = tree.answer[:, 0], tree.outputs[0].classes
    if classes is None:
        return [f' score="{answer}"' if answer == answer else "" for answer in answers.tolist()]
    texts = [*(f" score={quoted(label)}" for label in classes), ""]
    return [texts[at] for at in np.fmin(answers, len(classes)).astype(np.intp).tolist()]


def _counts(tree: Tree) -> tuple[list[str], list[str]]:
    """Return each node's `recordCount` attribute, and its `ScoreDistribution` elements."""
    sizes = np.where(tree.has("weight") | ~tree.has("rows"), tree.weight, tree.rows)
    amounts = tree.shares[:, 0] * np.where(sizes > 0, sizes, 1)[:, None]
    whole = amounts.round()
    amounts = np.where(abs(amounts - whole) <= 1e-12 * whole, whole, amounts)
    table = np.column_stack([sizes, amounts])
    distinct, where = np.unique(table.ravel(), return_inverse=True)  # Counts repeat a great deal.
    texts = np.array(number_texts(distinct), object)[where].reshape(table.shape)
    totals, *columns = texts.T.tolist()
    counts = ["" if text == "nan" else f' recordCount="{text}"' for text in totals]
    if not columns:
        return counts, [""] * tree.node_count
    labels = (quoted(label).replace("%", "%%") for label in tree.classes)
    spread = "".join(f'<ScoreDistribution value={label} recordCount="%s"/>' for label in labels)
    return counts, ["" if row[0] == "nan" else spread % row for row in zip(*columns, strict=True)]
