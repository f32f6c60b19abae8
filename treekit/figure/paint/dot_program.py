"""Run Graphviz's `dot`, with the packaged font within its reach."""

import os
import re
import subprocess
import tempfile
from html import escape, unescape
from pathlib import Path

import graphviz

from treekit.errors import TreekitError
from treekit.figure.fonts import CJK, cjk_font_path, fallbacks, portable_ruler
from treekit.figure.layout.blocks import Block
from treekit.figure.layout.fitting import Room, fold_to_fit, may_fit_whole
from treekit.figure.layout.frame import MARGIN
from treekit.figure.layout.sheet import COMPACT, ROOMY, Density
from treekit.figure.limits import check_size
from treekit.figure.options import Page
from treekit.figure.paint.dot import Graph, to_graph
from treekit.figure.paint.raster import choose_dpi
from treekit.figure.paint.svg import Lettering
from treekit.figure.scene import Text
from treekit.figure.view.items import Item
from treekit.figure.view.view import View

#: Beyond this, Cairo cannot hold a picture and dot shrinks it.
_MAX_SIDE = 32_000
_LOCALES = {"zh": "zh-cn", "ja": "ja", "ko": "ko", "en": "en"}
_ALIGNMENTS = {"start": 0, "middle": 0.5, "end": 1}


def render(graph: Graph, kind: str, script: str, dpi: float | None, scale: float = 1) -> bytes:
    """Return a graph as "svg", "png" or "pdf", enlarged by a factor."""
    check_size(len(graph.body) // 2, "Graphviz's dot")  # Each node has its edge.
    source, arguments = graph.source, [f"-T{kind}", "-Gmargin=0"]
    for label in re.split('[<>"]', source) if kind != "svg" else ():
        fallbacks(label, in_colour=True)
    if kind == "png" or scale != 1:
        width, height = (side * scale for side in _size(source, script))
        arguments += [f"-Gsize={width / 72},{height / 72}!"] * (scale != 1)
        arguments += [f"-Gdpi={choose_dpi(width, height, dpi, _MAX_SIDE)}"] if kind == "png" else []
    made = _run(source, script, *arguments)
    return _with_outlines(made.decode(), script).encode() if kind == "svg" else made


def fitted(view: View, page: Page) -> Graph:
    """Return the fullest graph that dot lays out within a page: roomy, compact, then folded."""
    room = Room.of(page)

    def measured(root: Item, density: Density = COMPACT) -> Block:
        width, height = _size(to_graph(view, root, density, room.width).source, view.script)
        return Block(width - 2 * MARGIN, height - 2 * MARGIN, lambda *_: None)

    if may_fit_whole(view, room) and room.holds(measured(view.root(), ROOMY)):
        return to_graph(view, view.root(), ROOMY, room.width)
    root = fold_to_fit(view, view.root(symbols=True), room, measured).root
    return to_graph(view, root, COMPACT, room.width)


def _size(source: str, script: str) -> tuple[float, float]:
    found = re.search(rb'<svg width="(\d+)pt" height="(\d+)pt"', _run(source, script, "-Tsvg"))
    assert found
    return float(found[1]), float(found[2])


def _run(source: str, script: str, *arguments: str) -> bytes:
    # `Digraph.pipe` cannot set the environment, through which dot learns of the font.
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | (
            _font_settings(Path(folder), script) if CJK.search(source) else {}
        )
        try:
            done = subprocess.run(
                [graphviz.DOT_BINARY, *arguments],
                input=source.encode(),
                capture_output=True,
                env=environment,
                check=False,
            )
        except OSError as error:
            raise TreekitError(
                "Graphviz's dot program was not found. Install it (apt install graphviz, brew "
                "install graphviz, or winget install graphviz), or leave engine out: the other "
                "engines need no program."
            ) from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip()[:300]
        raise TreekitError(
            f"dot failed ({reason}). Leave engine out, or fold the tree with max_depth=."
        )
    return done.stdout


def _font_settings(folder: Path, script: str) -> dict[str, str]:
    """Write a fontconfig file that adds the packaged font to the machine's own, and prefers it."""
    usual = os.environ.get("FONTCONFIG_FILE", "fonts.conf")
    settings = folder / "treekit-fonts.conf"
    settings.write_text(
        f'<fontconfig><include ignore_missing="yes">{escape(usual)}</include>'
        f"<dir>{escape(str(Path(cjk_font_path()).parent))}</dir>"
        "<alias><family>Arial</family><accept><family>Noto Sans CJK JP</family></accept></alias>"
        f"<cachedir>{escape(str(folder))}</cachedir></fontconfig>",
        "utf-8",
    )
    return {"FONTCONFIG_FILE": str(settings), "PANGO_LANGUAGE": _LOCALES[script]}


def _with_outlines(svg: str, script: str) -> str:
    """Rewrite text that has full-width characters the way the SVG painter writes it."""
    lettering = Lettering(script)

    def rewrite(element: re.Match[str]) -> str:
        words = unescape(element[2])
        if not CJK.search(words):
            return element[0]
        given = dict(re.findall(r'([\w-]+)="([^"]*)"', element[1]))
        size, bold = float(given["font-size"]), given.get("font-weight") == "bold"
        place = (float(given["x"]), float(given["y"]))
        measured = (portable_ruler().width(words, size, bold), _ALIGNMENTS[given["text-anchor"]])
        text = Text(*place, words, size, bold, given.get("fill", "black"), *measured)
        strike = ""
        if given.get("text-decoration") == "line-through":
            start = f"{text.x - text.width * text.align:.2f} {text.baseline - 0.3 * size:.2f}"
            strike = (
                f'<path d="M{start}h{text.width:.2f}" stroke="{text.colour}" stroke-width=".6"/>'
            )
        return f'<g font-family="{given["font-family"]}">{lettering.text(text)}{strike}</g>'

    svg = re.sub(r"<text ([^>]*)>([^<]*)</text>", rewrite, svg)
    return svg.replace("</svg>", f"{lettering.definitions()}</svg>")
