"""A view as a Mermaid flowchart, which Mermaid lays out."""

import re

from treekit.figure.view import captions
from treekit.figure.view.analysis import Analysis
from treekit.figure.view.colours import ink_on
from treekit.figure.view.folding import fold, openings
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.outcomes import Outcome
from treekit.figure.view.view import View
from treekit.model.parts import Kind

#: Unless a site raises them, Mermaid refuses more than 500 edges or 50,000 characters.
_MOST_ITEMS, _MOST_CHARACTERS = 400, 50_000
#: There are no footnotes, so a list of categories is written out if it has no more characters.
_LONGEST_LIST = 300
_NOT_PLAIN = re.compile(r"[^\w .,≤≥–()+/?!-]|_")


def to_mermaid(view: View, root: Item) -> str:
    """Return the flowchart, with its least populous branches folded if Mermaid would refuse it."""
    most = _MOST_ITEMS
    while True:
        text = _flowchart(view, _folded(view, root, most))
        if len(text) < _MOST_CHARACTERS or most < 2:
            return text
        most = min(most, len(view.links.shown)) * 3 // 4


def _folded(view: View, root: Item, most: int) -> Item:
    items = 0
    for steps, group in enumerate(openings(root)):
        # A split that is opened in part has one more item, for the rest.
        items += len(group) + (len(group) > 2)
        if items > most:
            return fold(root, steps, view)[0]
    return root


def _label(*lines: str) -> str:
    """Quote lines of a user's text. Entities keep it from being read as markup or mathematics."""
    safe = _NOT_PLAIN.sub(_entity, "\n".join(filter(None, lines)))
    return f'"{safe or " "}"'


def _entity(found: re.Match[str]) -> str:
    return "<br>" if found[0] == "\n" else f"#{ord(found[0])};"


def _flowchart(view: View, root: Item) -> str:
    (items, parents, _), analysis = preorder(root), view.analysis
    lines = [f"flowchart {'TB' if view.options.top_down else 'LR'}"]
    fills: dict[str, list[str]] = {}
    for at, (item, parent) in enumerate(zip(items, parents, strict=True)):
        outcomes = [] if item.children else view.outcomes.of(item)
        if outcomes:
            fills.setdefault(outcomes[0].colour, []).append(f"n{at}")
        shape = _stop(view, analysis, item) if analysis else _box(view, item, outcomes)
        lines.append(f"  n{parent} {_link(view, item)} n{at}{shape}" if at else f"  n0{shape}")
    for number, (fill, nodes) in enumerate(fills.items()):
        lines.append(f"  classDef c{number} fill:{fill},stroke:{fill},color:{ink_on(fill)}")
        lines.append(f"  class {','.join(nodes)} c{number}")
    return "\n".join(lines) + "\n"


def _link(view: View, item: Item) -> str:
    text = item.branch_in_full if 0 < len(item.branch_in_full) <= _LONGEST_LIST else item.branch
    line, more = "===" if item.marked else "---", view.words.or_missing * item.or_missing
    if view.analysis:
        more = view.analysis.pooled_terms(item) if item.pooled else ""
        if view.analysis.is_rejected(item):
            line, more = "-.-", view.words.rejected
    return f"{line}|{_label(text, more)}|"


def _box(view: View, item: Item, outcomes: list[Outcome]) -> str:
    figures = captions.figures(view, item, [outcome.percent for outcome in outcomes])
    if item.children:
        return f"[{_label(item.question, figures)}]"
    answer, words = view.outcomes.text(item), view.words
    note = words.clause.join([outcome.note for outcome in outcomes if outcome.note])
    head = answer if item.folded else words.condition.format(f"#{item.rule}", answer)
    return f"({_label(head, figures, note, captions.in_training(view, item))})"


def _stop(view: View, analysis: Analysis, item: Item) -> str:
    """Write a node of decision analysis, with its expected value."""
    value = "" if item.pooled else analysis.value(item.node)
    if item.children:
        label = _label(item.question, value)
        return f"(({label}))" if analysis.kinds[item.node] == Kind.CHANCE else f"[{label}]"
    name = view.outcomes.text(item) if item.folded else analysis.name(item.node)
    return f"({_label(name, value, analysis.chance(item))})"
