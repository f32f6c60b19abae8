"""What the page's script is told about a tree: counts and words, and never a row of data."""

from typing import Any

from treekit.figure.view.colours import THEMES
from treekit.figure.view.conditions import ConditionWriter
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.numbers import count_text
from treekit.figure.view.outcomes import Outcome
from treekit.figure.view.view import View
from treekit.figure.view.wording import by_number
from treekit.figure.web.routes import exact_answer, routes
from treekit.figure.web.wording import LABELS
from treekit.model.parts import NONE

#: Stands for the feature's name in a condition. No label has it: control characters are spelled.
_NAME = "\b"


def payload(view: View, open_depth: int | None) -> dict[str, Any]:
    """Return plain values for JSON."""
    tree, words, writer = view.tree, view.words, ConditionWriter(view)
    colours = {colour: at for at, colour in enumerate((*view.theme.classes, view.theme.edge))}
    return {
        "labels": LABELS[view.language]
        | {
            "prediction": words.prediction,
            "outcomes": words.outcomes,
            "outputs": view.output_headings,
            "count": view.count_heading,
            "one": by_number(view.noun, 1),
            "many": by_number(view.noun, 2),
            "orMissing": words.or_missing_noted,
            "training": words.training_heading if view.training else "",
            "anyOther": words.any_other,
            "both": writer.logic.both,
            "either": writer.logic.either,
            "always": writer.logic.always,
        },
        "themes": {name: THEMES[name]._asdict() for name in THEMES},
        "dark": view.options.theme == "dark",
        "weighted": view.tally.weighted,
        "means": [axis.place(axis.mean) for axis in view.outcomes.axes if axis.mean is not None],
        "depth": open_depth,
        "path": view.path,
        "legend": [] if view.outcomes.many_classes else view.outcomes.legend,
        "questions": view.questions,
        "items": [_item(view, writer, colours, item) for item in preorder(view.root())[0]],
        "above": preorder(view.root())[1],
        "parent": tree.parent.tolist(),
        "feature": tree.feature.tolist(),
        "walk": routes(view),
    }


def _item(view: View, writer: ConditionWriter, colours: Any, item: Item) -> list[Any]:
    """Return the fields that `readTree` in tree.js names, without the empty ones at the end."""
    outcomes = (view.outcomes.as_fold if item.children else view.outcomes.of)(item)
    count = item.count if item.count is None or item.count % 1 else int(item.count)
    digits = len(str(int(count or 0))) + 2  # Enough to tell each class's count from its share.
    exact = None if item.children else exact_answer(view.tree, item.node)
    cells = [_cell(outcome, colours, digits) for outcome in outcomes]
    share = item.size / (view.tally.size[0] or 1)
    is_worded = view.tree.feature[item.node] == NONE
    return _trimmed(
        [
            item.node,
            item.branch,
            writer.term(item.node, _NAME) if item.node else "",
            count,
            float(f"{share:.2g}"),
            cells,
            exact,
            view.training and _in_training(view, item),
            item.or_missing or None,
            item.branch_in_full or None,
            item.question if is_worded and item.question else None,
        ]
    )


def _in_training(view: View, item: Item) -> str:
    share = view.training.percent(item) if view.training and not item.children else ""
    return " · ".join(filter(None, (share, count_text(item.training or 0))))


def _cell(outcome: Outcome, colours: Any, digits: int) -> list[Any]:
    bar = [
        n for colour, share in outcome.bar or () for n in (colours[colour], round(share, digits))
    ]
    return _trimmed(
        [
            outcome.text,
            colours.get(outcome.colour, outcome.colour),
            outcome.note,
            outcome.percent,
            bar,
            outcome.dot and round(outcome.dot, 3),
            outcome.band and [round(place, 3) for place in outcome.band],
        ]
    )


def _trimmed(fields: list[Any]) -> list[Any]:
    while fields[-1] is None:
        fields.pop()
    return fields
