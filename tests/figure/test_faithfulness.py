"""A figure says what the tree does, in the cases that are easy to leave out."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

import treekit as tk
from tests.decisions import PRODUCT
from tests.figure.geometry import check_scene
from tests.figure.test_wording import words
from tests.model.test_surrogates import PATH as SURROGATES
from tests.trees import FISH, dicts, imported, outcome, samples
from treekit.figure.view.charts import chart
from treekit.figure.view.folding import fold
from treekit.figure.view.items import preorder


def said(source, **options):
    return " ".join(words(source, **options))


def marked(source, sample):
    view = tk.draw(source, highlight=sample, language="en").view
    return view, [item for item in preorder(view.root())[0] if item.marked]


@given(st.integers(0, 10**6))
def test_any_sample_with_an_answer_can_be_highlighted(seed):
    tree, cases = imported(seed)
    for case in [case for case in cases if outcome(tree, case)][:6]:
        assert "never" not in [item.branch for item in marked(tree, case)[1]]
        assert "→" in said(tree, highlight=case, language="en")


def test_surrogates_are_mentioned_and_their_values_given():
    assert "surrogate questions (not shown)" in said(SURROGATES)
    assert "surrogate" not in said(FISH)
    sample = {"age": None, "port": "S"}
    assert "age: missing, port: S → rule" in said(SURROGATES, highlight=sample)


@given(dicts())
def test_a_missing_value_is_led_along_its_whole_path(source):
    tree = tk.load(source)
    for case in [case for case in samples(12) if outcome(tree, case)]:
        view, items = marked(tree, case)
        for item in items[1:]:
            value = view.sample[tree.feature[tree.parent[item.node]]]
            if value != value:
                assert item.or_missing or item.branch == "missing"


def test_missing_is_not_mentioned_where_none_can_come():
    inner = {"b": {0: {"a": {"<= 2 or missing": "x", "> 2": "y"}}, 1: "z"}}
    source = {"a": {"<= 1 or missing": "w", "> 1": inner}}
    assert words(source, data={"a": [np.nan], "b": [0]}).count("or missing*") == 1


def test_rows_that_reach_no_rule_are_accounted_for():
    rows = {"no surfacing": [0, 1, 7, 7], "flippers": [0, 1, 1, 1], "y": ["no", "yes", "no", "no"]}
    assert "Counted in no rule, as no line takes them: 2 rows." in said(FISH, data=rows, target="y")


def test_each_output_has_its_own_unit_and_heading():
    rows = pd.DataFrame({"x": [0, 1, 1], "height": [150, 180, 180], "weight": [50, 80, 80]})
    model = DecisionTreeRegressor().fit(rows[["x"]], rows[["height", "weight"]])
    options = {"target": ["height", "weight"], "units": {"height": "cm", "weight": "kg"}}
    assert {"150 cm", "50.0 kg"} <= set(words(model, data=rows, **options))
    assert '"outputs":["height","weight"]' in tk.draw(model, data=rows, **options).to_html()


def test_many_outputs_give_up_their_dots_to_fit_a_page():
    numbers = np.random.default_rng(0).normal(size=(40, 6))
    model = DecisionTreeRegressor(max_depth=2).fit(numbers[:, :1], numbers[:, 1:])
    (scene,) = tk.draw(model, page="a4").scenes()
    check_scene(scene)
    shown = " ".join(text.text for text in scene.texts)
    assert "Output 5" in shown
    assert "Dot:" not in shown


def test_any_except_says_what_it_stands_for_if_others_are_refused():
    assert "[1] a, b, c, d, e or f" in words({"c": {tuple("abcdef"): 0, "z": 1}})
    assert "[1]" not in said({"c": {(*"abcdef", "<other>"): 0, "z": 1}})


def test_a_class_that_outnumbers_the_prediction_is_no_runner_up():
    source = {"a": {at: f"c{at}" for at in range(11)}}
    shown = said(source, data={"a": [0, 0, 0]}, target=["c0", "c1", "c1"])
    assert "most: c1" in shown


def test_a_page_narrower_than_its_margins_is_refused(iris):
    with pytest.raises(tk.TreekitError, match="the page is too small"):
        tk.draw(iris[0], page=(8.5, 11)).to_svg()


def test_a_median_is_not_called_an_average():
    x, y = [[0], [1], [2]], [1, 2, 90]
    model = DecisionTreeRegressor(criterion="absolute_error").fit(x, y)
    assert "median 2.00" in said(model)
    assert "average" not in said(model)
    assert "average 31.0" in said(model, data=x, target=y)


def test_a_chart_marks_every_cut_of_branches_with_several_stretches():
    source = {"a": {"<= 1 or (2, 3]": 0, "(1, 2] or > 3": 1}}
    view = tk.draw(source, data={"a": [0.5, 1.5, 2.5, 3.5]}).view
    assert [text for _, text in chart(view, view.root()).cuts] == ["1", "2", "3"]


def test_a_fold_of_outcomes_keeps_their_probability_and_the_policy():
    plan = {"chance": "Die", "outcomes": {f"face {at}": ("1/50", at) for at in range(50)}}
    shown = words(plan, page=(400, 300))
    chances = [int(found[1]) for text in shown if (found := re.match(r"(\d+)%", text))]
    assert sum(chances) == 200  # Once under the branches, and once in the last column.


def test_one_branch_is_never_pooled():
    view = tk.draw({"c": dict.fromkeys(range(7), "x")}).view
    assert not any(item.folded for item in fold(view.root(), 3, view)[0].children)


def test_mermaid_has_the_values_of_decisions_and_whole_lists():
    text = tk.dumps(PRODUCT, "mermaid")
    assert all(part in text for part in ('["New product<br>65"]', "as before<br>0", "Rejected"))
    assert text.count("-.-") == 4
    assert "a, b, c, d, e or f" in tk.dumps(
        {"c": {tuple("abcdef"): 0, tuple("uvwxyz"): 1}}, "mermaid"
    )


@pytest.mark.parametrize("noun", ["SKUs/", "/SKUs", "SKU/SKUs", "SKUs\n"])
def test_a_noun_heads_its_column_as_it_is_spelled(iris, noun):
    assert "SKUs" in words(iris[0], noun=noun)
    assert '"count":"SKUs"' in tk.draw(iris[0], noun=noun).to_html()


def test_a_notebook_shows_the_first_of_several_pages():
    drawing = tk.draw({"code": dict.fromkeys(range(100), "x")}, page="a4", paginate=True)
    assert "see page 2" in drawing._repr_svg_()
