"""The nodes and edges of a figure of decision analysis, for Graphviz."""

from treekit.figure.layout.decisions.stops import Stop, stops, value_ink
from treekit.figure.layout.sheet import Sheet
from treekit.figure.layout.symbols import FOLLOWED_WIDTH
from treekit.figure.paint.dot_labels import markup, table
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.view import View
from treekit.model.parts import Kind

STRIKE = "||"
_SIGNS = {Kind.DECISION: "■", Kind.CHANCE: "●", Kind.LEAF: "◄"}
_SIDES = ("RIGHT", "RIGHT", "LEFT")
_SHAPES = {Kind.DECISION: "square", Kind.CHANCE: "circle", Kind.LEAF: "triangle"}


def decision_lines(sheet: Sheet, root: Item) -> list[str]:
    """Return the statements of the graph."""
    (items, parents, _), nodes, body = preorder(root), stops(sheet, root), []
    ends = [stop for item, stop in zip(items, nodes, strict=True) if not item.children]
    # dot centres the nodes of a rank, so cells of equal width are what lines the numbers up.
    columns = ((end.value.width, end.chance.width, end.name.width) for end in ends)
    widths = [max(column) * 1.1 + 6 for column in zip(*columns, strict=True)]
    for at, (item, stop) in enumerate(zip(items, nodes, strict=True)):
        body += [_inner(sheet, at, stop)] if item.children else _end(sheet, at, stop, widths)
        if at:
            body.append(f"\t{parents[at]} -> {at} [{_edge(sheet, stop)}]\n")
        elif stop.terms.lines:
            body += ["\tstart [shape=point]\n", f"\tstart -> 0 [{_edge(sheet, stop)}]\n"]
    return body


def _colour(sheet: Sheet, stop: Stop) -> str:
    assert sheet.view.analysis
    return sheet.view.analysis.colours[stop.kind]


def _inner(sheet: Sheet, at: int, stop: Stop) -> str:
    lines = [
        *[markup(stop.name)] * bool(stop.name.lines),
        markup(stop.value, value_ink(sheet, stop)),
    ]
    colour, label = _colour(sheet, stop), table(f"<TD>{'<BR/>'.join(lines)}</TD>", 1)
    style = f'style=filled fillcolor="{colour}30" color="{colour}" penwidth=1.5 margin=0.04'
    return f"\t{at} [shape={_SHAPES[stop.kind]} {style} label=<{label}>]\n"


def _end(sheet: Sheet, at: int, stop: Stop, widths: list[float]) -> list[str]:
    """Write an end or a fold, with its numbers beside it or below it."""
    texts = (markup(stop.value, value_ink(sheet, stop)), markup(stop.chance), markup(stop.name))
    if sheet.view.options.top_down:
        sign = "▲" if stop.kind == Kind.LEAF else _SIGNS[stop.kind]
        lines = "<BR/>".join([f'<FONT COLOR="{_colour(sheet, stop)}">{sign}</FONT>', *texts])
        return [f"\t{at} [shape=plain label=<{lines}>]\n"]
    cells = zip(texts, widths, _SIDES, strict=True)
    row = "".join(
        f'<TD ALIGN="{side}" WIDTH="{room:.0f}">{cell}</TD>' for cell, room, side in cells
    )
    shape = (
        f'shape={_SHAPES[stop.kind]} orientation=90 style=filled fillcolor="{_colour(sheet, stop)}"'
    )
    return [
        f'\t{at} [{shape} penwidth=0 width=0.17 height=0.17 fixedsize=true label=""]\n',
        f"\tpayoff{at} [shape=plain label=<{table(row, 2)}>]\n",
        f"\t{at} -> payoff{at} [style=invis weight=100]\n",
    ]


def decision_key(view: View) -> list[tuple[str, str, str]]:
    """Return the legend's signs, colours and names, if the figure is one of decision analysis."""
    if (analysis := view.analysis) is None:
        return []
    signs = {_SIGNS[kind]: kind for kind in analysis.kind_names if kind in analysis.kinds}
    key = [
        (sign, analysis.colours[kind], analysis.kind_names[kind]) for sign, kind in signs.items()
    ]
    key += [("▬", view.theme.text, view.words.followed)] * (Kind.DECISION in analysis.kinds)
    return key + [(STRIKE, view.theme.edge, view.words.rejected)] * any(analysis.solution.rejected)


def _edge(sheet: Sheet, stop: Stop) -> str:
    theme, lines = sheet.theme, []
    if stop.label.lines:
        label = markup(stop.label, theme.secondary if stop.rejected else theme.text)
        lines.append(f"<S>{label}</S>" if stop.rejected else label)
    if stop.terms.lines:
        lines.append(markup(stop.terms, theme.secondary))
    text = "<BR/>".join(lines) or " "
    style = f' color="{theme.text}" penwidth={FOLLOWED_WIDTH:g}' * stop.followed
    style += " dir=back arrowtail=noneteetee arrowsize=0.7" * stop.rejected
    return f"label=<{table(f'<TD>{text}</TD>', 2)}>{style}"
