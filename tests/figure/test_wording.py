import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treekit as tk
from tests.trees import FISH, PETALS, WEATHER, edge_rows, estimators
from treekit.figure.view.colours import THEMES, contrast, ink_on
from treekit.figure.view.items import preorder
from treekit.model.intervals import Cut, parse_interval


def words(source, **options):
    return [text.text for text in tk.draw(source, **options).scenes()[0].texts]


def branches(source, **options):
    return [item.branch for item in preorder(tk.draw(source, **options).view.root())[0][1:]]


def _holds(label, value):
    for condition in label.split(", "):
        lower, upper = parse_interval(condition.replace(",", ""))
        if not lower <= Cut(value, False) < upper:
            return False
    return True


@given(estimators())
def test_following_the_labels_gives_the_trees_own_leaf(estimator):
    for rows in (edge_rows(estimator, missing=False)[:size] for size in (5, 200)):
        rows = np.vstack([rows, [0.123] * 4])
        root = tk.draw(estimator, data=rows, symbols=True, language="en").view.root()
        for row, leaf in zip(rows.tolist(), estimator.apply(rows), strict=True):
            item = root
            while item.children:
                value = row[int(item.question[1:])]
                numeric = [
                    child for child in item.children if child.branch not in ("missing", "never")
                ]
                (item,) = [
                    child
                    for child in numeric
                    if child.branch == "any value" or _holds(child.branch, value)
                ]
            assert tk.load(estimator).ids[item.node] == leaf


def test_a_threshold_is_on_the_side_that_its_label_says():
    estimator = DecisionTreeClassifier().fit([[1.9], [3.0]], ["short", "long"])
    assert estimator.predict([[2.45]]) == ["long"]
    assert branches(estimator) == branches(tk.to_dict(estimator)) == ["under 2.45", "2.45 or more"]
    assert branches(PETALS)[:2] == ["up to 2.45", "over 2.45"]


def test_thresholds_get_the_digits_that_they_need():
    source = {"a": {"<= 0.123456": 0, "> 0.123456": 1}}
    assert branches(source)[0] == "up to 0.123456"
    assert branches(source, data={"a": [0.1, 0.2]})[0] == "up to 0.123"
    assert branches(source, data={"a": [0.1234, 0.2]})[0] == "under 0.1235"
    assert branches(source, data={"a": [0.1, 0.2]}, highlight={"a": 0.1234})[0] == "under 0.1235"
    close = {"a": {"<= 0.12341": 0, "(0.12341, 0.12344]": 1, "> 0.12344": 2}}
    assert branches(close, data={"a": [0.1, 0.2]})[1] == "over 0.12341, up to 0.12344"


def test_whole_numbers_are_worded_as_such_only_when_known():
    source = {"n": {"<= 2.5": 0, "(2.5, 4.5]": 1, "> 4.5": 2}}
    assert branches(source, data={"n": np.arange(9)}) == ["up to 2", "3 to 4", "5 or more"]
    assert branches(source)[0] == "up to 2.5"


def test_consecutive_splits_are_joined_and_list_what_is_still_possible():
    assert branches({"a": {"<= 1": 0, "> 1": {"a": {"<= 2": 1, "> 2": 2}}}}) == [
        "up to 1",
        "over 1, up to 2",
        "over 2",
    ]
    inner = {"n": {0: {"c": {("a", "z"): 1, "<other>": 2}}}}
    assert branches({"c": {("a", "b"): inner, "<other>": 3}}) == [
        "a or b",
        "0",
        "a",
        "b",
        "any other",
    ]


def test_long_lists_and_names_go_in_footnotes():
    assert branches({"c": {tuple("abcdef"): 0, "z": 1}})[0] == "any except z"
    shown = " ".join(words({"name " * 30 + "end": {tuple("abcdef"): 0, tuple("uvwxyz"): 1}}))
    assert re.search(r"a, b \+ 4 more \[\d\].*\[\d\] a, b, c, d, e or f", shown)
    assert "name " * 30 + "end" in shown


def test_rows_say_what_a_reader_needs():
    x = np.repeat([0, 1, 2], [1000, 100, 5])[:, None]
    y = ["yes"] * 999 + ["no"] * 53 + ["yes"] * 48 + ["no"] * 5
    shown = words(
        DecisionTreeClassifier().fit(x, y),
        noun="person/people",
        feature_names=["age"],
        units={"age": "yr"},
    )
    assert {">99%", "52%", "close call", "few cases", "1,105 people", "People", "age (yr)"} <= set(
        shown
    )
    assert not {"Outcomes", "Rows"} & set(words(FISH))
    assert "weighted" in " ".join(
        words(DecisionTreeClassifier().fit(x, y, sample_weight=x[:, 0] + 1))
    )


def test_missing_is_mentioned_only_where_there_are_gaps():
    x, y = pd.DataFrame({"age": [1, 2, 3, 4, 9]}), [0, 0, 0, 0, 1]
    estimator, gappy = DecisionTreeClassifier().fit(x, y), x.mask(x == 9)
    assert "or missing*" not in words(estimator)
    assert "Missing age: 1 row." in " ".join(words(estimator, data=gappy))
    assert "missing" in words(DecisionTreeClassifier().fit(gappy, y))


def test_data_is_counted_under_either_set_of_labels():
    rows = {"no surfacing": [1, 1, 1, 0], "flippers": [1, 1, 1, 0], "y": ["yes", "yes", "no", "no"]}
    for target in ("y", rows["y"], ["fish", "fish", "other", "other"]):
        shown = words(FISH, data=rows, target=target, class_names=["other", "fish"])
        assert {"67%", "4 rows", "All figures describe the data supplied."} <= set(shown)


def test_a_highlight_gets_a_sentence(iris):
    estimator, frame, _ = iris
    shown = " ".join(words(estimator, highlight=frame.iloc[0]))
    assert "petal width (cm): 0.2 → rule 1, setosa. That is right for 50 of the 50 rows" in shown


def test_the_language_follows_the_labels():
    assert "不超过 75" in words(WEATHER)
    assert "up to 75" in words(WEATHER, language="en")
    assert "≤ 75" in words(WEATHER, symbols=True)


def test_close_means_get_enough_digits():
    estimator = DecisionTreeRegressor().fit([[0], [1]], [1000.01, 1000.04])
    assert {"1,000.010 m", "1,000.040 m"} <= set(words(estimator, units={"target": "m"}))


@pytest.mark.parametrize("theme", THEMES.values())
def test_contrast(theme):
    assert min(contrast(ink, theme.background) for ink in (theme.text, theme.secondary)) >= 4.5
    assert contrast(theme.edge, theme.background) >= 3
    assert min(contrast(ink_on(colour), colour) for colour in theme.classes) >= 4.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "fancy"}, "style cannot be 'fancy'"),
        ({"page": "a5"}, "page cannot be"),
        ({"page": (1, -1)}, "width, height"),
        ({"max_depth": -1}, "max_depth"),
        ({"units": "kg"}, "units is 'kg'"),
        ({"paginate": True}, "needs a page"),
        ({"target": "y"}, "without data"),
        ({"highlight": {"no surfacing": 5}}, "highlight: 'no surfacing' is 5"),
        ({"data": {"flippers": [0]}}, "data: the rows lack 'no surfacing'"),
        ({"data": {"flippers": [0], "no surfacing": [0]}, "target": "y"}, "no column 'y'"),
        ({"data": {"flippers": [0], "no surfacing": [0]}, "target": ["cat"]}, "target has 'cat'"),
        ({"data": {"flippers": [0], "no surfacing": [0]}, "target": [0, 1]}, "shape"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.draw(FISH, **options)
