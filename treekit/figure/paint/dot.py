"""Write a view as a Graphviz graph, which `dot` lays out itself."""

import math
from typing import NamedTuple

import numpy as np

from treekit.figure.fonts import portable_ruler
from treekit.figure.layout.classic import classic_texts
from treekit.figure.layout.sheet import ROOMY, SMALL, Density, Sheet
from treekit.figure.limits import check_size
from treekit.figure.paint.batches import numerals
from treekit.figure.paint.dot_decisions import STRIKE, decision_key, decision_lines
from treekit.figure.paint.dot_labels import (
    all_markup,
    all_quoted,
    bar_cell,
    escaped,
    markup,
    table,
)
from treekit.figure.view import captions
from treekit.figure.view.colours import ink_on
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.view import View

_CAPTION_WIDTH = 520
#: dot measures text at whole pixels and pads it, which makes a line up to this much wider.
_WIDER = 1.12
_SIGN_ROOM = 20
#: Lining up more rules than this makes dot slow.
_MOST_ALIGNED = 64
#: dot keeps no distance between a thick line and its label, so lines are thinner than elsewhere.
_THINNING = 0.6


class Graph(NamedTuple):
    """The default attributes of "graph", "node" and "edge", and the statements."""

    defaults: dict[str, dict[str, str]]
    body: list[str]

    @property
    def source(self) -> str:
        """The text in the DOT language. No default holds any of the user's text."""
        lines = ["digraph tree {\n"]
        for kind, defaults in self.defaults.items():
            pairs = [
                f'{name}="{value}"' if "#" in value else f"{name}={value}"
                for name, value in sorted(defaults.items())
            ]
            lines.append(f"\t{kind} [{' '.join(pairs)}]\n")
        return "".join([*lines, *self.body, "}\n"])


def to_graph(view: View, root: Item, density: Density = ROOMY, width: float = math.inf) -> Graph:
    """Return the graph. Nodes get generated ids, so that no label is ever read as one.

    The captions are kept within `width`.
    """
    sheet, theme = Sheet(view, portable_ruler(), density), view.theme
    items, parents, _ = preorder(root)
    check_size(len(items))
    if view.analysis:
        body = decision_lines(sheet, root)
    else:
        body = (_classic if view.is_classic else _report)(sheet, items, parents)
    if not view.options.top_down:
        rules = [str(at) for at, item in enumerate(items) if not item.children]
        if 1 < len(rules) <= _MOST_ALIGNED:
            body.append(f"\t{{rank=same {' '.join(rules)}}}\n")
    if caption := _caption(sheet, root, min(width / _WIDER, _CAPTION_WIDTH)):
        body.append(f"\tlabel=<{caption}> labelloc=t labeljust=l\n")
    font = {"fontname": "Arial", "fontcolor": theme.text}
    graph = font | {"ordering": "out", "bgcolor": theme.background, "pad": "0.08"}
    graph |= {"rankdir": "TB" if view.options.top_down else "LR", "ranksep": "0.35"}
    if not density.roomy:
        graph |= {"ranksep": "0.1", "nodesep": "0.18"}
    node = font | {"shape": "box", "width": "0", "height": "0"}
    edge = font | {"fontsize": f"{density.answer:g}"}
    if view.is_classic:
        node |= {"style": "filled", "fillcolor": theme.box, "color": theme.text}
        node["fontsize"] = f"{density.question + density.roomy:g}"
        edge |= {"color": theme.text, "arrowhead": "vee", "arrowsize": "0.7"}
    else:
        node |= {"style": "rounded", "color": theme.edge, "margin": "0.05", "penwidth": "0.75"}
        edge |= {"color": theme.edge, "dir": "none"}
    return Graph({"graph": graph, "node": node, "edge": edge}, body)


def _classic(sheet: Sheet, items: list[Item], parents: list[int]) -> list[str]:
    names, branches = classic_texts(sheet, items)
    marks = [" penwidth=2" if item.marked else "" for item in items]
    shapes = ["" if item.children else ' style="filled,rounded"' for item in items]
    ids = list(map(str, range(len(items))))
    nodes = [
        f"\t{at} [label={name}{shape}{mark}]\n"
        for at, name, shape, mark in zip(ids, all_quoted(names), shapes, marks, strict=True)
    ]
    edges = [
        f"\t{ids[parent]} -> {at} [label={label}{mark}]\n"
        for at, parent, label, mark in zip(
            ids, parents, all_quoted(branches, " "), marks, strict=True
        )
    ]
    return nodes + edges[1:]


def _report(sheet: Sheet, items: list[Item], parents: list[int]) -> list[str]:
    rules = iter(_rules(sheet, [item for item in items if not item.children]))
    questions = iter(_questions(sheet, [item for item in items if item.children]))
    ids, marked = list(map(str, range(len(items)))), f' color="{sheet.theme.text}" penwidth=1.5'
    nodes = [
        f"\t{at} [label=<{next(questions if item.children else rules)}>{marked * item.marked}]\n"
        for at, item in zip(ids, items, strict=True)
    ]
    edges = [
        f"\t{ids[parent]} -> {at} [{style}]\n"
        for at, parent, style in zip(ids, parents, _edges(sheet, items), strict=True)
    ]
    return nodes + edges[1:]


def _edges(sheet: Sheet, items: list[Item]) -> list[str]:
    theme, answers, widths = sheet.theme, sheet.answers(items), sheet.strokes(items)
    (thinned,) = numerals(np.maximum(widths * _THINNING, np.minimum(widths, 2)))
    missing = markup(sheet.type.line(sheet.view.words.or_missing_noted, SMALL), theme.secondary)
    edges = [
        f"label={label} penwidth={width}"
        for label, width in zip(all_quoted(answers, " "), thinned, strict=True)
    ]
    (start, end), thick = table("<TD>\0</TD>", 3).split("\0"), (widths > 1).tolist()
    for at, item in enumerate(items):
        if at and (thick[at] or item.or_missing):  # A thin line needs no table to keep clear.
            text = markup(answers[at]) + f"<BR/>{missing}" * item.or_missing
            colour = theme.text if item.marked else theme.edge
            edges[at] = f'label=<{start}{text}{end}> color="{colour}" penwidth={thinned[at]}'
    return edges


def _questions(sheet: Sheet, items: list[Item]) -> list[str]:
    start, end = table("\0", 1).split("\0")
    bars, width = map(sheet.view.outcomes.question_bar, items), sheet.density.bar
    parts = (
        all_markup(sheet.questions(items), f"{start}<TD>", "</TD>"),
        all_markup(sheet.counts(items), "</TR><TR><TD>", "</TD>", sheet.theme.secondary),
        [bar_cell(bar, "</TR><TR>", width, 3) for bar in bars],
    )
    return [f"{name}{count}{bar}{end}" for name, count, bar in zip(*parts, strict=True)]


def _rules(sheet: Sheet, items: list[Item]) -> list[str]:
    (start, end), grey = table("\0", 2).split("\0"), sheet.theme.secondary
    cells = sheet.cells(items)
    discs = {
        colour: f'{start}<TD BGCOLOR="{colour}" WIDTH="14">'
        f'<FONT POINT-SIZE="8" COLOR="{ink_on(colour)}"><B>'
        for colour in {outcome.colour for outcome in cells[0].outcomes}
    }
    parts = [
        [
            start if item.folded else f"{discs[outcome.colour]}{item.rule}</B></FONT></TD>"
            for item, outcome in zip(items, cells[0].outcomes, strict=True)
        ]
    ]
    for outcomes, prediction, note, percent in cells:
        parts += [
            [f"<TD>{text or ' '}" for text in all_markup(prediction)],
            all_markup(note, "<BR/>", "", grey),
            ["</TD>"] * len(items),
            [bar_cell(outcome.bar, "", sheet.density.bar, 8) for outcome in outcomes],
            all_markup(percent, "<TD>", "</TD>"),
        ]
    parts.append(all_markup(sheet.counts(items), "<TD>", "</TD>", grey))
    if sheet.view.training:
        parts.append(all_markup(sheet.training_counts(items), "<TD>", "</TD>", grey))
    return list(map("".join, zip(*parts, [end] * len(items), strict=True)))


def _caption(sheet: Sheet, root: Item, width: float) -> str:
    """Return the title, legend and notes as one label, which is all that a graph has."""
    view, words, theme = sheet.view, sheet.view.words, sheet.theme
    texts = [(view.title, 13, True), (captions.subtitle(view, root, view.start), 9, False)]
    if not view.is_classic:
        legend = [captions.thickness(view), captions.marks(view, drawn=not view.outcomes.axes)]
        legend += [words.likelihoods] * bool(view.analysis)
        notes = [*legend, captions.notes(view, root)]
        texts += [(captions.path_sentence(view), 9, True), (captions.sentences(notes), 8, False)]
        texts += [(f"[{number}] {text}", 8, False) for text, number in sheet.type.footnotes.items()]
    cells = [
        markup(
            sheet.type.wrapped(text, size, width, bold),
            theme.text if bold else theme.secondary,
        )
        for text, size, bold in texts
        if text
    ]
    keys = [("█", colour, " ".join(name.split())) for colour, name in captions.swatches(view)]
    if key := _key(sheet, keys + decision_key(view), width):
        cells.append(key)
    rows = "</TR><TR>".join(f'<TD ALIGN="LEFT" BALIGN="LEFT">{cell}</TD>' for cell in cells)
    return rows and table(rows, 1)


def _key(sheet: Sheet, entries: list[tuple[str, str, str]], width: float) -> str:
    """Write each sign in its colour, with its name, in as few lines as fit."""
    text, used = "", 0.0
    for sign, colour, name in entries:
        length = sheet.type.ruler.width(name, SMALL) + _SIGN_ROOM
        if text:
            text, used = (f"{text}<BR/>", 0) if used + length > width else (f"{text}    ", used)
        words = f"<S>{name}</S>" if sign == STRIKE else escaped(name)
        text += f'<FONT COLOR="{colour}">{sign}</FONT> {words}'
        used += length
    return text and f'<FONT POINT-SIZE="{SMALL:g}">{text}</FONT>'
