import random
import re
from functools import partial

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

import treekit as tk
from tests.formats.test_damage import damaged

WEKA = """=== Classifier model (full training set) ===

J48 pruned tree
------------------

sky = clear
|   wind speed <= 12.5: sail (8.0/1.0)
|   wind speed > 12.5: stay in (3.5)
sky = '(-inf-3]': stay in (0.0)
sky = cloudy: sail (4.0)

Number of Leaves  : \t4
"""
RPART = """## n= 30
## node), split, n, loss, yval, (yprob)
##       * denotes terminal node
##  1) root 30 12 stay in (0.4000000 0.6000000)
##    2) wind speed< 12 14  3 sail (0.7857143 0.2142857)
##      4) sky=clear,cloudy 11  0 sail (1.0000000 0.0000000) *
##      5) sky=<1 okta 3  0 stay in (0.0000000 1.0000000) *
##    3) wind speed>=12 16  1 stay in (0.0625000 0.9375000) *
"""
RPART_NUMBERS = "1) root 9 40.5 3.5\n  2) w>=1.5e+03 4 2 1 *\n  3) w< 1.5e+03 5 3.25 6 *"
SPARK = """DecisionTreeClassificationModel: depth=2, numNodes=5, numClasses=2, numFeatures=3
  If (feature 2 in {0.0,3.0})
   Predict: 0.0
  Else (feature 2 not in {0.0,3.0})
   If (feature 0 <= 1.5E-4)
    Predict: 1.0
   Else (feature 0 > 1.5E-4)
    Predict: 0.0
"""


@pytest.mark.parametrize(
    ("text", "rows", "answers"),
    [
        (
            WEKA,
            {"sky": ["clear", "clear", "cloudy"], "wind speed": [12.5, 13, 0]},
            ["sail", "stay in", "sail"],
        ),
        (
            RPART,
            {"sky": ["cloudy", "<1 okta", "clear"], "wind speed": [11, 0, 12]},
            ["sail", "stay in", "stay in"],
        ),
        (RPART_NUMBERS, {"w": [1500, 1499]}, [1.0, 6.0]),
        (SPARK, [[0, 0, 3], [1.5e-4, 0, 1], [1, 0, 7]], [0.0, 1.0, 0.0]),
    ],
    ids=["weka", "rpart", "rpart numbers", "spark"],
)
def test_printed_trees(text, rows, answers):
    tree = tk.loads(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert tree.predict(rows).tolist() == answers
    assert tree.rounded
    assert tree == tk.loads(f"```text\n{text}\n```".replace("\n", "\r"))
    assert tree == tk.loads(tk.dumps(tree)) == tk.load(tk.to_networkx(tree))
    with pytest.raises(tk.TreekitError, match=r"cut short|whole|two answers"):
        tk.loads(re.sub(r".*(> 12.5|5\) sky|3\) w<|0 > 1.5).*", "", text))


def test_counts_are_kept():
    root = tk.loads(RPART).root
    assert (root.rows, root.shares, root.children[1].id) == (30, (0.4, 0.6), 3)
    assert tk.loads(WEKA).root.children[2].weight == 4


ROWS = np.random.default_rng(0).integers(0, 9, (120, 3)).astype(float)
LABELS = np.array(["low", "mid point", "高"])[(ROWS.sum(axis=1) // 9).astype(int)]
NAMES = ["a=1", 'size "xl"', "重量"]


@pytest.mark.parametrize(
    ("export", "options"),
    [
        (export_text, {}),
        (export_text, {"show_weights": True, "spacing": 1, "feature_names": NAMES}),
        (export_graphviz, {}),
        (
            export_graphviz,
            {"filled": True, "node_ids": True, "class_names": True, "special_characters": True},
        ),
        (
            export_graphviz,
            {
                "proportion": True,
                "impurity": False,
                "leaves_parallel": True,
                "feature_names": NAMES,
            },
        ),
    ],
)
@pytest.mark.parametrize(
    "target", [LABELS, ROWS[:, 0] // 2, ROWS[:, :2]], ids=["classes", "number", "numbers"]
)
def test_scikit_learns_own_exports(export, options, target):
    kind = DecisionTreeClassifier if target is LABELS else DecisionTreeRegressor
    estimator = kind(max_depth=4, random_state=0).fit(ROWS, target)
    tree, expected = tk.loads(export(estimator, **options)), estimator.predict(ROWS)
    answers = tk.predict(tree, ROWS, feature_names=NAMES)
    assert (tree.leaf_count, tree.task) == (estimator.get_n_leaves(), tk.load(estimator).task)
    if target is not LABELS:
        np.testing.assert_allclose(answers, expected, atol=0.006)
    else:
        assert (
            answers if export is export_text else estimator.classes_[answers.astype(int)]
        ).tolist() == expected.tolist()


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("classes", [("<=50K", ">50K"), ("≤30岁", "其他")])
def test_classes_that_look_like_conditions_in_dot(classes, special):
    labels = np.where(ROWS.sum(axis=1) < 12, *classes)
    estimator = DecisionTreeClassifier(random_state=0).fit(ROWS, labels)
    text = export_graphviz(estimator, class_names=estimator.classes_, special_characters=special)
    assert tk.loads(text).predict(ROWS).tolist() == labels.tolist()


def test_named_classes_and_missing_values_in_dot():
    rows = np.array([[0], [1], [np.nan], [np.nan]])
    estimator = DecisionTreeClassifier().fit(rows, ["there", "there", "gone", "gone"])
    tree = tk.loads(export_graphviz(estimator, class_names=estimator.classes_))
    assert (tree.classes, tree.predict(rows).tolist()) == (
        ("gone", "there"),
        estimator.predict(rows).tolist(),
    )


@pytest.mark.parametrize("export", [export_text, export_graphviz])
def test_an_export_cut_off_by_max_depth_is_refused(export, iris):
    with pytest.raises(tk.TreekitError, match="cut off by max_depth"):
        tk.loads(export(iris[0], max_depth=1))


@pytest.mark.parametrize("export", [export_text, export_graphviz])
def test_an_export_in_quotes_is_not_taken_for_a_leaf(export, iris):
    with pytest.raises(tk.TreekitError, match="one quoted string"):
        tk.loads(repr(export(iris[0])))


def test_damaged_printouts(iris):
    chance, small = random.Random(0), DecisionTreeClassifier(max_depth=2).fit(*iris[1:])
    texts = [
        WEKA,
        RPART,
        RPART_NUMBERS,
        SPARK,
        export_text(small, show_weights=True),
        export_graphviz(small, class_names=True),
    ]
    assert sum(damaged(texts, chance)) > 0


@pytest.mark.parametrize("export", [export_text, export_graphviz])
def test_names_that_look_like_positions_or_signs(export):
    values = np.random.default_rng(0).integers(0, 9, (200, 3))
    model = DecisionTreeClassifier(random_state=0).fit(values, values.sum(axis=1) > 12)
    printed = partial(export, model, max_depth=99, class_names=["False", "True"])
    names = ["feature_1", "town_<NA>", 'a "b"']
    rows = dict(zip(names, values.T, strict=True))
    assert np.array_equal(
        tk.loads(printed(feature_names=names)).predict(rows), model.predict(values)
    )

    text = printed(feature_names=["feature_1", "feature_2", "feature_3"])
    rows = {**{f"feature_{at + 1}": values[:, at] for at in range(3)}, "id": values[:, 0]}
    with pytest.raises(tk.TreekitError, match="could be the column of that name"):
        tk.loads(text).predict(rows)
    named = tk.loads(text, feature_names=[f"feature_{at}" for at in range(4)])
    assert np.array_equal(named.predict(rows), model.predict(values))


def test_rpart_levels_and_classes_with_numbers_and_commas():
    tree = tk.loads(
        "1) root 100 45 1 to 5 (0.55 0.45)\n"
        "  2) plan=(0,18],Tier 1 60 10 1 to 5 (0.8333 0.1667) *\n"
        "  3) plan=Tier 2 40 5 Stage 6 (0.125 0.875) *\n"
    )
    assert tk.to_dict(tree) == {"plan": {("(0,18]", "Tier 1"): "1 to 5", "Tier 2": "Stage 6"}}


def test_spark_knows_classes_that_win_no_leaf():
    assert tk.loads(SPARK.replace("numClasses=2", "numClasses=3")).classes == (0, 1, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n".join(SPARK.splitlines()[:3]), "lacks its Else"),
        ("REPTree\n=======\n\nsky = clear : sail (3/0) [2/0]\n", "only J48"),
        (WEKA.replace("cloudy: sail", "cloudy: plan: sail"), "colons"),
    ],
)
def test_a_doubtful_printout_is_refused_for_its_cause(text, cause):
    with pytest.raises(tk.TreekitError, match=cause):
        tk.loads(text)
