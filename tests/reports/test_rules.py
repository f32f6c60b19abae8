import csv
import io
import itertools
import json
import math
import operator
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from wcwidth import wcswidth

import treekit as tk
from tests.trees import (
    FISH,
    WEATHER,
    chain,
    dicts,
    edge_rows,
    estimators,
    imported,
    outcome,
    paths_of,
    samples,
)

AGES = {
    "age": {
        "< 18": "child",
        ">= 18 or missing": {
            "town": {
                ("York", "Bath"): {"age": {"<= 65": "works", "> 65 or missing": "retired"}},
                "<other>": "unknown",
                None: "lost",
            }
        },
    }
}


@given(st.one_of(dicts(), dicts(["a", "mixed"], 4)))
def test_each_sample_with_an_answer_matches_one_rule(source):
    tree = tk.load(source)
    rules = list(tk.rules(tree))
    for sample in samples(40):
        matched = [
            (rule.answer, isinstance(rule.answer, bool)) for rule in rules if rule.matches(sample)
        ]
        assert matched == [answer for answer in [outcome(tree, sample)] if answer]
    for rule in rules:
        assert len({part.feature for part in rule.conditions}) == len(rule.conditions)


@given(estimators())
def test_rules_and_explanations_agree_with_scikit_learn(estimator):
    tree, rows = tk.load(estimator), edge_rows(estimator)[:15]
    rules, paths = list(tk.rules(tree)), paths_of(estimator, rows)
    for row, path in zip(rows, paths, strict=True):
        (rule,) = [rule for rule in rules if rule.matches(row)]
        explained = tk.explain(tree, row)
        assert rule.leaf == path[-1]
        assert (explained.answer, explained.rule) == (rule.answer, rule.number)
        assert [step.node for step in explained.steps] == path[:-1]
        assert [step.missing for step in explained.steps] == np.isnan(
            row[estimator.tree_.feature[path[:-1]]]
        ).tolist()
        assert f"(rule {rule.number})" in str(tk.explain(tree, row, language="en"))


def test_conditions_are_merged_and_worded():
    assert [rule.text for rule in tk.rules(AGES)] == [
        "age < 18",
        "18 ≤ age ≤ 65 and (town is York or Bath)",
        "(age > 65 or missing) and (town is York or Bath)",
        "(age ≥ 18 or missing) and (town is not York or Bath)",
        "(age ≥ 18 or missing) and town is missing",
    ]
    assert tk.rules(WEATHER)[0].text == "天气 = 晴 且 湿度 ≤ 75"
    assert tk.rules(5)[0].text == "always"


def test_support_and_confidence(iris):
    _, x, y = iris
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(x, y)
    frame = tk.rules(model, data=x[::5], target=y[::5]).to_pandas()
    assert frame["rule"].tolist() == [1, 2, 3]
    assert frame["rows"].tolist() == [50, 54, 46]
    assert frame["support"].tolist() == pytest.approx([50 / 150, 54 / 150, 46 / 150])
    assert frame["confidence"].tolist() == pytest.approx([1, 49 / 54, 45 / 46])
    assert (
        frame["test_rows"].tolist()
        == np.unique(model.apply(x[::5]), return_counts=True)[1].tolist()
    )
    assert "petal width (cm)" in "".join(frame["may_be_missing"])


def test_indexing_agrees_with_iteration_on_a_deep_chain():
    rules = tk.rules(chain(3000))
    listed = list(rules)
    assert len(rules) == len(listed) == 3001
    assert [rules[0], *rules[1500:1502], rules[-1]] == [listed[0], *listed[1500:1502], listed[-1]]


def test_labels_stay_text_in_csv_and_markdown(tmp_path):
    tree = {"=cmd|x": {"a|b": "=1+1", "<b>": "*是*"}}
    tk.rules(tree).save(tmp_path / "rules.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "rules.csv").read_text("utf-8-sig"))))
    assert [row["prediction"] for row in rows] == ["'=1+1", "*是*"]
    assert rows[0]["conditions"].startswith("'=cmd")
    html = MarkdownIt().enable("table").render(tk.rules(tree).to_markdown())
    assert all(f">{text}</td>" in html for text in ("=cmd|x = a|b", "=cmd|x = &lt;b&gt;", "*是*"))
    with pytest.raises(tk.TreekitError, match="suffix"):
        tk.rules(tree).save(tmp_path / "rules.doc")


def test_the_text_tree_lines_up_wide_characters_and_numbers_rules_alike():
    lines = [line for line in str(tk.load(WEATHER)).splitlines() if ".." in line]
    starts = {wcswidth(line[: line.rindex(" ") + 1]) for line in lines}
    assert len(starts) == 1
    assert [line.split()[-2:] for line in lines] == [
        [str(r.number), r.answer] for r in tk.rules(WEATHER)
    ]
    assert "\x1b" not in tk.dumps({"a\x1b[2J": {"b\n": "c\r"}}, "text")


def test_an_explanation_flags_missing_values_and_their_routes():
    explained = tk.explain(AGES, {"age": None, "town": "York"})
    assert str(explained) == (
        "retired (rule 3), because age is missing, and goes with age > 65; town is York."
    )
    assert [step.missing for step in explained.steps] == [True, False, True]
    assert json.loads(json.dumps(explained.to_dict()))["steps"][0]["value"] is None
    assert str(tk.explain(AGES, {"age": 30, "town": ""})) == (
        "lost (rule 5), because age is 30 (≥ 18); town is missing, which has its own branch."
    )
    with pytest.raises(tk.TreekitError, match="'flippers' is 7, which has no branch"):
        tk.explain(FISH, {"no surfacing": 1, "flippers": 7})


def test_an_explanation_never_shows_a_value_on_the_wrong_side():
    model = DecisionTreeClassifier().fit([[1.0], [2.0]], ["low", "high"])
    assert "1.5 (≤ 1.5)" in str(tk.explain(model, [1.5]))
    assert "(≤ 1.5000000596" in str(tk.explain(model, [1.50000001]))


@given(st.integers(0, 10**6))
def test_surrogates_and_codes_are_explained_and_scored(seed):
    tree, rows = imported(seed)
    rules, rows = list(tk.rules(tree)), [row for row in rows if outcome(tree, row)]
    answers = [tk.classify(tree, row) for row in rows]
    for row, answer in zip(rows, answers, strict=True):
        explained = tk.explain(tree, row, language="en")
        assert explained.answer == answer
        assert [r.number for r in rules if r.matches(row)] == [explained.rule] * bool(
            explained.rule
        )
        assert ("stops there" in str(explained)) == (explained.rule is None)
    if len(rows) > 1:
        assert tk.evaluate(tree, rows, answers).score == 1


def test_one_long_rule_does_not_widen_all_others():
    tree = {"zip": {f"k{at}": "ab"[at % 2] for at in range(2000)} | {"<other>": "z"}}
    assert len(tk.rules(tree).to_markdown()) < 1_000_000


def test_an_explanation_can_be_sent_to_another_process():
    explained = tk.explain({"sky": {"clear": "sail", "rain": "rest"}}, {"sky": "rain"})
    copied = pickle.loads(pickle.dumps(explained))
    assert (copied, str(copied)) == (explained, str(explained))


def test_a_rule_s_text_is_true_of_the_rows_next_to_its_cut():
    assert tk.rules({"x": {f"<= {1 / 3}": "a", f"> {1 / 3}": "b"}})[0].text == f"x ≤ {1 / 3}"
    rows = pd.DataFrame({"lon": [116.300371, 116.300379]})
    model = DecisionTreeClassifier().fit(rows, ["a", "b"])
    assert 116.300371 <= float(tk.rules(model, data=rows)[0].text.split()[-1]) < 116.300379


def test_an_encoder_that_met_only_nan_gives_no_rule_for_none():
    rows = pd.DataFrame({"c": ["b"] * 4 + ["a", "a", np.nan, np.nan, "a", "c"]})
    model = make_pipeline(
        OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier(random_state=0)
    )
    model.fit(rows, list("ppppqqrrqq"))
    assert [rule.text for rule in tk.rules(model)] == ["c is a or c", "c is missing", "c is b"]
    assert "None" not in tk.dumps(model, "text") + tk.dumps(model, "mermaid")


def test_a_figure_says_whose_counts_and_averages_it_has():
    rows = pd.DataFrame({"x": [1, 2, 3, 4]})
    model = DecisionTreeRegressor(max_depth=1).fit(rows, [10, 10, 20, 20])
    recounted = tk.draw(tk.evaluate(model, rows[:3], [100, 100, 400]).tree).to_svg()
    assert "average 15" not in recounted
    assert "averages the training data" in recounted
    assert "any charts the data supplied" in tk.draw(model, data=rows).to_svg()


def test_a_chart_shows_the_category_that_is_asked_about():
    rows = {"town": [*"aabbccddeeff", "Zug"]}
    assert tk.draw({"town": {"Zug": 1, "<other>": 0}}, data=rows).to_svg().count(">Zug<") == 2


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("cut", [2.45, 340.50000000000006, 0.1423499882221222, 1 / 3, -9.53674e-07])
def test_an_explanation_is_true_of_the_numbers_that_it_shows(cut, float32):
    holds = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}
    near = [cut, float(f"{cut:.9g}"), float(f"{cut:.5g}"), float(np.float32(cut))]
    near += [math.nextafter(number, end) for number in near for end in (-math.inf, math.inf)]
    for low, high in (("<=", ">"), ("<", ">=")):
        source = {"x": {f"{low} {cut}": "low", f"{high} {cut}": "high"}}
        tree = replace(tk.load(source, feature_names=["x"]), float32=float32)
        for value, kind in itertools.product(near, (np.float64, np.float32)):
            said = str(tk.explain(tree, np.array([value], kind)))
            number, sign, limit = re.search(r"x is (\S+) \((.) (\S+)\)", said).groups()
            assert holds[sign](float(number), float(limit)), said
