import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import treekit as tk
from tests.learn.tables import mixed
from treekit.estimators import C45Classifier, ID3Classifier

pytestmark = pytest.mark.filterwarnings("ignore:.*(continuous|row id)")
ROWS = pd.DataFrame(mixed(0, 300, 0.05))
TARGET = ROWS.pop("class")
each_kind = pytest.mark.parametrize("kind", [ID3Classifier, C45Classifier])


@parametrize_with_checks([ID3Classifier(), C45Classifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@each_kind
def test_cross_validation_and_a_search(kind):
    assert cross_val_score(kind(), ROWS, ROWS["f4"] == "a", cv=3, error_score="raise").min() > 0.9
    search = GridSearchCV(kind(), {"max_depth": [0, 3]}, cv=3, error_score="raise")
    assert tk.depth(search.fit(ROWS, TARGET)) == 3


@each_kind
def test_a_fitted_estimator_is_a_source(kind):
    model = pickle.loads(pickle.dumps(kind(max_depth=3).fit(ROWS, TARGET)))
    assert tk.load(model) == tk.grow(ROWS, TARGET, algorithm=model._treekit_algorithm, max_depth=3)
    assert tk.predict(model, ROWS).tolist() == model.predict(ROWS).tolist()
    assert np.array_equal(tk.predict_proba(model, ROWS), model.predict_proba(ROWS))
    assert tk.classify(model, ROWS.iloc[0]) == model.predict(ROWS[:1])[0]
    assert tk.draw(model).to_svg().startswith("<")
    with pytest.raises(tk.TreekitError, match="not fitted"):
        tk.load(kind())


@each_kind
def test_at_the_end_of_a_pipeline(kind):
    numbers = ROWS.iloc[:, :3]
    for step, rows in (SimpleImputer(strategy="most_frequent"), ROWS), (StandardScaler(), numbers):
        model = make_pipeline(step, kind()).fit(rows, TARGET)
        assert tk.predict(model, rows).tolist() == model.predict(rows).tolist()
        assert tk.to_dict(tk.load(model)).keys().isdisjoint(rows)


def test_a_value_without_a_branch_gets_the_majority_there():
    rows = [["a", 1], ["a", 1], ["a", 2], ["b", 1], ["b", 1], ["b", 2], ["b", 2]]
    model = ID3Classifier().fit(rows, list("ppqrrrr"))
    assert model.predict([["a", 3], ["a", None], ["c", 1]]).tolist() == list("ppr")
    assert model.predict_proba([["a", 3]]).tolist() == [[2 / 3, 1 / 3, 0]]


def test_a_row_id_keeps_its_place():
    rows = pd.DataFrame({"id": [1, 2, 3, 4], "a": list("xxyy")})
    assert tk.classify(ID3Classifier().fit(rows, [0, 0, 1, 1]), [9, "y"]) == 1


def test_an_empty_label_is_refused_rather_than_shifting_the_others():
    with pytest.warns(UserWarning, match="no target"), pytest.raises(ValueError, match="empty"):
        ID3Classifier().fit([[0], [1], [2]], ["", "a", "b"])
