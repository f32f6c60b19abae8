"""Paint a scene as flat SVG, with plain attributes and no style sheet."""

import math
from functools import cache, lru_cache
from html import escape

from treekit.figure.fonts import CJK, LANGUAGE_TAGS, LATIN_FAMILIES, cjk_font_path, portable_ruler
from treekit.figure.paint.glyphs import outline, svg_path
from treekit.figure.scene import Box, Callout, Line, Scene, Text
from treekit.figure.view.view import View

FONT_FAMILY = (
    ", ".join(f"'{name}'" for name in (*LATIN_FAMILIES, "Noto Sans CJK SC", "Microsoft YaHei"))
    + ", sans-serif"
)
_ANCHORS = {0: "", 0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}
# Filled in with %, which is quicker than an f-string for several numbers.
_TEXT = '<text x="%.2f" y="%.2f"%s%s>%s</text>'
_RECTANGLE = '<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f"%s/>'
_TOOTH = 3.0


class Lettering:
    """Writes text elements.

    A full-width character is painted as an outline, under real text that is transparent: it can
    be searched and copied, and it shows in any viewer, whatever fonts that has.
    """

    def __init__(self, script: str) -> None:
        self._script = script
        self._used: dict[str, None] = {}

    def text(self, text: Text) -> str:
        """Return the elements for one line."""
        x, y, words, size, bold, colour, _, align = text
        style = _text_style(size, bold, colour)
        if words.isascii() or not CJK.search(words):
            marked_up = "<" in words or ">" in words or "&" in words
            content = escape(words, False) if marked_up else words
            return _TEXT % (x, y, style, _ANCHORS[align], content)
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
        return f'{painted}<text y="{y:.2f}"{style}>{"".join(spans)}</text>'

    def _id(self, character: str) -> str:
        return f"treekit-{self._script}-{ord(character):x}"

    def definitions(self) -> str:
        """Return the outlines that the lines written so far refer to."""
        shapes = {c: outline(c, False, self._script, cjk_font_path()) for c in self._used}
        paths = [f'<path id="{self._id(c)}" d="{svg_path(shape)}"/>' for c, shape in shapes.items()]
        return "\n".join(["<defs>", *paths, "</defs>"]) if paths else ""


@cache
def _text_style(size: float, bold: bool, colour: str) -> str:
    weight = ' font-weight="bold"' * bold
    return f' font-size="{size:g}"{weight} fill="{colour}"'


def paint(scene: Scene, view: View, title: str, description: str) -> str:
    """Return the scene as an SVG document."""
    lettering = Lettering(view.script)
    width, height = scene.width, scene.height
    texts = [*(line for callout in scene.callouts for line in callout.lines), *scene.texts]
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" role="img" '
        f'width="{width * scene.scale:.2f}pt" height="{height * scene.scale:.2f}pt" '
        f'viewBox="0 0 {width:.2f} {height:.2f}" font-family="{FONT_FAMILY}" '
        f'xml:lang="{LANGUAGE_TAGS[view.script]}" xml:space="preserve">',
        f"<title>{escape(title, False)}</title>",
        f"<desc>{escape(description, False)}</desc>",
        _box(Box(0, 0, width, height, view.theme.background)),
        *map(_line, scene.lines),
        *(_callout(callout, view) for callout in scene.callouts),
        *map(_box, scene.boxes),
        *map(_line, scene.marks),
        *map(lettering.text, texts),
    ]
    return "\n".join([*parts, f"{lettering.definitions()}</svg>\n"])


@cache
def _path_format(commands: str) -> str:
    return "".join(
        command + " ".join(["%.2f"] * (6 if command == "C" else 2)) for command in commands
    )


def _line(line: Line) -> str:
    commands, points, colour, width = line
    path = _path_format(commands) % points
    if not width:
        return f'<path d="{path}Z" fill="{colour}"/>'
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.2f}"/>'


def _box(box: Box) -> str:
    return _RECTANGLE % (*box[:4], _box_style(box[4:]))


@lru_cache(maxsize=1024)
def _box_style(style: tuple[str | None, float, str | None, float]) -> str:
    fill, radius, colour, thickness = style
    rounded = f' rx="{radius:g}"' if radius else ""
    stroke = f' stroke="{colour}" stroke-width="{thickness:g}"' if colour else ""
    return f' fill="{fill or "none"}"{rounded}{stroke}'


def _callout(callout: Callout, view: View) -> str:
    x, y, width, height = callout[:4]
    ink, thickness = view.theme.text, 2 if callout.marked else 1
    if callout.is_leaf:
        shape = _box(Box(x - width / 2, y, width, height, view.theme.box, 8, ink, thickness))
    else:
        corners = " ".join(
            f"{across:.2f},{down:.2f}"
            for across, down in _sawtooth(x - width / 2, y, width, height)
        )
        shape = (
            f'<polygon points="{corners}" fill="{view.theme.box}" stroke="{ink}" '
            f'stroke-width="{thickness}"/>'
        )
    if callout.arrow_from is None:
        return shape
    angle = math.atan2(callout.arrow_from[1] - y, callout.arrow_from[0] - x)
    tip, left, right = (
        (x + length * math.cos(angle + turn), y + length * math.sin(angle + turn))
        for length, turn in ((1.5, 0), (6.5, 0.36), (6.5, -0.36))
    )
    return (
        _line(Line("MLMLL", (*callout.arrow_from, *tip, *left, *tip, *right), ink, thickness))
        + shape
    )


def _sawtooth(x: float, y: float, width: float, height: float) -> list[tuple[float, float]]:
    """Return the corners of a rectangle whose sides zigzag."""
    corners = []
    for across, down in ((width, 0), (0, height), (-width, 0), (0, -height)):
        length = abs(across + down)
        steps = 2 * max(1, round(length / _TOOTH / 1.3))
        for step in range(steps):
            inward = step % 2 * _TOOTH / 2 / length
            corners.append(
                (
                    x + across * step / steps - down * inward,
                    y + down * step / steps + across * inward,
                )
            )
        x, y = x + across, y + down
    return corners
