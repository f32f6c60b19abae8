"""Write a view as a Graphviz graph, which `dot` lays out itself."""

from functools import lru_cache
from html import escape

import graphviz

from treekit.figure.fonts import portable_ruler
from treekit.figure.layout.classic import classic_texts
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.view import captions
from treekit.figure.view.colours import ink_on
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.outcomes import Bar
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible

_TABLE = '<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{}">'
_CAPTION_WIDTH = 520
_MOST_ALIGNED = 64


def _escaped(text: str) -> str:
    # dot reads backslashes and entities in both kinds of label.
    return escape(text).replace("\\", "\\\\").replace("&#x27;", "'")


@lru_cache(maxsize=4096)
def _quoted(paragraph: Paragraph) -> str:
    """Return a plain label. Its lines are joined with +, as dot limits each string's length."""
    lines = [
        line.replace("\\", "\\\\").replace("&", "&amp;").replace('"', '\\"')
        for line, _ in paragraph.lines
    ]
    return '"' + ('\\n" + "' if len(lines) > 8 else "\\n").join(lines) + '"'


@lru_cache(maxsize=4096)
def _markup(paragraph: Paragraph, colour: str = "") -> str:
    """Return text for an HTML-like label."""
    text = "<BR/>".join([_escaped(line) or " " for line, _ in paragraph.lines]) or " "
    colouring = f' COLOR="{colour}"' if colour else ""
    return f'<FONT POINT-SIZE="{paragraph.size:g}"{colouring}>{f"<B>{text}</B>" if paragraph.bold else text}</FONT>'


def _bar(bar: Bar, width: float, height: int) -> str:
    cells = [
        f'<TD BGCOLOR="{colour}" WIDTH="{round(share * width) or 1}" HEIGHT="{height}"></TD>'
        for colour, share in bar
    ]
    return f'<TD><TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" FIXEDSIZE="TRUE" WIDTH="{width + len(bar):.0f}" HEIGHT="{height}"><TR>{"".join(cells)}</TR></TABLE></TD>'


def to_graphviz(view: View, root: Item) -> graphviz.Digraph:
    """Return the graph. Nodes get generated ids, so that no label is ever read as one."""
    sheet, theme = Sheet(view, portable_ruler()), view.theme
    items, parents, _ = preorder(root)
    body = _classic(sheet, items, parents) if view.is_classic else _report(sheet, items, parents)
    font = {"fontname": "Arial", "fontcolor": theme.text}
    graph = font | {
        "ordering": "out",
        "bgcolor": theme.background,
        "rankdir": "TB" if view.options.top_down else "LR",
    }
    graph |= {"nodesep": "0.18", "ranksep": "0.25", "pad": "0.08"}
    if caption := _caption(sheet, root):
        body.append(f"\tlabel=<{caption}> labelloc=t labeljust=l\n")
    node = font | {"shape": "box", "width": "0", "height": "0"}
    if view.is_classic:
        node |= {"style": "filled", "fillcolor": theme.box, "color": theme.text, "fontsize": "10"}
        edge = font | {"color": theme.text, "fontsize": "9", "arrowhead": "vee", "arrowsize": "0.7"}
    else:
        node |= {"style": "rounded", "color": theme.edge, "margin": "0.05", "penwidth": "0.75"}
        edge = font | {"color": theme.edge, "fontsize": "9", "dir": "none"}
    return graphviz.Digraph("tree", graph_attr=graph, node_attr=node, edge_attr=edge, body=body)


def _classic(sheet: Sheet, items: list[Item], parents: list[int]) -> list[str]:
    body = []
    for at, (item, parent) in enumerate(zip(items, parents, strict=True)):
        name, branch = classic_texts(sheet, item)
        marked = " penwidth=2" * item.marked
        shape = "" if item.children else ' style="filled,rounded"'
        body.append(f"\t{at} [label={_quoted(name)}{shape}{marked}]\n")
        if at:
            body.append(f"\t{parent} -> {at} [label={_quoted(branch)}{marked}]\n")
    return body


def _report(sheet: Sheet, items: list[Item], parents: list[int]) -> list[str]:
    theme, body = sheet.theme, []
    for at, (item, parent) in enumerate(zip(items, parents, strict=True)):
        outline = (
            f' color="{theme.text}" penwidth=1.5'
            if item.marked
            else ""
            if item.children
            else f' color="{theme.faint}"'
        )
        body.append(
            f"\t{at} [label=<{_question(sheet, item) if item.children else _rule(sheet, item)}>{outline}]\n"
        )
        if at:
            colour, width = sheet.stroke(item)
            answer = sheet.answer(item)
            if item.marked or item.or_missing:
                missing = (
                    f"<BR/>{_markup(sheet.or_missing(item), theme.secondary)}" * item.or_missing
                )
                label = f'<{_markup(answer)}{missing}> color="{colour}"'
            else:
                label = _quoted(answer)
            body.append(f"\t{parent} -> {at} [label={label} penwidth={width:.2f}]\n")
    rules = [str(at) for at, item in enumerate(items) if not item.children]
    if not sheet.view.options.top_down and 1 < len(rules) <= _MOST_ALIGNED:
        body.append(f"\t{{rank=same {' '.join(rules)}}}\n")
    return body


def _count(sheet: Sheet, item: Item) -> str:
    if item.count is None:
        return ""
    return f"<TD>{_markup(sheet.type.line(sheet.view.counted(item.count), SMALL), sheet.theme.secondary)}</TD>"


def _question(sheet: Sheet, item: Item) -> str:
    name = sheet.type.name(item.question, sheet.density.question, sheet.density.name_width, True)
    bar = sheet.view.outcomes.bar(item, 0) if item.spread and len(item.spread) == 1 else None
    cells = filter(
        None,
        (f"<TD>{_markup(name)}</TD>", _count(sheet, item), bar and _bar(bar, sheet.density.bar, 3)),
    )
    return f"{_TABLE.format(1)}<TR>{'</TR><TR>'.join(cells)}</TR></TABLE>"


def _rule(sheet: Sheet, item: Item) -> str:
    outcomes, cells = sheet.view.outcomes.of(item), []
    if not item.folded:
        colour = outcomes[0].colour
        cells.append(
            f'<TD BGCOLOR="{colour}" WIDTH="14"><FONT POINT-SIZE="8" COLOR="{ink_on(colour)}"><B>{item.rule}</B></FONT></TD>'
        )
    for outcome in outcomes:
        text = _markup(sheet.type.name(outcome.text, sheet.density.prediction, 90, not item.folded))
        note = (
            f"<BR/>{_markup(sheet.type.name(outcome.note, SMALL, 110), sheet.theme.secondary)}"
            if outcome.note
            else ""
        )
        cells.append(f"<TD>{text}{note}</TD>")
        if outcome.bar:
            cells.append(_bar(outcome.bar, sheet.density.bar, 8))
        if outcome.percent:
            cells.append(f"<TD>{_markup(sheet.type.line(outcome.percent, 9))}</TD>")
    return f"{_TABLE.format(2)}<TR>{''.join(cells)}{_count(sheet, item)}</TR></TABLE>"


def _caption(sheet: Sheet, root: Item) -> str:
    """Return the title, legend and notes as one label, which is all that a graph has."""
    view, words, theme = sheet.view, sheet.view.words, sheet.theme
    start = words.start_top if view.options.top_down else words.start_left
    texts = [
        (visible(view.options.title) if view.options.title else "", 13, True),
        (captions.subtitle(view, root, start), 9, False),
    ]
    keys = [
        f'<TD BGCOLOR="{colour}" WIDTH="9"></TD><TD>{_markup(sheet.type.name(name, SMALL, 160))}</TD>'
        for colour, name in captions.swatches(view)
    ]
    if not view.is_classic:
        legend = [captions.thickness(view), "" if view.outcomes.axes else captions.marks(view)]
        notes = [*legend, captions.missing_note(view, root), captions.source_note(view)]
        texts += [(captions.path_sentence(view), 9, True), (captions.sentences(notes), 8, False)]
        texts += [(f"[{number}] {text}", 8, False) for text, number in sheet.type.footnotes.items()]
    cells = [
        _markup(
            sheet.type.wrapped(text, size, _CAPTION_WIDTH, bold),
            theme.text if bold else theme.secondary,
        )
        for text, size, bold in texts
        if text
    ]
    if keys:
        cells.append(
            f'<TABLE BORDER="0" CELLSPACING="3" CELLPADDING="0"><TR>{"".join(keys)}</TR></TABLE>'
        )
    rows = "".join(f'<TR><TD ALIGN="LEFT" BALIGN="LEFT">{cell}</TD></TR>' for cell in cells)
    return rows and f"{_TABLE.format(1)}{rows}</TABLE>"
