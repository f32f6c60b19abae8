import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import patches, pyplot
from matplotlib.text import Annotation, Text
from PIL import Image, ImageFilter
from playwright.sync_api import sync_playwright

import treekit as tk
from tests.figure.geometry import inside, overlapping
from tests.trees import AWKWARD_LABELS, FISH, WEATHER, chain

AWKWARD = {"$x$ <b> \\": {label: f"{label}!" for label in AWKWARD_LABELS}}
STYLES = ["report", "classic"]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def no_fonts(tmp_path, monkeypatch):
    """Make fontconfig see only the DejaVu fonts that matplotlib ships, which have no CJK."""
    settings = tmp_path / "bare.conf"
    settings.write_text(
        f"<fontconfig><dir>{matplotlib.get_data_path()}/fonts/ttf</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(settings))


def svg_texts(svg):
    return [
        "".join(text.itertext()).strip()
        for text in ElementTree.fromstring(svg).findall(".//{*}text")
    ]


def grey(png):
    return Image.open(io.BytesIO(png)).convert("L")


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("engine", ["svg", "graphviz"])
def test_labels_stay_text_in_svg(engine, style, program):
    if engine == "graphviz":
        program("dot")
    svg = tk.draw(AWKWARD, style=style).to_bytes("svg", engine)
    assert {*AWKWARD, *AWKWARD_LABELS, *(f"{label}!" for label in AWKWARD_LABELS)} <= set(
        svg_texts(svg)
    )


@pytest.mark.parametrize("style", STYLES)
def test_dot_takes_any_label(style, program):
    program("dot")
    source = {"": {"": " ", "\0\x1b": "\n", "word " * 5000: "x" * 20_000, "a\n\nb": None}}
    assert svg_texts(tk.draw(source, style=style, title="\\").to_bytes("svg", "graphviz"))
    assert svg_texts(tk.draw(source, style=style).to_svg())


def test_svg_is_flat_described_and_the_same_in_every_process():
    svg = tk.draw(WEATHER, title="打球吗").to_svg()
    root = ElementTree.fromstring(svg)
    assert (root.findtext("{*}title"), "5" in root.findtext("{*}desc")) == ("打球吗", True)
    assert not any(word in svg for word in ("style", "class=", "foreignObject"))
    script = (
        f"import sys, treekit; sys.stdout.buffer.write(treekit.draw({WEATHER!a}, "
        f"title={'打球吗'!a}).to_bytes('svg'))"
    )
    assert (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"}
        )
        == svg.encode()
    )


def test_svg_and_png_look_the_same(iris, program):
    for drawing in (tk.draw(iris[0], data=iris[1], target=iris[2]), tk.draw(WEATHER, theme="dark")):
        ours = grey(drawing.to_bytes("png", dpi=150))
        size = ["-w", str(ours.width), "-h", str(ours.height)]
        theirs = grey(
            subprocess.check_output([program("rsvg-convert"), *size], input=drawing.to_bytes("svg"))
        )
        blurred = [
            np.asarray(image.filter(ImageFilter.GaussianBlur(4)), float) for image in (ours, theirs)
        ]
        assert np.abs(blurred[0] - blurred[1]).max() < 45


@pytest.mark.parametrize("engine", ["svg", "matplotlib", "graphviz", "graphviz svg"])
@pytest.mark.parametrize("characters", ["一龘", "へぬ", "으쀍"])
def test_cjk_shows_without_an_installed_font(engine, characters, program, no_fonts):
    def ink(character):
        drawing = tk.draw(tk.loads(repr(character * 3)), style="classic")
        if engine.startswith("graphviz"):
            program("dot")
        if engine.endswith("svg"):
            png = subprocess.check_output(
                [program("rsvg-convert"), "-z", "3"],
                input=drawing.to_bytes("svg", engine.split()[0]),
            )
        else:
            png = drawing.to_bytes("png", engine)
        return np.sum(np.asarray(grey(png)) < 100)

    # Boxes for missing characters would have about the same ink as each other.
    light, heavy = map(ink, characters)
    assert heavy > 1.15 * light


def test_real_text_boxes_in_chromium(iris, program):
    estimator, frame, labels = iris
    drawings = [
        tk.draw(estimator, highlight=frame.iloc[70], title="Wide WWW title"),
        tk.draw(estimator, data=frame, target=labels, direction="top-down"),
        tk.draw(estimator, page=(330, 400), language="zh"),
        *(tk.draw(source, style=style) for source in (AWKWARD, WEATHER) for style in STYLES),
    ]
    script = "els => els.map(e => e.getBBox()).map(b => [b.x, b.y, b.x + b.width, b.y + b.height])"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page(
            offline=True, device_scale_factor=4
        )
        for drawing in drawings:
            page.set_content(drawing.to_svg())
            texts, frames = (
                page.eval_on_selector_all(part, script)
                for part in ("text", "rect[rx='4'], rect[rx='8'], path[fill='#CCCCCC']")
            )
            whole = page.eval_on_selector_all("rect", script)[0]
            assert not overlapping(texts, slack=0.5)
            assert all(inside(text, whole) for text in texts)
            assert all(
                inside(texts[text], frames[box], 0.5)
                for text, box in overlapping(texts, frames, 0.5)
            )
            assert page.locator("b").count() == 0


@pytest.mark.parametrize("style", STYLES)
def test_pdf_text_is_selectable_with_fonts_embedded(tmp_path, program, style):
    path = tmp_path / "tree.pdf"
    tk.draw(WEATHER, style=style, title="Play $5$?").save(path)
    text = subprocess.check_output(
        [program("pdftotext"), path, "-"], stderr=subprocess.STDOUT
    ).decode()
    assert all(word in text for word in ("Play $5$?", "湿度", "去打球"))
    fonts = subprocess.check_output([program("pdffonts"), path], text=True).splitlines()[2:]
    assert {line.split()[-5] for line in fonts} == {"yes"}


def test_a_pdf_continues_on_further_pages(tmp_path, program):
    drawing = tk.draw({"code": dict.fromkeys(range(100), "x")}, page="a4", paginate=True)
    drawing.save(tmp_path / "tree.pdf")
    assert "Page 3 of 3" in subprocess.check_output(
        [program("pdftotext"), tmp_path / "tree.pdf", "-"], text=True
    )
    for suffix in ("png", "dot", "mmd"):
        with pytest.raises(tk.TreekitError, match="several pages"):
            drawing.save(tmp_path / f"tree.{suffix}")


def test_classic_is_made_of_annotations():
    axes = tk.draw(FISH, style="classic").to_matplotlib()
    boxes = [text for text in axes.texts if isinstance(text, Annotation)]
    shapes = [type(box.get_bbox_patch().get_boxstyle()) for box in boxes]
    assert [box.get_text() for box in boxes] == ["no surfacing", "no", "flippers", "no", "yes"]
    assert (shapes.count(patches.BoxStyle.Sawtooth), shapes.count(patches.BoxStyle.Round4)) == (
        2,
        3,
    )
    assert {box.get_bbox_patch().get_facecolor() for box in boxes} == {(0.8, 0.8, 0.8, 1)}
    assert sum(box.arrow_patch is not None for box in boxes) == 4
    assert pyplot.get_fignums() == [axes.figure.number]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("size", [None, (6.4, 4.8), (14, 5)])
def test_nothing_overlaps_in_an_axes(iris, style, size):
    for source in (iris[0], AWKWARD, WEATHER):
        axes = tk.draw(source, style=style).to_matplotlib(size and pyplot.subplots()[1])
        if size:
            axes.figure.set_size_inches(size)
        axes.figure.set_dpi(150)
        axes.figure.canvas.draw()
        boxes = [
            (
                text.get_bbox_patch().get_window_extent()
                if text.get_bbox_patch()
                else Text.get_window_extent(text)
            ).extents
            for text in axes.texts
        ]
        assert not overlapping(boxes, slack=1)
        assert all(inside(box, axes.bbox.extents, 1) for box in boxes)


def test_saving_leaves_matplotlib_alone(tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "font.size": 30}):
        before = dict(matplotlib.rcParams)
        for style in STYLES:
            for suffix in ("png", "pdf", "svg"):
                tk.draw(AWKWARD, style=style).save(tmp_path / f"tree.{suffix}", "matplotlib")
        assert (dict(matplotlib.rcParams), pyplot.get_fignums()) == (before, [])


def test_a_raster_too_large_is_refused(tmp_path):
    with pytest.raises(tk.TreekitError, match=r"too large.*SVG or PDF.*page=.*max_depth="):
        tk.save(chain(2000), tmp_path / "tree.png")
    assert not list(tmp_path.iterdir())


def test_without_dot_the_source_works_and_rendering_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert tk.dumps(FISH, "dot").count("->") == 4
    with pytest.raises(tk.TreekitError, match="apt install graphviz"):
        tk.draw(FISH).to_bytes("png", "graphviz")


@pytest.mark.parametrize(
    ("page", "room", "style"), [("a4", (482, 700), "report"), ("slide", (888, 440), "classic")]
)
def test_graphviz_keeps_to_the_page(iris, program, page, room, style):
    program("dot")
    svg = tk.draw(iris[0], page=page, style=style).to_bytes("svg", "graphviz")
    width, height = (
        float(ElementTree.fromstring(svg).get(side)[:-2]) for side in ("width", "height")
    )
    assert room[0] / 2 < width <= room[0] + 1
    assert height <= room[1] + 1


def test_dot_is_what_the_digraph_has():
    drawing = tk.draw(AWKWARD, theme="dark")
    assert drawing.to_dot() == drawing.to_graphviz().source


def test_a_notebook_shows_a_large_tree_folded():
    assert "folded" not in tk.draw(FISH)._repr_svg_()
    assert "folded" in tk.draw(chain(200))._repr_svg_()
