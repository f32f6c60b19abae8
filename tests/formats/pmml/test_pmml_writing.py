import zipfile
from dataclasses import replace
from pathlib import Path

import jpmml_evaluator
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from lxml import etree
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import (
    ANSWERS,
    AWKWARD_LABELS,
    INVESTMENT,
    PETALS,
    WEATHER,
    chain,
    dicts,
    edge_rows,
    estimators,
    samples,
)

FEATURES = ["a", "b", "colour", "size"]


@pytest.fixture(scope="module")
def schema():
    """PMML's XML Schema, as JPMML ships it."""
    jar = next(Path(jpmml_evaluator.__file__).parent.glob("*/pmml-model-[0-9]*.jar"))
    with zipfile.ZipFile(jar) as archive:
        return etree.XMLSchema(etree.fromstring(archive.read("pmml.xsd")))


def _check(tree, rows, jpmml, schema):
    text = tk.dumps(tree, "pmml")
    schema.assertValid(etree.fromstring(text.encode()))
    expected = [tree.classify(row, unknown=None) for row in rows]
    back = tk.loads(text)
    assert [back.classify(row, unknown=None) for row in rows] == expected
    assert jpmml(text, rows) == expected


@given(source=dicts(FEATURES, answers=ANSWERS[0]) | dicts(FEATURES, answers=ANSWERS[2]))
def test_jpmml_answers_as_the_tree_does(jpmml, schema, source):
    tree = tk.load(source)
    rows = [
        {**row, "size": row["size"] if row["size"] in (None, 0, 1, 2, 5) else 9}
        for row in samples()
    ]
    _check(tree, rows, jpmml, schema)


@given(estimator=estimators().filter(lambda estimator: estimator.n_outputs_ == 1))
def test_jpmml_answers_as_scikit_learn_does(jpmml, estimator):
    numbers = edge_rows(estimator)[:200]
    back = tk.loads(text := tk.dumps(estimator, "pmml"))
    results = jpmml(text, pd.DataFrame(numbers).add_prefix("x"), everything=True)
    assert results["prediction"].tolist() == estimator.predict(numbers).tolist()
    assert np.array_equal(tk.apply(back, numbers), estimator.apply(numbers))
    if hasattr(estimator, "classes_"):
        for shares in (results.iloc[:, 1:].to_numpy(float), tk.predict_proba(back, numbers)):
            np.testing.assert_allclose(shares, estimator.predict_proba(numbers), atol=1e-12)


def test_text_stays_text(jpmml, schema):
    labels = [*AWKWARD_LABELS, "a\tb", "two\nlines", "\r.", " padded ", 'a "b" c']
    name = 'a <"name"> & more'
    tree = tk.load(
        {
            name: {(label, f"{at}!"): label for at, label in enumerate(labels)}
            | {"<other>": "?", None: "none"}
        }
    )
    _check(tree, [{name: label} for label in [*labels, "new", "", None]], jpmml, schema)
    _check(tk.load({"prediction": {True: 1, False: 0}}), [{"prediction": True}], jpmml, schema)


def test_a_sample_may_spell_a_branchs_own_words(jpmml, schema):
    rows = [{"colour": value} for value in ("red", "=red", "!=red", "blue", "=blue", None)]
    _check(tk.load({"colour": {"=red": "stop", "!=red": "go"}}), rows, jpmml, schema)
    # Without a route for other values, the file lists the categories alone.
    assert "=red" not in tk.dumps({"colour": {"=red": "stop", "=blue": "go"}}, "pmml")


def test_classes_with_shares_stay_text():
    labels = ["%s", "100%", "{0}", "<&>"]
    tree = tk.load(DecisionTreeClassifier().fit([[0], [0], [1], [2]], labels))
    assert np.array_equal(tk.loads(tk.dumps(tree, "pmml")).shares, tree.shares)


def test_what_the_way_back_keeps(iris):
    assert tk.loads(tk.dumps(WEATHER, "pmml")) == tk.load(WEATHER)
    tree = tk.load(iris[0])
    back = tk.loads(tk.dumps(tree, "pmml"))
    assert (back.feature_names, back.order, back.classes) == (
        tree.feature_names,
        "complete",
        tree.classes,
    )
    for name in ("ids", "rows", "shares", "bounds", "missing"):
        assert np.array_equal(getattr(back, name), getattr(tree, name), equal_nan=name == "bounds")


def test_a_lone_leaf_and_a_deep_chain(jpmml, tmp_path):
    assert jpmml(tk.dumps(2.5, "pmml"), [{"x": 0}]) == [2.5]
    tk.save(chain(20_000), tmp_path / "deep.pmml", class_names={"end": 3})
    back = tk.load(tmp_path / "deep.pmml")
    assert (back.depth, back.classify([1e9, 1e9])) == (20_000, 3)


def test_what_pmml_cannot_hold_is_refused(iris):
    vectorised = make_pipeline(DictVectorizer(sparse=False), DecisionTreeClassifier())
    vectorised.fit([{"a": 0}, {"a": 5}, {"a": 6}], [0, 1, 1])
    refused = {
        "decisions and chances": tk.loads(INVESTMENT),
        "several outputs": {"a": {0: ("x", "y"), 1: ("y", "x")}},
        "takes one tree": RandomForestClassifier(2).fit(*iris[1:]),
        "the classes .* fit no one type": {"a": {0: 1, 1: "1"}},
        "the values of 'a' .* fit no one type": {"a": {1: "x", "one": "y"}},
        "XML cannot hold": {"a": {"\x01": "x"}},
        "absent 'a' from a missing one": vectorised,
        "same as text": replace(tk.load(PETALS), ids=[0, "0", 2, 3, 4]),
    }
    for message, source in refused.items():
        with pytest.raises(tk.TreekitError, match=message):
            tk.dumps(source, "pmml")
