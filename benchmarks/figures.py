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
    return tk.draw(estimator, style=style).to_dot()


def _svg(source: Any, page: str | None = None) -> str:
    return tk.draw(source, page=page).to_svg()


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
    for name, estimator, *_ in (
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
    for name, estimator, *_ in (case("mixed", 16), case("mixed", 256)):
        pixels = Image.open(io.BytesIO(_png(estimator))).size
        compare(
            "PNG",
            name,
            partial(_png, estimator),
            {"`plot_tree`": partial(_plot_tree, estimator, pixels)},
        )
    for name, estimator, *_ in (case("mixed", 256), case("mixed", 2048)):
        peer = {"`export_graphviz` and `dot`": partial(_through_dot, estimator)}
        compare("SVG", name, partial(_svg, estimator), peer)
    name, estimator, *_ = case("mixed", None)
    seconds = median_times({"svg": partial(_svg, estimator)})["svg"]
    tracemalloc.start()
    _svg(estimator)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| SVG | {name} | {duration(seconds)}, {peak / 1e6:.0f} MB | | |")


def _chain(depth: int) -> Any:
    tree: Any = "end"
    for level in range(depth, 0, -1):
        tree = {"idx": level % 2, "value": level, "left": "ab"[level % 2], "right": tree}
    return tree


def _balanced(leaves: int) -> Any:
    """Return a tree in which each split has a feature of its own."""
    nodes: list[Any] = ["a", "b"] * (leaves // 2)
    for at in range(leaves - 1):
        nodes.append({f"feature {at}": {"<= 1": nodes[2 * at], "> 1": nodes[2 * at + 1]}})
    return nodes[-1]


def shapes() -> None:
    """Unusual shapes, from a loaded tree, which no peer draws."""
    for name, source in (
        ("a 1,000-way split", {"code": {f"k{at}": f"class {at % 12}" for at in range(1000)}}),
        ("5,000 features", _balanced(5002)),
        ("a chain 100,000 deep", _chain(100_000)),
    ):
        tree = tk.load(source)
        jobs = {"SVG": partial(_svg, tree), "SVG on A4": partial(_svg, tree, "a4")}
        for work, seconds in median_times(jobs).items():
            print(f"| {work} | {name} | {duration(seconds)} | | |", flush=True)
