"""A scene's parts as matplotlib artists, in the scene's own coordinates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.patheffects import Normal, PathEffectRenderer
from matplotlib.text import Text as MatplotlibText

from treekit.figure.fonts import CJK, LANGUAGE_TAGS, fallbacks, font_properties, matplotlib_ruler
from treekit.figure.paint.glyphs import outline
from treekit.figure.scene import CALLOUT_PAD, LEADING, Box, Callout, Line, Scene, Text
from treekit.figure.view.view import View

_CODES = {"M": [Path.MOVETO], "L": [Path.LINETO], "C": [Path.CURVE4] * 3}
_SHAPED = re.compile(
    "[\u0300-\u036f\u0590-\u1dff\u200c-\u200f\ua800-\uabff\ufb00-\ufeff\U00010000-\U0001ffff]"
)
_LINES_IN_A_PATH = 32
_ALIGNMENTS = {0: "left", 0.5: "center", 1: "right"}
#: How far a quarter circle's control points are from its corner, for radius 1.
_CONTROL = 0.4477
# A rounded rectangle's points: which corner each belongs to, and its offset in radii.
_CORNERS = np.repeat([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], [4, 4, 4, 4, 1], axis=0)
_ARC = np.array([(0, 1), (0, _CONTROL), (_CONTROL, 0), (1, 0)])
_OFFSETS = np.vstack([_ARC, _ARC[::-1] * (-1, 1), -_ARC, _ARC[::-1] * (1, -1), _ARC[:1]])
_ROUNDED = np.array(
    [Path.MOVETO, *([*_CODES["C"], Path.LINETO] * 4)[:-1], Path.CLOSEPOLY], Path.code_type
)


def collections(scene: Scene) -> list[PathCollection]:
    """Return the lines, the boxes and the marks, each as one artist."""
    made = [_lines([*scene.lines], 1), _boxes([*scene.boxes]), _lines([*scene.marks], 5)]
    for collection in made:
        collection.set(snap=False, capstyle="butt", joinstyle="round", clip_on=False)
    return made


def _lines(lines: Sequence[Line], zorder: int) -> PathCollection:
    codes = {
        key: np.concatenate([_CODES[c] for c in key]) for key in {line.commands for line in lines}
    }
    return PathCollection(
        [Path(np.array(line.points).reshape(-1, 2), codes[line.commands]) for line in lines],
        edgecolors=[line.colour for line in lines],
        facecolors=["none" if line.width else line.colour for line in lines],
        linewidths=[line.width for line in lines],
        zorder=zorder,
    )


def _boxes(boxes: Sequence[Box]) -> PathCollection:
    numbers = np.array([(*box[:4], box.radius) for box in boxes]).reshape(-1, 1, 5)
    points = numbers[..., :2] + _CORNERS * numbers[..., 2:4] + _OFFSETS * numbers[..., 4:]
    return PathCollection(
        [Path(corners, _ROUNDED) for corners in points],
        facecolors=[box.fill or "none" for box in boxes],
        edgecolors=[box.outline or "none" for box in boxes],
        linewidths=[box.outline_width if box.outline else 0 for box in boxes],
        zorder=4,
    )


def _needs_outlines(text: Text) -> bool:
    """Tell whether a line has a font that a PDF cannot embed. Any path effect draws outlines."""
    return not all(faces[text.bold].has_names for faces in fallbacks(text.text))


def _text_options(text: Text, view: View) -> dict[str, Any]:
    return {
        "color": text.colour,
        "fontproperties": font_properties(text.size, text.bold, text.text),
        "horizontalalignment": _ALIGNMENTS[text.align],
        "language": LANGUAGE_TAGS[view.script],
        "parse_math": False,
        **({"path_effects": [Normal()]} if _needs_outlines(text) else {}),
        "usetex": False,
    }


def add_text(axes: Axes, text: Text, view: View) -> MatplotlibText:
    """Add one line as a text artist, which the user can go on to change."""
    return axes.text(
        text.x,
        text.baseline,
        text.text,
        verticalalignment="baseline",
        zorder=6,
        **_text_options(text, view),
    )


def add_callout(axes: Axes, callout: Callout, view: View) -> Any:
    """Add a classic box and its arrow as one annotation."""
    theme, first, thickness = view.theme, callout.lines[0], 2 if callout.marked else 1
    centre = (callout.x, callout.y + callout.height / 2)
    style = (
        f"round4,pad={CALLOUT_PAD}"
        if callout.is_leaf
        else f"sawtooth,pad={CALLOUT_PAD},tooth_size=0.3"
    )
    # The arrow ends at the middle of the box's top, where it cannot cross a neighbour.
    top = (0.5, 1 + CALLOUT_PAD / (LEADING * len(callout.lines)))
    arrow = {"arrowstyle": "<-", "relpos": top, "patchA": None, "shrinkA": 1, "shrinkB": 0}
    words = "\n".join(line.text for line in callout.lines)
    return axes.annotate(
        words,
        xy=callout.arrow_from or centre,
        xytext=centre,
        verticalalignment="center",
        linespacing=LEADING,
        bbox={
            "boxstyle": style,
            "facecolor": theme.box,
            "edgecolor": theme.text,
            "linewidth": thickness,
        },
        arrowprops=arrow | {"color": theme.text, "linewidth": thickness}
        if callout.arrow_from
        else None,
        annotation_clip=False,
        zorder=3,
        **_text_options(first._replace(text=words), view),
    )


def lettering(scene: Scene, view: View) -> PathCollection:
    """Return all text as outlines. Unlike hinted text, they are exactly as wide as measured."""
    groups: dict[tuple[str, float], list[Text]] = defaultdict(list)
    for text in scene.texts:
        # The packaged font has no bold face, so a stroke stands in for one.
        stroke = 0.028 * text.size if text.bold and CJK.search(text.text) else 0
        groups[text.colour, stroke].append(text)
    paths, styles = [], []
    for style, texts in groups.items():
        for start in range(0, len(texts), _LINES_IN_A_PATH):
            paths.append(_shape(texts[start : start + _LINES_IN_A_PATH], view.script))
            styles.append(style)
    colours, strokes = [colour for colour, _ in styles], [stroke for _, stroke in styles]
    made = PathCollection(
        paths, facecolors=colours, edgecolors=colours, linewidths=strokes, zorder=6
    )
    made.set(snap=False, joinstyle="round", clip_on=False)
    return made


def _shape(texts: Sequence[Text], script: str) -> Path:
    """Return the outlines of some lines as one path."""
    width, outlines, places = matplotlib_ruler().width, [], []
    for x, baseline, line, size, bold, _, measured, align in texts:
        x -= measured * align
        # Scripts whose letters join or reorder are shaped whole; others go letter by letter.
        for piece in [line] if _SHAPED.search(line) else line:
            if piece != " " and (shape := outline(piece, bold, script)).codes is not None:
                outlines.append(shape)
                places.append((size, x, baseline))
            x += width(piece, size, bold)
    if not outlines:
        return Path(np.zeros((0, 2)))
    codes = [shape.codes for shape in outlines]
    moves = np.repeat(places, list(map(len, codes)), axis=0)
    points = np.concatenate([shape.vertices for shape in outlines]) * moves[:, :1] + moves[:, 1:]
    return Path(points, np.concatenate(codes))


class TextLayer(Artist):
    """All of a scene's text as real text, for a PDF. It skips matplotlib's layout of each line."""

    zorder = 6

    def __init__(self, scene: Scene, view: View) -> None:
        super().__init__()
        self._scene = scene
        self._language = MatplotlibText(language=LANGUAGE_TAGS[view.script])

    def draw(self, renderer: Any) -> None:
        """Hand each line to the renderer."""
        texts, context = [text for text in self._scene.texts if text.text], renderer.new_gc()
        fonts, outlining = cache(font_properties), PathEffectRenderer([Normal()], renderer)
        starts = np.reshape(
            [(text.x - text.width * text.align, text.baseline) for text in texts], (-1, 2)
        )
        for text, (x, y) in zip(
            texts, self.get_transform().transform(starts).tolist(), strict=True
        ):
            context.set_foreground(text.colour)
            needs = text.text if fallbacks(text.text) else ""
            font = fonts(text.size * self._scene.scale, text.bold, needs)
            painter = outlining if needs and _needs_outlines(text) else renderer
            painter.draw_text(context, x, y, text.text, font, 0, mtext=self._language)
        context.restore()


class Scaler(Artist):
    """Keeps type and lines in proportion to the Axes, so that resizing makes nothing overlap."""

    zorder = -1

    def __init__(self, texts: Sequence[Any], parts: Sequence[PathCollection]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._texts, self._parts, self._scale = texts, parts, 1.0

    def draw(self, renderer: Any) -> None:
        """Rescale the other artists just before they are drawn."""
        self.rescale()

    def rescale(self) -> None:
        """Match the sizes to how many points a unit of the scene now covers."""
        axes: Any = self.axes
        (left, top), (right, bottom) = axes.transData.transform([(0, 0), (1, 1)])
        scale = min(abs(right - left), abs(top - bottom)) * 72 / axes.figure.dpi
        if not scale > 0 or abs((change := scale / self._scale) - 1) < 1e-6:
            return
        self._scale = scale
        for text in self._texts:
            # matplotlib has no type below 1 pt, so the true size is kept beside it.
            text.true_size = getattr(text, "true_size", text.get_fontsize()) * change
            text.set_fontsize(max(text.true_size, 1))
            for patch in filter(None, (text.get_bbox_patch(), getattr(text, "arrow_patch", None))):
                patch.set_linewidth(patch.get_linewidth() * change)
            if getattr(text, "arrowprops", None):
                text.arrowprops["mutation_scale"] = text.true_size
        for part in self._parts:
            part.set_linewidth(np.asarray(part.get_linewidth()) * change)
