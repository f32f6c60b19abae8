"""Paint a scene as flat SVG, with plain attributes and no style sheet."""

import math
from functools import lru_cache
from html import escape
from itertools import starmap

from treekit.figure.fonts import CJK, LANGUAGE_TAGS, LATIN_FAMILIES, cjk_font_path, portable_ruler
from treekit.figure.paint.batches import Piece, interleaved, numerals, styled
from treekit.figure.paint.glyphs import outline, svg_path
from treekit.figure.scene import Box, Callout, Line, Scene, Text, each_of
from treekit.figure.view.view import View

FONT_FAMILY = (
    ", ".join(f"'{name}'" for name in (*LATIN_FAMILIES, "Noto Sans CJK SC", "Microsoft YaHei"))
    + ", sans-serif"
)
_ANCHORS = {0: "", 0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}
_TOOTH = 3.0


class Lettering:
    """Writes text elements.

    A full-width character is painted as an outline, under real text that is transparent: it can
    be searched and copied, and it shows in any viewer, whatever fonts that has.
    """

    def __init__(self, script: str) -> None:
        self._script = script
        self._used: dict[str, None] = {}

    def texts(self, count: int, texts: Text) -> str:
        """Return the elements for a batch of lines."""
        words = each_of(texts.text, count)
        joined = "".join(words)
        if not joined.isascii() and CJK.search(joined):
            return "".join(map(self.text, map(Text, *(each_of(part, count) for part in texts))))
        if "<" in joined or ">" in joined or "&" in joined:
            words = [escape(line, False) for line in words]
        x, y = numerals(texts.x, texts.baseline)
        style = styled(_text_end, count, *texts[3:6], texts.align)
        return interleaved(count, ['<text x="', x, '" y="', y, style, words, "</text>\n"])

    def text(self, text: Text) -> str:
        """Return the elements for one line."""
        x, y, words, size, bold, colour, _, align = text
        if words.isascii() or not CJK.search(words):
            end = _text_end(size, bold, colour, align)
            return f'<text x="{x:.2f}" y="{y:.2f}{end}{escape(words, False)}</text>\n'
        x -= text.width * align
        spans, outlines = [], []
        for at, run in enumerate(CJK.split(words)):
            is_wide = at % 2
            hidden = ' fill-opacity="0"' * is_wide
            if run:
                spans.append(f'<tspan x="{x:.2f}"{hidden}>{escape(run, False)}</tspan>')
            for position, character in enumerate(run if is_wide else ""):
                self._used[character] = None
                place = f"translate({x + position * size:.2f} {y:.2f}) scale({size / 1000:g})"
                outlines.append(f'<use xlink:href="#{self._id(character)}" transform="{place}"/>')
            x += portable_ruler().width(run, size, bold)
        weight = f' stroke="{colour}" stroke-width="28"' * bold
        painted = f'<g fill="{colour}"{weight}>{"".join(outlines)}</g>'
        return (
            f'{painted}<text y="{y:.2f}{_text_end(size, bold, colour, 0)}{"".join(spans)}</text>\n'
        )

    def _id(self, character: str) -> str:
        return f"treekit-{self._script}-{ord(character):x}"

    def definitions(self) -> str:
        """Return the outlines that the lines written so far refer to."""
        shapes = {c: outline(c, False, self._script, cjk_font_path()) for c in self._used}
        paths = [f'<path id="{self._id(c)}" d="{svg_path(shape)}"/>' for c, shape in shapes.items()]
        return "\n".join(["<defs>", *paths, "</defs>"]) if paths else ""


@lru_cache(maxsize=1024)
def _text_end(size: float, bold: bool, colour: str, align: float) -> str:
    """Return the end of a start tag, from the quote after its last number."""
    weight = ' font-weight="bold"' * bold
    return f'" font-size="{size:g}"{weight} fill="{colour}"{_ANCHORS[align]}>'


def paint(scene: Scene, view: View, description: str) -> str:
    """Return the scene as an SVG document."""
    lettering = Lettering(view.script)
    width, height = scene.width, scene.height
    callouts = [_callout(callout, view) for callout in scene.callouts]
    callouts += [lettering.text(line) for callout in scene.callouts for line in callout.lines]
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" role="img" '
        f'width="{width * scene.scale:.2f}pt" height="{height * scene.scale:.2f}pt" '
        f'viewBox="0 0 {width:.2f} {height:.2f}" font-family="{FONT_FAMILY}" '
        f'xml:lang="{LANGUAGE_TAGS[view.script]}" xml:space="preserve">\n',
        f"<title>{escape(view.name, False)}</title>\n",
        f"<desc>{escape(description, False)}</desc>\n",
        _boxes(1, Box(0, 0, width, height, view.theme.background)),
        *starmap(_lines, scene.lines.batches()),
        *callouts,
        *starmap(_boxes, scene.boxes.batches()),
        *starmap(_lines, scene.marks.batches()),
        *starmap(lettering.texts, scene.texts.batches()),
    ]
    return "".join([*parts, f"{lettering.definitions()}</svg>\n"])


def _lines(count: int, lines: Line) -> str:
    commands, points, colour, width = lines
    numbers = iter(numerals(*points, width))
    pieces: list[Piece] = ['<path d="']
    for command in commands:
        for gap in command + " " * (5 if command == "C" else 1):
            pieces += [gap, next(numbers)]
    return interleaved(count, [*pieces, styled(_line_style, count, colour, next(numbers))])


@lru_cache(maxsize=4096)
def _line_style(colour: str, width: str) -> str:
    if not float(width):
        return f'Z" fill="{colour}"/>\n'
    return f'" fill="none" stroke="{colour}" stroke-width="{width}"/>\n'


def _boxes(count: int, boxes: Box) -> str:
    x, y, width, height = numerals(*boxes[:4])
    sides = ['<rect x="', x, '" y="', y, '" width="', width, '" height="', height]
    return interleaved(count, [*sides, styled(_box_style, count, *boxes[4:])])


@lru_cache(maxsize=1024)
def _box_style(fill: str | None, radius: float, colour: str | None, thickness: float) -> str:
    rounded = f' rx="{radius:g}"' if radius else ""
    stroke = f' stroke="{colour}" stroke-width="{thickness:g}"' if colour else ""
    return f'" fill="{fill or "none"}"{rounded}{stroke}/>\n'


def _callout(callout: Callout, view: View) -> str:
    x, y, width, height = callout[:4]
    ink, thickness = view.theme.text, 2 if callout.marked else 1
    style = f'fill="{view.theme.box}" stroke="{ink}" stroke-width="{thickness}"'
    if callout.is_leaf:
        sides = f'x="{x - width / 2:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}"'
        shape = f'<rect {sides} rx="8" {style}/>\n'
    else:
        shape = f'<path d="M{x - width / 2:.2f} {y:.2f}{_sawtooth(width, height)}" {style}/>\n'
    if callout.arrow_from is None:
        return shape
    angle = math.atan2(callout.arrow_from[1] - y, callout.arrow_from[0] - x)
    tip, left, right = (
        f"{x + length * math.cos(angle + turn):.2f} {y + length * math.sin(angle + turn):.2f}"
        for length, turn in ((1.5, 0), (6.5, 0.36), (6.5, -0.36))
    )
    path = f"M{callout.arrow_from[0]:.2f} {callout.arrow_from[1]:.2f}L{tip}M{left}L{tip}L{right}"
    return f'<path d="{path}{_line_style(ink, str(thickness))}{shape}'


@lru_cache(maxsize=1024)
def _sawtooth(width: float, height: float) -> str:
    """Return the steps around a rectangle whose sides zigzag, from its top left corner."""
    sides = []
    for across, down in ((width, 0), (0, height), (-width, 0), (0, -height)):
        length = abs(across + down)
        teeth, inward = max(1, round(length / _TOOTH / 1.3)), _TOOTH / 2 / length
        x, y = across / teeth / 2, down / teeth / 2
        tooth = (x - down * inward, y + across * inward, x + down * inward, y - across * inward)
        sides += [" ".join(f"{step:.3f}" for step in tooth)] * teeth
    return f"l{' '.join(sides)}Z"
