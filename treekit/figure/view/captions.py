"""The sentences around a figure: subtitle, highlighted path, legend and notes."""

from collections.abc import Sequence

import numpy as np

from treekit.figure.view.items import Item, preorder
from treekit.figure.view.numbers import count_text, grouped, percent
from treekit.figure.view.view import View
from treekit.figure.view.wording import by_number, visible
from treekit.model.parts import Kind
from treekit.model.surrogates import STAY
from treekit.model.values import is_missing, rounded

_CLASSES_IN_SUBTITLE = 3
_VALUES_IN_PATH = 12
_GAPS_NOTED = 4
_LONGEST_VALUE = 9


def sentences(parts: Sequence[str]) -> str:
    """Join sentences. A Chinese full stop needs no space after it."""
    return " ".join(filter(None, parts)).replace("。 ", "。")


def subtitle(view: View, root: Item, start: str) -> str:
    """Give the total and the base rate, how to read the figure, and what is folded."""
    words = view.words
    shown = root.rules - sum([item.rules for item in preorder(root)[0] if item.folded])
    folded = words.showing.format(f"{shown:,}", f"{root.rules:,}") if shown < root.rules else ""
    folded = folded if shown else words.all_folded.format(f"{root.rules:,}")
    if view.is_classic:
        return folded
    if view.analysis:
        return sentences([*view.analysis.summary, folded])
    how = start if root.children else "" if root.folded else words.same_answer
    return sentences([_totals(view, root), how, folded])


def _totals(view: View, root: Item) -> str:
    words, outcomes = view.words, view.outcomes
    if root.count is None:
        return ""
    rates = []
    if root.spread and len(root.spread) == 1 and outcomes.axes:
        rates = [outcomes.typical(root.spread[0][0], 0)] * (not _has_old_averages(view))
    elif root.spread and len(root.spread) == 1 and len(outcomes.legend) <= _CLASSES_IN_SUBTITLE:
        pairs = zip(outcomes.class_names[0], root.spread[0], strict=True)
        rates = [f"{percent(share)} {name}" for name, share in pairs]
    total = view.counted(root.count)
    return (
        words.condition.format(total, words.comma.join(rates)) if rates else total
    ) + words.stop.strip()


def _has_old_averages(view: View) -> bool:
    """A recounted tree of numbers has other rows' counts, but not their outcomes."""
    has_outcomes = view.evidence and view.evidence.actual is not None
    return view.tree.recounted and view.tree.task == "regression" and not has_outcomes


def path_sentence(view: View) -> str:
    """Say which values took the highlighted sample to which rule."""
    if not view.path:
        return ""
    words, leaf = view.words, view.leaf_item(view.path[-1])
    values = [
        words.condition.format(
            view.question(feature),
            value_text(view, feature, value),
        )
        for feature, value in view.sample.items()
    ]
    if len(values) > _VALUES_IN_PATH:
        values = [
            words.and_more.format(
                words.comma.join(values[:_VALUES_IN_PATH]), len(values) - _VALUES_IN_PATH
            )
        ]
    given, answer = words.comma.join(values), view.outcomes.text(leaf)
    if view.tree.kind[leaf.node] != Kind.LEAF:
        return words.path_stop.format(given, answer)
    return sentences([words.path.format(given, leaf.rule, answer).strip(), rule_record(view, leaf)])


def rule_record(view: View, leaf: Item) -> str:
    """Say how often a rule is right, if its rows were counted one by one."""
    first, *others = view.outcomes.of(leaf)
    if others or not (first.percent and leaf.count and leaf.spread) or view.tally.weighted:
        return ""
    matching = leaf.count * leaf.spread[0][int(view.tree.answer[leaf.node, 0])]
    return view.words.path_share.format(
        view.counted(leaf.count), count_text(matching), first.percent
    )


def value_text(view: View, feature: int, value: object) -> str:
    """Write a value, rounding a long one as far as keeps it on its side of every cut."""
    if is_missing(value):
        imputed = view.tree.features[feature].imputed
        return (
            view.words.missing
            if imputed is None
            else view.words.taken_as.format(_filled_in(imputed))
        )
    if not isinstance(value, float | np.float32):
        return visible(value)
    number, cuts = float(str(value)), view.branches.cuts.get(feature, {})
    # The few digits of a float32 may lie across a cut from the value that was compared.
    if any((number <= bound) != (float(value) <= bound) for bound in cuts):
        number = float(value)
    if cuts and len(grouped(number)) > _LONGEST_VALUE:
        # Beside a value that the short cut would misplace, the exact one is shown.
        edges = [*cuts, *(cut.number for cut in cuts.values())]
        for short in (rounded(number, digits) for digits in range(3, 17)):
            if all(min(short, number) > edge or max(short, number) < edge for edge in edges):
                return grouped(short)
    return grouped(number)


def figures(view: View, item: Item, percents: Sequence[str]) -> str:
    """Give a rule's percentages and its count, where there is no table to hold them."""
    count = "" if item.count is None else view.counted(item.count)
    return view.words.clause.join(filter(None, (*percents, count)))


def in_training(view: View, item: Item) -> str:
    """Give the same for the training data, if it is shown beside other rows."""
    if not view.training:
        return ""
    parts = (view.training.percent(item), view.counted(item.training or 0))
    return view.words.in_training.format(view.words.clause.join(filter(None, parts)))


def swatches(view: View) -> list[tuple[str, str]]:
    """Return the legend's colours and their names. Without bars, each row names its own."""
    outcomes, theme, words = view.outcomes, view.theme, view.words
    if outcomes.axes or view.tally.spread is None or view.is_classic:
        return []
    if outcomes.many_classes:
        return [
            (theme.classes[0], words.predicted),
            (theme.classes[1], words.second),
            (theme.edge, words.others),
        ]
    return list(zip(theme.classes, outcomes.legend, strict=False))


def thickness(view: View) -> str:
    """Explain the width of lines, if they differ in it."""
    return "" if view.tally.count is None else view.words.thicker.format(by_number(view.noun, 2))


def marks(view: View, *, drawn: bool = True) -> str:
    """Explain the percentages, and the bars or the dots if they are `drawn`."""
    words = view.words
    if view.analysis:
        return view.analysis.explanation()
    if not view.outcomes.axes:
        return "" if view.tally.spread is None else sentences([words.bars * drawn, words.percents])
    if not drawn:
        return ""
    dots = words.dots_median if view.tally.medians else words.dots
    return sentences(
        [
            words.dots_alone if view.tally.count is None else dots,
            words.band * view.outcomes.has_bands,
        ]
    )


def notes(view: View, root: Item) -> str:
    """Say what the lines leave out, and which rows were counted."""
    return sentences([missing_note(view, root), _detours(view), _stopped(view), _source(view)])


def _detours(view: View) -> str:
    each = view.tree.surrogates[view.tree.has("surrogates")] if view.detoured else ()
    targets = {target for own in each for surrogate in own for target in surrogate.targets}
    leads_on = max(targets, default=STAY) >= 0
    return sentences([view.words.surrogates * leads_on, view.words.stops * (STAY in targets)])


def _stopped(view: View) -> str:
    """Explain why the rules' counts of the rows supplied do not add up to the total."""
    if view.evidence is None or view.evidence.actual is None:
        return ""
    count = int(np.count_nonzero(~view.tree.is_leaf[view.evidence.row_ends]))
    return view.words.stopped.format(view.counted(count)) if count else ""


def missing_note(view: View, root: Item) -> str:
    """Explain "or missing*", if it is shown."""
    if not view.gaps:
        return ""
    items, parents, _ = preorder(root)
    splits = (items[parent] for item, parent in zip(items, parents, strict=True) if item.or_missing)
    features = dict.fromkeys(view.tree.feature.item(split.node) for split in splits)
    words, notes = view.words, []
    for feature in list(features)[:_GAPS_NOTED]:
        name, imputed = view.question(feature), view.tree.features[feature].imputed
        if count := view.missing_counts.get(feature):
            notes.append(words.missing_count.format(name, view.counted(count)))
        if imputed is not None:
            notes.append(words.imputed.format(name, _filled_in(imputed)))
    return sentences([words.missing_note, *notes]) if features else ""


def _filled_in(value: object) -> str:
    return grouped(rounded(value, 4)) if isinstance(value, float) else visible(value)


def _source(view: View) -> str:
    rounded_note = view.words.rounded * view.tree.rounded
    if view.tally.count is None:
        return rounded_note
    words, name = view.words, view.options.data_name and view.data_name
    supplied = view.tree.recounted or (view.evidence and view.evidence.actual is not None)
    source = words.training
    if view.training:
        source = words.compared.format(name or words.the_data)
        source = sentences([source, words.training_weighted * view.training.tally.weighted])
    elif _has_old_averages(view):
        source = words.old_averages
    elif supplied:
        source = words.named_data.format(name) if name else words.supplied
    elif view.evidence:
        source = words.charts_supplied
    return sentences([source, words.weighted * view.tally.weighted, rounded_note])


def description(view: View, root: Item) -> str:
    """Describe the figure for someone who cannot see it."""
    size = view.words.description.format(f"{view.tree.leaf_count:,}", view.tree.depth)
    return sentences([size, subtitle(view, root, ""), path_sentence(view)])
