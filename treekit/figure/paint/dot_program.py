"""Run Graphviz's `dot`, with the packaged font within its reach."""

import os
import re
import subprocess
import tempfile
from html import escape, unescape
from pathlib import Path

import graphviz

from treekit.errors import TreekitError
from treekit.figure.fonts import CJK, cjk_font_path, portable_ruler
from treekit.figure.limits import check_size
from treekit.figure.paint.dot import Graph
from treekit.figure.paint.raster import choose_dpi
from treekit.figure.paint.svg import Lettering
from treekit.figure.scene import Text

#: Beyond this, Cairo cannot hold a picture and dot shrinks it.
_MAX_SIDE = 32_000
_ALIGNMENTS = {"start": 0, "middle": 0.5, "end": 1}


def render(graph: Graph, kind: str, script: str, dpi: float | None) -> bytes:
    """Return a graph as "svg", "png" or "pdf"."""
    check_size(len(graph.body) // 2, "Graphviz's dot")  # Each node has its edge.
    source = graph.source
    if kind == "pdf":
        return _run(source, "-Tpdf")
    svg = _run(source, "-Tsvg").decode()
    if kind == "svg":
        return _with_outlines(svg, script).encode()
    size = re.search(r'<svg width="(\d+)pt" height="(\d+)pt"', svg)
    assert size
    return _run(
        source, "-Tpng", f"-Gdpi={choose_dpi(float(size[1]), float(size[2]), dpi, _MAX_SIDE)}"
    )


def _run(source: str, *arguments: str) -> bytes:
    # `Digraph.pipe` cannot set the environment, through which dot learns of the font.
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | (_font_settings(Path(folder)) if CJK.search(source) else {})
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


def _font_settings(folder: Path) -> dict[str, str]:
    """Write a fontconfig file that adds the packaged font to the machine's own."""
    usual = os.environ.get("FONTCONFIG_FILE", "fonts.conf")
    settings = folder / "treekit-fonts.conf"
    settings.write_text(
        f'<fontconfig><include ignore_missing="yes">{escape(usual)}</include>'
        f"<dir>{escape(str(Path(cjk_font_path()).parent))}</dir>"
        f"<cachedir>{escape(str(folder))}</cachedir></fontconfig>",
        "utf-8",
    )
    return {"FONTCONFIG_FILE": str(settings)}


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
