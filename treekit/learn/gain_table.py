"""The gains at a node as they print."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from treekit.figure.view.wording import LANGUAGES, by_number, script_of
from treekit.grid import Grid, printable
from treekit.model.values import number_text

if TYPE_CHECKING:
    from treekit.learn.gains import Gains

_FIELDS = ("entropy", "gain", "penalty", "split_info", "gain_ratio", "gini")


class _Phrases(NamedTuple):
    #: The feature's heading, and one for each of `_FIELDS`.
    headings: str = "Feature, Entropy after, Gain, Penalty, Split info, Gain ratio, Gini index"
    node: str = "{} {} ({}), entropy {:.4f}, Gini {:.4f}"
    best: str = "Best split: {}"
    no_split: str = "No split."


_PHRASES = {
    "en": _Phrases(),
    "zh": _Phrases(
        "特征, 条件熵, 信息增益, 修正项, 固有值, 增益率, 基尼指数",
        "{} {}（{}），信息熵 {:.4f}，基尼值 {:.4f}",
        "最优划分：{}",
        "不再划分。",
    ),
}


def printed_parts(gains: Gains) -> tuple[str, Grid, list[str]]:
    """Return the line above the table, the table, and the lines below it."""
    language = "zh" if script_of(" ".join(map(str, [*gains, *gains.counts]))) == "zh" else "en"
    phrases, words, total = _PHRASES[language], LANGUAGES[language], sum(gains.counts.values())
    classes = words.comma.join(
        words.condition.format(label, _count(count)) for label, count in gains.counts.items()
    )
    noun = by_number(words.noun, total)
    above = phrases.node.format(_count(total), noun, classes, gains.entropy, gains.gini)
    below = phrases.no_split if gains.best is None else phrases.best.format(gains.best)
    return printable(above), _grid(gains, phrases), [printable(below), *gains.notes]


def _grid(gains: Gains, phrases: _Phrases) -> Grid:
    first, *others = phrases.headings.split(", ")
    headings = dict(zip(_FIELDS, others, strict=True))
    if not any(each.penalty for each in gains.values()):
        del headings["penalty"]
    rows = [
        [
            name if each.threshold is None else f"{name} <= {number_text(each.threshold)}",
            *(f"{getattr(each, field):.4f}" for field in headings),
        ]
        for name, each in gains.items()
    ]
    return Grid([first, *headings.values()], rows, range(1, len(headings) + 1))


def _count(count: float) -> str:
    return f"{count:,.2f}".removesuffix(".00")
