import csv
import io
import math
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treekit as tk
from tests.decisions import PRODUCT
from tests.trees import AWKWARD_LABELS, FISH, WEATHER, chain, dicts, edge_rows, imported, samples

ATTACK = '</script><img src=x onerror="window.hit=1"><!-- $& {} \u2028'
# Fills the form as a person would, and reads its answer.
TRY_CASES = """cases => cases.map(texts => {
  for (const label of document.querySelectorAll(".tk-fields label")) {
    const text = texts[label.firstChild.data], control = label.lastChild;
    const option = [...control.options ?? []].find(o => o.text === text) ?? control.lastChild;
    control.value = option ? option.value : text;
  }
  const typing = new Event("input", {bubbles: true});
  document.querySelector(".tk-fields label").lastChild.dispatchEvent(typing);
  return document.querySelector("output").dataset.answer ?? null;
})"""


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page with the network off. It must make no request and raise no error."""
    faults, pages = [], []

    def open_page(html, **options):
        path = tmp_path / "tree.html"
        path.write_text(html, "utf-8")
        if options or not pages:
            pages.append(browser.new_page(offline=True, **options))
            pages[-1].on("pageerror", faults.append)
            own = (path.as_uri(), "data:", "blob:")
            pages[-1].on(
                "request", lambda sent: sent.url.startswith(own) or faults.append(sent.url)
            )
        pages[-1].goto(path.as_uri())
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def large():
    x, y = make_classification(6000, 12, n_informative=8, n_classes=5, flip_y=0.3, random_state=0)
    model = DecisionTreeClassifier(max_leaf_nodes=500, random_state=0).fit(x, y)
    return tk.load(model, feature_names=[f"a measurement's name, {at}" for at in range(12)]), x


def classified(tree, sample):
    try:
        answer = tk.classify(tree, sample)
    except tk.TreekitError:
        return None
    return ", ".join(map(str, answer if isinstance(answer, tuple) else [answer]))


def typed(value):
    return "" if value is None or value != value else str(value)


@settings(max_examples=15)
@given(source=dicts())
def test_the_form_answers_as_classify_does(visit, source):
    tree, cases = tk.load(source), samples(40)
    texts = [{name: typed(value) for name, value in case.items()} for case in cases]
    page = visit(tk.draw(tree, language="en").to_html())
    assert page.evaluate(TRY_CASES, texts) == [classified(tree, case) for case in cases]


def test_the_form_is_exact_on_float32_thresholds(visit):
    random = np.random.default_rng(0)
    model = DecisionTreeRegressor(max_leaf_nodes=30).fit(
        random.normal(size=(99, 3)), random.normal(size=99)
    )
    texts = [
        {f"x{at}": typed(value) for at, value in enumerate(row)}
        for row in edge_rows(model)[:150].tolist()
    ]
    texts += [
        dict.fromkeys(texts[0], text)
        for text in ("１.５", " 1e-3 ", "1,5", "0x10", "9" * 30, "-inf")
    ]
    page = visit(tk.draw(model).to_html())
    assert page.evaluate(TRY_CASES, texts) == [classified(tk.load(model), case) for case in texts]


def test_folding_keeps_the_node_in_place_and_the_keyboard_does_it_too(visit):
    page = visit(tk.draw(WEATHER).to_html())
    items, humidity = page.get_by_role("treeitem"), page.get_by_role("treeitem", name="晴; 湿度")
    expect(items).to_have_count(8)
    before = humidity.bounding_box()
    humidity.click()
    expect(humidity).to_have_attribute("aria-expanded", "false")
    after = humidity.bounding_box()
    assert math.dist(*((box["x"], box["y"] + box["height"] / 2) for box in (before, after))) < 5
    for key in ("Home", "ArrowRight", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(items).to_have_count(8)
    expect(page.locator(".tk-focus")).to_have_count(1)
    expect(page.locator(".tk-tip")).to_contain_text("天气 = 晴 且 湿度 ≤ 75")
    expect(page.locator("tr[aria-current]")).to_contain_text("湿度 ≤ 75")


def test_a_large_tree_opens_folded_and_is_small(visit, large):
    tree, x = large
    html = tk.draw(tree, data=x).to_html()
    assert len(html.encode()) < 60_000 + 300 * tree.node_count
    assert not any(f"{value:.7f}" in html for value in x[:50, 0])
    page = visit(html)
    assert page.get_by_role("treeitem").count() < 40
    page.get_by_role("button", name="Rows").dblclick()
    first = max(tk.rules(tree), key=lambda rule: rule.rows)
    page.locator("tbody tr").first.click()
    expect(page.get_by_role("treeitem", name=f"Rule {first.number}:")).to_be_in_viewport()


def test_the_table_has_the_same_rules_and_search_filters_it(visit, large):
    tree, _ = large
    page = visit(tk.draw(tree).to_html())
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert [row["If"].strip("'()") for row in rows] == [r.text.strip("()") for r in tk.rules(tree)]
    page.get_by_role("searchbox").fill("CLASS 3")
    count = sum(rule.answer == 3 for rule in tk.rules(tree))
    expect(page.get_by_text(f"1 to 25 of {count}")).to_be_visible()
    expect(page.locator("[aria-selected=true] .tk-match")).to_be_in_viewport()


def test_zoom_pan_depth_and_export(visit):
    page = visit(tk.draw(chain(300), max_depth=np.int64(2)).to_html())
    root = page.get_by_role("treeitem").first
    start = root.bounding_box()
    root.hover()
    page.mouse.wheel(0, 1)
    assert root.bounding_box()["width"] == start["width"]
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_function(
        "document.querySelector('.tk-stage g').getAttribute('transform').includes('scale(1.')"
    )
    page.mouse.down()
    page.mouse.move(500, 200, steps=3)
    page.mouse.up()
    assert root.bounding_box()["x"] > 300
    expect(root).to_have_attribute("aria-expanded", "true")
    page.get_by_role("slider").fill("5")
    page.get_by_role("button", name="Fit").click()
    expect(page.get_by_role("treeitem")).to_have_count(11)
    files = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Save as {kind}").click()
        files[kind] = download.value.path()
    assert "296 more rules" in "".join(ElementTree.parse(files["SVG"]).getroot().itertext())
    with Image.open(files["PNG"]) as picture:
        assert picture.convert("L").getextrema()[0] < 60


def test_labels_stay_text_and_trees_share_a_page(visit):
    nasty = {ATTACK: {ATTACK: ATTACK, "plain": "b"}}
    parts = [tk.draw(tree, title=ATTACK).to_html(fragment=True) for tree in (nasty, FISH, FISH)]
    page = visit("<!DOCTYPE html><meta charset=utf-8>" + "".join(parts))
    page.get_by_role("treeitem").nth(1).click()
    page.get_by_role("tree").nth(1).get_by_role("treeitem").first.click()
    assert [tree.get_by_role("treeitem").count() for tree in page.get_by_role("tree").all()] == [
        3,
        1,
        5,
    ]
    expect(page.locator("tbody").first).to_contain_text(ATTACK[:-2])
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]


def test_it_reads_without_javascript(visit):
    page = visit(tk.draw(FISH).to_html(), java_script_enabled=False)
    assert page.locator("li").all_inner_texts() == [
        "no surfacing: 0 → 1. no",
        "no surfacing: 1",
        "flippers: 0 → 2. no",
        "flippers: 1 → 3. yes",
    ]


def test_a_report_and_a_notebook_frame_come_to_life(visit, iris):
    model, x, y = iris
    html = tk.report(model, data=x, target=y, title=ATTACK).to_html()
    page = visit(html)
    expect(page.get_by_role("tree")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text(ATTACK[:-2])
    expect(visit(html, java_script_enabled=False).get_by_role("img")).to_be_visible()
    framed = visit(tk.draw(FISH, title=ATTACK).interactive()._repr_html_(), color_scheme="dark")
    expect(framed.frame_locator("iframe").get_by_role("treeitem")).to_have_count(5)


def test_mermaid_shows_every_label_as_it_is(visit):
    if not (script := os.environ.get("TREEKIT_MERMAID")):
        pytest.skip("TREEKIT_MERMAID does not name a mermaid.min.js")
    labels = [*AWKWARD_LABELS, "$$x$$", "`*a*`", "a_b_c", "1. x", "- y", "|;#35;", ATTACK[:-2]]
    page = visit("<div id=chart></div>")
    page.add_script_tag(path=script)
    draw = "async text => { chart.innerHTML = (await mermaid.render('m', text)).svg }"
    page.evaluate(draw, tk.dumps({'a"]': dict.fromkeys(labels, "end")}, "mermaid"))
    shown = page.locator("g.edgeLabel").all_text_contents()  # A wrapped line loses its space.
    assert [text.replace(" ", "") for text in shown] == [text.replace(" ", "") for text in labels]
    page.evaluate(draw, tk.dumps(chain(3000), "mermaid"))
    expect(page.locator("#chart")).to_contain_text("more rules")
    page.evaluate(draw, tk.dumps(PRODUCT, "mermaid"))
    expect(page.locator("#chart")).to_contain_text("Rejected")


def test_a_range_is_written_whole(visit):
    low, high = "-1.1813201234", "0.61056612345"
    page = visit(tk.draw({"a": {f"<= {low}": 0, f"({low}, {high}]": 1, f"> {high}": 2}}).to_html())
    expect(page.locator(".tk-stage")).to_contain_text(f"over {low}, up to {high}")


def test_the_tip_joins_separate_stretches_with_or(visit):
    page = visit(tk.draw({"a": {"<= 1 or > 3": "out", "(1, 3]": "in"}}).to_html())
    page.get_by_role("treeitem", name="out").hover()
    expect(page.locator(".tk-tip")).to_contain_text("Exact: a ≤ 1 or > 3")


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_the_form_follows_surrogates_and_codes(visit, seed):
    tree, cases = imported(seed)
    assume(tree.node_count > 1)
    texts = [{name: typed(value) for name, value in case.items()} for case in cases]
    page = visit(tk.draw(tree, language="en").to_html())
    assert page.evaluate(TRY_CASES, texts) == [classified(tree, case) for case in cases]
