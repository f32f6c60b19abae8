"""Paint scenes with matplotlib: into an Axes, or as PNG or PDF."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D
from PIL import Image
from png import Writer  # type: ignore[import-untyped]

from treekit.figure.fonts import fallbacks
from treekit.figure.limits import check_size
from treekit.figure.paint import artists
from treekit.figure.scene import Scene
from treekit.figure.view.view import View

_MOST_ENLARGED = 1.4
_ROWS_AT_ONCE = 32


def axes_size(axes: Axes) -> tuple[float, float]:
    """Return the room that an Axes has, in points."""
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    return box.width * 72 / axes.figure.dpi, box.height * 72 / axes.figure.dpi


def paint_axes(scene: Scene, view: View, axes: Axes) -> None:
    """Paint a scene as large as fits an Axes, with artists that the user can change."""
    _check_fonts(scene)
    width, height = axes_size(axes)
    scale = min(width / scene.width, height / scene.height, _MOST_ENLARGED * scene.scale)
    spare = ((width / scale - scene.width) / 2, (height / scale - scene.height) / 2)
    axes.set(
        xlim=(-spare[0], scene.width + spare[0]),
        ylim=(scene.height + spare[1], -spare[1]),
        aspect="equal",
    )
    axes.set_axis_off()
    ground = Rectangle(
        (0, 0), scene.width, scene.height, facecolor=view.theme.background, linewidth=0, zorder=0
    )
    axes.add_artist(ground)
    parts = artists.collections(scene)
    for part in parts:
        axes.add_collection(part, autolim=False)
    texts = [artists.add_callout(axes, callout, view) for callout in scene.callouts]
    texts += [artists.add_text(axes, text, view) for text in scene.texts]
    scaler = artists.Scaler(texts, parts)
    axes.add_artist(scaler)
    scaler.rescale()


def new_axes(scene: Scene, view: View) -> Axes:
    """Return Axes that fill a new pyplot figure of the scene's size."""
    from matplotlib import pyplot

    return pyplot.figure(**_figure_options(scene, view)).add_axes((0, 0, 1, 1))


def _check_fonts(scene: Scene) -> None:
    """Refuse text that would show as boxes, before anything is painted."""
    for text in chain(scene.texts, *(callout.lines for callout in scene.callouts)):
        fallbacks(text.text)


def _figure_options(scene: Scene, view: View) -> dict[str, Any]:
    _check_fonts(scene)
    if view.options.page is None:
        check_size(len(view.links.shown), "matplotlib")
    size = (scene.width * scene.scale / 72, scene.height * scene.scale / 72)
    return {"figsize": size, "facecolor": view.theme.background, "layout": "none", "frameon": True}


def _figure(scene: Scene, view: View, dpi: float, *, real_text: bool) -> Figure:
    figure = Figure(dpi=dpi, **_figure_options(scene, view))
    if scene.callouts:
        paint_axes(scene, view, figure.add_axes((0, 0, 1, 1)))
        return figure
    # An Axes takes longer to make than a small tree does to paint, and nothing here needs one.
    transform = (
        Affine2D().scale(1 / scene.width, -1 / scene.height).translate(0, 1) + figure.transFigure
    )
    parts = artists.collections(scene) + ([] if real_text else [artists.lettering(scene, view)])
    for part in parts:
        part.set_linewidth([width * scene.scale for width in part.get_linewidth()])  # type: ignore[union-attr]
    for artist in [*parts, artists.TextLayer(scene, view)] if real_text else parts:
        artist.set_transform(transform)
        figure.add_artist(artist)
    return figure


def png(scene: Scene, view: View, dpi: float) -> bytes:
    """Return the scene as a PNG."""
    canvas = FigureCanvasAgg(_figure(scene, view, dpi, real_text=False))
    canvas.draw()
    pixels, stream, per_metre = canvas.buffer_rgba(), io.BytesIO(), round(dpi / 0.0254)
    # Pillow would try five filters on each row, which takes longer than all the rest and gains
    # nothing on flat colours.
    writer = Writer(
        pixels.shape[1],
        pixels.shape[0],
        greyscale=False,
        compression=2,
        x_pixels_per_unit=per_metre,
        y_pixels_per_unit=per_metre,
        unit_is_meter=True,
    )
    writer.write_packed(stream, _opaque_rows(np.asarray(pixels)))
    return stream.getvalue()


def _opaque_rows(pixels: Any) -> Iterator[bytes]:
    for start in range(0, len(pixels), _ROWS_AT_ONCE):
        strip = pixels[start : start + _ROWS_AT_ONCE]
        image = Image.frombuffer("RGBX", strip.shape[1::-1], strip, "raw", "RGBX", 0, 1)
        packed, step = image.tobytes("raw", "RGB"), 3 * image.width
        yield from (packed[at : at + step] for at in range(0, len(packed), step))


def pdf(scenes: Sequence[Scene], view: View) -> bytes:
    """Return the scenes as the pages of a PDF, with its text selectable and its fonts embedded."""
    from matplotlib.backends.backend_pdf import FigureCanvasPdf, PdfPages

    stream = io.BytesIO()
    with PdfPages(
        stream, metadata={"Title": view.name, "Creator": "treekit", "CreationDate": None}
    ) as pages:
        for scene in scenes:
            FigureCanvasPdf(_figure(scene, view, 72, real_text=True)).print_pdf(pages)
    return stream.getvalue()


def svg(scene: Scene, view: View) -> bytes:
    """Return the scene as matplotlib's own SVG, in which text is outlines."""
    from matplotlib.backends.backend_svg import FigureCanvasSVG

    figure, stream = Figure(**_figure_options(scene, view)), io.BytesIO()
    paint_axes(scene, view, figure.add_axes((0, 0, 1, 1)))
    FigureCanvasSVG(figure).print_svg(stream, metadata={"Title": view.name, "Date": None})
    return stream.getvalue()
