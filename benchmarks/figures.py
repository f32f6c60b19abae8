"""Time drawing, always from the estimator and of the whole tree."""

import io
import tracemalloc
from functools import partial
from typing import Any

import graphviz
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from sklearn.tree import export_graphviz, plot_tree

import treekit as tk
from benchmarks.timing import compare, duration, median_times
from benchmarks.trees import case

_DPI = 100


def _source(estimator: Any, style: str) -> str:
    return tk.draw(estimator, style=style).to_graphviz().source


def _svg(estimator: Any) -> str:
    return tk.draw(estimator).to_svg()


def _png(estimator: Any) -> bytes:
    return tk.draw(estimator).to_bytes("png", dpi=_DPI)


def _plot_tree(estimator: Any, pixels: tuple[int, int]) -> None:
    figure = Figure(figsize=[side / _DPI for side in pixels], dpi=_DPI)
    FigureCanvasAgg(figure)
    plot_tree(estimator, ax=figure.add_axes((0, 0, 1, 1)))
    figure.savefig(io.BytesIO(), format="png")


def _through_dot(estimator: Any) -> bytes:
    return graphviz.Source(export_graphviz(estimator)).pipe("svg")


def dot() -> None:
    """DOT source, beside scikit-learn's without colours."""
    for name, estimator, _ in (
        case("mixed", 256),
        case("mixed", 2048),
        case("mixed", None),
        case("hastie", None),
    ):
        for style in ("report", "classic"):
            peer = {"`export_graphviz`": partial(export_graphviz, estimator)}
            compare(f"DOT source, {style}", name, partial(_source, estimator, style), peer)


def pictures() -> None:
    """PNG at the same size and resolution as the peer's, and SVG."""
    for name, estimator, _ in (case("mixed", 16), case("mixed", 256)):
        pixels = Image.open(io.BytesIO(_png(estimator))).size
        compare(
            "PNG",
            name,
            partial(_png, estimator),
            {"`plot_tree`": partial(_plot_tree, estimator, pixels)},
        )
    for name, estimator, _ in (case("mixed", 256), case("mixed", 2048)):
        peer = {"`export_graphviz` and `dot`": partial(_through_dot, estimator)}
        compare("SVG", name, partial(_svg, estimator), peer)
    name, estimator, _ = case("mixed", None)
    seconds = median_times({"svg": partial(_svg, estimator)})["svg"]
    tracemalloc.start()
    _svg(estimator)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| SVG | {name} | {duration(seconds)}, {peak / 1e6:.0f} MB | | |")
