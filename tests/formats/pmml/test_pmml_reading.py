import os
import random
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import treekit as tk
from tests.formats.pmml.documents import (
    Generated,
    X,
    among,
    apply,
    compound,
    derived,
    document,
    field,
    local,
    node,
    rows_for,
    simple,
    stump,
    values,
)
from tests.formats.test_damage import damaged
from treekit.formats.pmml.halves import Halves

EXAMPLES = int(os.environ.get("TREEKIT_EXAMPLES", "40"))
LOW, HIGH = simple("x", "lessOrEqual", 1), simple("x", "greaterThan", 1)
LAST = 'noTrueChildStrategy="returnLastPrediction"'
CLASSES = field("t", "string", "categorical", values("abc"))


def answers(tree, rows):
    return [tree.classify(row, unknown=None) for row in rows]


def spread(**counts):
    return "".join(f'<ScoreDistribution value="{k}" recordCount="{n}"/>' for k, n in counts.items())


def test_real_files_give_their_recorded_answers(corpus, subtests):
    for name, entry in corpus.items():
        if entry["dialect"] == "pmml":
            with subtests.test(name):
                tree = tk.load(entry["path"])
                rows, expected = ([sample[key] for sample in entry["samples"]] for key in "xy")
                for same in (tree, tk.loads(tk.dumps(tree)), tk.loads(tk.dumps(tree, "pmml"))):
                    assert answers(same, rows) == expected
                assert tk.predict(tree, pd.DataFrame(rows)).tolist() == expected
                assert tree.has("answer")[tree.kind == 0].sum() == entry["leaves"]
                assert tk.draw(tree).to_svg()


def test_any_model_answers_as_in_jpmml(jpmml):
    compared = 0
    for seed in range(EXAMPLES):
        chance = random.Random(seed)
        text = Generated(chance).text
        tree = tk.loads(text)
        rows = rows_for(tree, chance)
        ours = answers(tree, rows)
        # JPMML refuses a row for an invalid value even if no split on its path asks about it.
        pairs = [pair for pair in zip(ours, jpmml(text, rows), strict=True) if pair[1] != "error"]
        assert all(mine == theirs for mine, theirs in pairs), seed
        assert jpmml(tk.dumps(tree, "pmml"), rows) == ours, seed
        compared += len(pairs)
    assert compared > 40 * EXAMPLES


def test_the_shortcut_for_plain_comparisons_changes_nothing(monkeypatch):
    texts = [Generated(random.Random(seed)).text for seed in range(2 * EXAMPLES)]
    lists = [(simple("x", "lessThan", 1), simple("y", "greaterThan", 2))]
    lists += [(simple("x", "greaterOrEqual", 1), simple("y", "lessOrEqual", 2))]
    for final in ("", ""), ("<True/>", "<False/>"), ("<False/>", "<True/>"):
        pair = [
            node(compound("surrogate", *lists[at], final[at]), id=at, score=at) for at in (0, 1)
        ]
        root = node("<True/>", *pair, score=9, defaultChild=1)
        models = ("", LAST, 'missingValueStrategy="defaultChild"')
        texts += [document(root, model=model) for model in models]
    trees = list(map(tk.loads, texts))
    monkeypatch.setattr(Halves, "fork", lambda *_: None)
    assert list(map(tk.loads, texts)) == trees


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("", None),
        (LAST, 9),
        ('missingValueStrategy="lastPrediction"', 9),
        (f'missingValueStrategy="nullPrediction" {LAST}', None),
        ('missingValueStrategy="defaultChild"', 2),
        ('missingValueStrategy="weightedConfidence"', None),
    ],
)
def test_missing_values_follow_the_strategy_and_add_no_leaf(model, expected):
    root = node(
        "<True/>",
        node(LOW, id=2, score=1),
        node(HIGH, id=3, score=2),
        id=1,
        score=9,
        defaultChild=3,
    )
    tree = tk.loads(document(root, model=model))
    assert answers(tree, [{"x": 1}, {"x": 1.5}, {"x": None}]) == [1, 2, expected]
    assert tree.leaf_count == 2
    if expected:
        assert tk.apply(tree, {"x": [0, None]}).tolist() == [2, {9: 1, 2: 3}[expected]]


def test_a_flattened_tree_gets_its_last_leaves_back():
    below = node(LOW, node(simple("y", "lessThan", 0), id="c", score=3), id="b", score=2)
    root = node(
        "<True/>", below, node(simple("y", "greaterThan", 5), id="d", score=4), id="a", score=1
    )
    tree = tk.loads(document(root, model=f'missingValueStrategy="nullPrediction" {LAST}'))
    assert tk.to_dict(tree) == {
        "x": {"<= 1": {"y": {"< 0": 3, ">= 0": 2}}, "> 1": {"y": {"> 5": 4, "<= 5": 1}}}
    }
    assert tk.apply(tree, {"x": [0, 0, 2, 2], "y": [-1, 0, 6, 5]}).tolist() == list("cbda")
    assert tree.root.answer is None


def test_float_fields_compare_in_float32():
    fields = {"x": field("x", "float", "continuous")}
    cast = local(derived("wide", "double", '<FieldRef field="x"/>'))
    own, widened = (
        tk.loads(document(stump(simple(name, "lessOrEqual", 2.45)), fields, before=cast))
        for name in ("x", "wide")
    )
    assert own.float32
    assert [tree.classify({"x": 2.45}) for tree in (own, widened)] == [1, 2]


def _if(*condition):
    return apply("if", apply(*condition), 0.0, 5.0)


FLOAT, WORDS = {"x": field("x", "float", "continuous")}, {"x": field("x", "string", "categorical")}
TENTHS, GAP = [0.09, 0.1, float(np.float32(0.1)), 0.11], '<Constant missing="true"/>'
IS_HIGH = apply("greaterThan", "x", 1.0)
#: An expression, its input's declaration, and values.
FINE_POINTS = {
    "float is equal": (_if("equal", "x", 0.1), FLOAT, TENTHS),
    "float is at most": (_if("lessOrEqual", "x", 0.1), FLOAT, TENTHS),
    "double is at least": (_if("greaterOrEqual", 0.1, "x"), FLOAT, TENTHS),
    "logarithm of 0": (apply("ln", "x"), None, [0, 1, 9]),
    "exp": (apply("exp", "x"), None, [-800, -0.1, 0, 800]),
    "threshold": (apply("threshold", "x", 0.1), None, TENTHS),
    "float's threshold": (apply("threshold", "x", 0.1), FLOAT, TENTHS),
    "gap not taken": (apply("if", IS_HIGH, 5.0, GAP, mapMissingTo=0), None, [0, 2]),
    "no else": (apply("if", IS_HIGH, GAP, mapMissingTo=0, defaultValue=5), None, [0, 2]),
    "empty number": (apply("if", IS_HIGH, '<Constant dataType="double"/>', 0.0), None, [0, 2]),
    "NaN as text": (
        _if("equal", "x", '<Constant dataType="string">NaN</Constant>'),
        WORDS,
        ["NaN", "a"],
    ),
    "number as text": (_if("isIn", "x", "<Constant>1.50</Constant>"), WORDS, ["1.5", "a"]),
}


@pytest.mark.parametrize("name", FINE_POINTS)
def test_fine_points_of_expressions(jpmml, name):
    expression, fields, given = FINE_POINTS[name]
    text = document(
        stump(simple("u", "lessThan", 1)), fields, before=local(derived("u", "double", expression))
    )
    rows = [{"x": value} for value in given]
    assert answers(tk.loads(text), rows) == jpmml(text, rows)
    assert set(jpmml(text, rows)) == {1, 2}


def test_a_float_field_rounds_the_numbers_in_the_file(jpmml):
    step = float(np.spacing(np.float32(1)))
    rows = [{"x": x} for x in (*TENTHS, *(1 + at * step for at in range(5)))]
    halfway = (1 + step / 2, 1 + 1.5 * step, "1.000000059604644775390625")
    tests = [simple("x", "lessOrEqual", number) for number in halfway]
    texts = [document(stump(own), FLOAT) for own in (*tests, compound("or", *tests[::2]))]
    limits = 'outliers="asMissingValues" lowValue="0" highValue="0.1"'
    for text in (*texts, document(stump(LOW), FLOAT, mining={"x": limits})):
        assert answers(tk.loads(text), rows) == jpmml(text, rows)


def test_a_no_break_space_does_not_part_an_array(jpmml):
    text = document(stump(among("x", ["New\xa0York", "Paris"])), WORDS)
    rows = [{"x": "New\xa0York"}, {"x": "York"}]
    assert answers(tk.loads(text), rows) == jpmml(text, rows) == [1, 2]


@pytest.mark.parametrize("attribute", ["mapMissingTo", "defaultValue"])
def test_nested_replacements_take_linear_time(attribute):
    expression = "x"
    for _ in range(40):
        expression = apply("+", expression, 1.0, **{attribute: -99})
    rows = [{"x": x} for x in (-39.5, -39, None)]
    assert answers(tk.loads(_using(expression)), rows) == [1, 2, 1]


def test_infinity_may_be_declared_missing():
    fields = {"x": field("x", "double", "continuous", values(["INF", "-INF"], "missing"))}
    tree = tk.loads(document(stump(LOW), fields, mining={"x": 'missingValueReplacement="0"'}))
    assert answers(tree, [{"x": x} for x in (np.inf, 1e308, -np.inf, None)]) == [1, 2, 1, 1]


def test_whole_numbers_leave_no_gap_between_branches():
    root = node("<True/>", node(LOW, score=1), node(simple("x", "greaterOrEqual", 2), score=2))
    assert tk.loads(document(root, {"x": field("x", "integer", "continuous")})).leaf_count == 2


def test_classes_counts_and_shares(jpmml):
    scored = node(LOW, spread(a=1, b=3), score="c", recordCount=4)
    tied = node(HIGH, spread(b=3, a=3), recordCount=6)
    text = document(node("<True/>", spread(a=4, b=6), scored, tied, recordCount=0), target=CLASSES)
    tree, rows = tk.loads(text), [{"x": 0}, {"x": 2}]
    assert (tree.classes, tree.rows.tolist()) == (("a", "b", "c"), [10, 4, 6])
    assert answers(tree, rows) == ["c", "b"]
    assert jpmml(text, rows[:1]) == ["c"]
    assert tk.predict_proba(tree, rows).tolist() == [[0.25, 0.75, 0], [0.5, 0.5, 0]]


def test_shares_written_as_counts_are_not_taken_for_rows():
    leaves = (node(side, spread(a=0.25, b=0.75), score="b", recordCount=1) for side in (LOW, HIGH))
    tree = tk.loads(document(node("<True/>", *leaves), target=CLASSES))
    assert not (tree.has("rows") | tree.has("weight")).any()


@pytest.mark.parametrize(
    ("target", "model"),
    [
        ('rescaleFactor="0.3" rescaleConstant="-7" max="1.5"', ""),
        ('rescaleFactor="-2.5" castInteger="round"', ""),
        ('rescaleFactor="0.1" rescaleConstant="0.7"', 'x-mathContext="float"'),
    ],
)
def test_targets_rescale_the_score(jpmml, target, model):
    text = document(
        stump(LOW), before=f'<Targets><Target field="t" {target}/></Targets>', model=model
    )
    rows = [{"x": 0}, {"x": 2}]
    assert answers(tk.loads(text), rows) == jpmml(text, rows)


def test_the_order_of_columns_is_not_guessed():
    with pytest.raises(tk.TreekitError, match="feature_names"):
        tk.classify(tk.loads(document(stump(LOW))), [0, 0])


TEXT = document(stump(among("c", ["蓝", "a b"])), {"c": field("c", "string", "categorical")})


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("UTF-8", "GBK").encode("gbk"),
        TEXT.replace("UTF-8", "UTF-16").encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        "\n\n" + TEXT.replace("<PMML", '<!-- a note --><!DOCTYPE PMML SYSTEM "pmml.dtd"><PMML'),
        TEXT.replace(' xmlns="http://www.dmg.org/PMML-4_4"', ""),
        TEXT.replace("<", "<p:")
        .replace("<p:/", "</p:")
        .replace("<p:?", "<?")
        .replace("xmlns", "xmlns:p"),
        TEXT.replace(' dataType="string"', "").replace('"target"', '"predicted"'),
        TEXT.replace("><", ">\n \t<"),
        TEXT.replace("<True/>", "<Extension><Node/></Extension><True/>"),
    ],
    ids=range(9),
)
def test_other_ways_to_save_the_same_document(content):
    assert tk.loads(content) == tk.loads(TEXT)


def _using(expression):
    return document(
        stump(simple("u", "lessThan", 1)), before=local(derived("u", "double", expression))
    )


def _doubling(count):
    made = [
        derived(f"u{at}", "double", apply("+", f"u{at + 1}", f"u{at + 1}")) for at in range(count)
    ]
    last = derived(f"u{count}", "double", '<FieldRef field="x"/>')
    return document(stump(simple("u0", "lessThan", 1)), before=local(*made, last))


def _entangled(count):
    fields = {f"x{at}": X.replace('"x"', f'"x{at}"') for at in range(count)}
    return document(
        stump(compound("xor", *(simple(name, "lessThan", 0) for name in fields))), fields
    )


PLAIN = document(stump(LOW))
NESTED = '<CompoundPredicate booleanOperator="or"><False/>' * 5000 + "</CompoundPredicate>" * 5000
REFUSED = {
    "never expanded": PLAIN.replace("<PMML", '<!DOCTYPE a [<!ENTITY b "c">]><PMML'),
    "default attributes": PLAIN.replace("<PMML", '<!DOCTYPE a [<!ATTLIST Node b CDATA "c">]><PMML'),
    "not well-formed.*line 3": PLAIN[:-400],
    "holds 'MiningModel'": PLAIN.replace("TreeModel", "MiningModel"),
    "several targets": document(stump(LOW), mining={"y": 'usageType="target"'}),
    "embedded Regression": PLAIN.replace(LOW, LOW + "<Regression/>"),
    "number 2 in the file has no predicate": PLAIN.replace(LOW, ""),
    "number 2 in the file: 'one' is not a number": PLAIN.replace('value="1"', 'value="one"'),
    "number 3 in the file: 'two' is not": PLAIN.replace('score="2"', 'score="two"'),
    "score is infinite": PLAIN.replace('score="2"', 'score="INF"'),
    "operator 'like'": PLAIN.replace("lessOrEqual", "like"),
    "'z' is neither": PLAIN.replace('field="x"', 'field="z"'),
    "dataType 'date'": PLAIN.replace(X, field("x", "date", "continuous")),
    "without a listed order": PLAIN.replace(X, field("x", "string", "categorical")),
    "defaultChild, '7'": document(
        stump(LOW).replace("<Node", '<Node defaultChild="7"', 1),
        model='missingValueStrategy="defaultChild"',
    ),
    "the field 'u': a value that is computed from both 'x' and 'y'": _using(apply("+", "x", "y")),
    "function 'sin'": _using(apply("sin", "x")),
    "both vary": _using(apply("*", "x", "x")),
    "expression TextIndex": _using("<TextIndex/>"),
    "refers to itself": _using('<FieldRef field="u"/>'),
    "terms": _doubling(25),
    "nests more than": document(stump(NESTED)),
    "far larger than the file": _entangled(40),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_supported_is_refused_by_name(message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.loads(REFUSED[message])


def test_many_children_are_one_split_or_a_chain():
    wide = [node(simple("c", "equal", f"v{at}"), score=at) for at in range(5000)]
    tree = tk.loads(document(node("<True/>", *wide), {"c": field("c", "string", "categorical")}))
    assert answers(tree, [{"c": "v7"}, {"c": "v4999"}, {"c": "new"}]) == [7, 4999, None]
    long = [node(simple("xy"[at % 2], "lessThan", at), score=at) for at in range(5000)]
    tree = tk.loads(document(node("<True/>", *long, node("<True/>", score=-1))))
    assert (tree.depth, tree.classify({"x": np.nan, "y": 4000})) == (5000, 4001)


def test_damaged_text():
    texts = [Generated(random.Random(seed)).text for seed in range(30)]
    classes = document(node("<True/>", spread(a=1), node(LOW, spread(b=2), id=1)), target=CLASSES)
    assert sum(damaged([*sorted(texts, key=len)[:9], classes], random.Random(0))) > 0


def _well_formed_but_damaged(text, chance):
    root = ElementTree.fromstring(text)
    parts = list(root.iter())
    words = [word for part in parts for word in part.attrib.values()]
    odd = ["", "-1", "1e999", "-INF", "NaN", "9" * 400, "1e300", "string", "boolean", "integer"]
    for part in chance.sample(parts, 3):
        if part.attrib and chance.random() < 0.8:
            name = chance.choice(list(part.attrib))
            part.set(name, chance.choice(chance.choice([odd, words])))
            if chance.random() < 0.2:
                del part.attrib[name]
        elif len(part):
            del part[chance.randrange(len(part))]
        else:
            part.text = chance.choice(odd)
    return ElementTree.tostring(root, "unicode")


def test_damaged_attributes_and_elements():
    texts = sorted((Generated(random.Random(seed)).text for seed in range(5 * EXAMPLES)), key=len)
    chance, loaded = random.Random(0), 0
    for text in texts[: 2 * EXAMPLES] * 8:
        try:
            tree = tk.loads(_well_formed_but_damaged(text, chance))
        except tk.TreekitError:
            continue
        assert tk.loads(tk.dumps(tree)) == tree
        loaded += 1
    assert loaded > EXAMPLES


def test_a_long_chain_of_categories_does_not_list_them_all_at_each_split():
    chain = "last"
    for level in range(500):
        chain = {"code": {f"k{level}": f"level {level % 2}", "<other>": chain}}
    tree = tk.loads(tk.dumps(chain, "pmml"))
    assert tree.predict({"code": ["k0", "k7", "new"]}).tolist() == ["level 0", "level 1", "last"]
    assert sum(len(own or ()) for own in tree.categories) < 1000
