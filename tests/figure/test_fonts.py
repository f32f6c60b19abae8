import io
import os
import subprocess
import sys

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import pyplot
from PIL import Image

import treekit as tk
from treekit.figure.fonts import portable_ruler
from treekit.figure.layout.typesetting import Typesetter

#: It is for private use, so no machine has a font for it.
RARE = "\U0010f123"
SOURCE = {"sign": {"a": f"x{RARE * 4}", "b": "y"}}


def _write_font(path, glyph):
    """Write a font in which the rare character is a solid square."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 900), (1000, 900), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord(RARE): "square"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "square"], (1000, 0)))
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    builder.setupOS2(usWeightClass=400, usWidthClass=5, fsType=0)
    builder.setupPost()
    builder.font["post"].mapping = {"square": glyph}  # Symbola's emoji have empty names.
    builder.save(path)


def _has_squares(png):
    dark = np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 70
    return np.lib.stride_tricks.sliding_window_view(dark, (12, 16)).all(axis=(2, 3)).any()


@pytest.mark.parametrize("glyph", ["square", ""])
def test_a_font_that_was_installed_after_matplotlib_is_used(tmp_path, program, glyph):
    (tmp_path / "fonts").mkdir()
    _write_font(tmp_path / "fonts" / "squares.ttf", glyph)
    script = f"""import treekit as tk
for style in ("report", "classic"):
    for kind in ("png", "pdf"):
        tk.draw({SOURCE!a}, style=style).save(f"{{style}}.{{kind}}")
tk.report({{"sign": {{"a": "x"}}}}, title={RARE * 4!a}).save("title.pdf")
"""
    paths = {"XDG_DATA_HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run(
        [sys.executable, "-W", "error", "-c", script],
        cwd=tmp_path,
        env=os.environ | paths,
        check=True,
    )
    pictures = [path.read_bytes() for path in tmp_path.glob("*.png")]
    for path in tmp_path.glob("*.pdf"):
        command = [program("pdftoppm"), "-png", "-r", "200", path]
        done = subprocess.run(command, capture_output=True, check=True)
        assert not done.stderr
        pictures.append(done.stdout)
    assert list(map(_has_squares, pictures)) == [True] * 5


def test_a_character_that_no_font_has_is_refused():
    jobs = [
        lambda: tk.draw(SOURCE).to_bytes("png"),
        lambda: tk.draw(SOURCE, style="classic").to_bytes("pdf"),
        lambda: tk.draw(SOURCE).to_bytes("png", "graphviz"),
        lambda: tk.draw(SOURCE).to_matplotlib(),
        lambda: tk.report(SOURCE).files("report.docx"),
        lambda: tk.report({"sign": {"a": "x"}}, title=f"x{RARE}").files("report.pdf"),
    ]
    for job in jobs:
        with pytest.raises(tk.TreekitError, match=r"font has U\+10F123 .* in 'x.*Install.*SVG"):
            job()
    assert not pyplot.get_fignums()
    assert RARE in tk.draw(SOURCE).to_svg()


def test_what_is_unseen_or_folded_away_needs_no_font():
    tk.draw({"a\u200d\u2060\ufe0f\U000e0067": {"b\u3000c": "x", "d": "y"}}).to_bytes("png")
    tk.draw({"a": {0: {RARE: {0: "x", 1: "y"}}, 1: "y"}}, max_depth=1).to_bytes("png")


def test_a_name_with_a_byte_order_mark_goes_into_a_pdf():
    assert tk.draw({"\ufeff年龄": {"青年": "否", "老年": "是"}}).to_bytes("pdf")


def test_a_line_never_starts_with_a_mark():
    for width in range(20, 60):
        lines = Typesetter(portable_ruler()).wrapped("किताबीं" * 5, 10, width).lines
        assert {line[0] for line, _ in lines} <= set("कतब")
