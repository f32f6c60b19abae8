import json
import random
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given

import treekit as tk
from tests.decisions import FACTORY, PRODUCT, ladder, plans
from tests.formats.test_damage import damaged
from tests.trees import INVESTMENT


def check_round_trips(tree):
    assert tk.load(json.loads(json.dumps(tk.to_dict(tree)))) == tree
    assert tk.load(tk.to_networkx(tree)) == tree
    for form in ("json", "dict", "graphml", "node-link"):
        assert tk.loads(tk.dumps(tree, form)) == tree


@given(plans())
def test_round_trips_change_nothing(plan):
    check_round_trips(tk.load(plan))
    check_round_trips(tk.rollback(plan).tree)


def test_so_it_is_with_ids_a_lone_end_and_great_depth():
    check_round_trips(tk.loads(INVESTMENT))
    check_round_trips(tk.load({"goal": "min", "payoff": 5}))
    deep = tk.load(ladder(1500))
    assert tk.loads(tk.dumps(deep, "dict")) == deep


@pytest.mark.parametrize(
    "outcomes",
    [
        {"up": (0.25, 8), "down": [0.75, -4]},
        {"up": ("1/4", "8"), "down": ("75%", Decimal(-4))},
        {"up": (Fraction(1, 4), {"payoff": 8}), "down": ("Rest", -4)},
        {"up": {"Probability": 0.25, "Payoff": 8}, "down": {"p": "#", "payoff": -4}},
        [{"label": "up", "p": 0.25, "payoff": 8}, (0.75, {"label": "down", "payoff": -4})],
    ],
)
def test_ways_to_write_one_chance(outcomes):
    written = {"up": {"p": 0.25, "payoff": 8}, "down": {"p": 0.75, "payoff": -4}}
    assert tk.to_dict({"Chance": "Price", "outcomes": outcomes}) == {
        "chance": "Price",
        "outcomes": written,
    }


def test_a_shared_node_keeps_the_probability_of_each_place():
    shared = {"chance": "coin", "outcomes": {"heads": (0.5, 2), "tails": (0.5, 0)}}
    plan = {"chance": "die", "outcomes": {"low": (0.1, shared), "high": (0.9, shared)}}
    assert tk.load(plan) == tk.loads(repr(plan))


def test_a_feature_may_still_be_called_decision():
    assert (
        tk.classify({"decision": {"options": "a", "chance": "b"}, "n": 3}, {"decision": "chance"})
        == "b"
    )


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (
            {"chance": "Sky", "outcomes": {"a": (0.5, 1), "b": (0.4, 2)}},
            r"\['go'\].*'Sky' add up to 0.9,",
        ),
        ({"chance": "Sky", "outcomes": [(0.7, 1), (0.4, 2), ("rest", 0)]}, "add up to 1.1,"),
        (
            {"chance": "Sky", "outcomes": {"a": (60, 1), "b": (40, 2)}},
            "is 60. Give each from 0 to 1",
        ),
        ({"chance": "Sky", "outcomes": {"a": 1}}, "'a' has no probability"),
        ({"chance": "Sky", "options": {"a": 1}}, "'chance' cannot be a key"),
        ({"decision": "Next", "options": {}}, "'Next' has no options"),
        ({"p": 0.5, "payoff": 1}, "'go' has a probability"),
        ({"value": 5}, "'value' cannot be a key"),
        ({"cost": 5}, "negative payoff"),
        ({"end": 50}, 'Give an amount as "payoff"'),
        ({"goal": "min"}, "'goal' cannot be a key"),
        ("1,000", "'1,000' cannot be a payoff"),
        (float("nan"), "cannot be a payoff"),
        (10**400, "cannot be a payoff"),
    ],
)
def test_mistakes_are_named(node, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.load({"decision": "Start", "options": {"go": node}})


def test_a_graph_built_by_hand():
    graph = nx.DiGraph()
    graph.add_node("d", kind="decision", label="Go?")
    graph.add_node("c", kind="chance", label="Sky")
    graph.add_node("sun", payoff=10)
    graph.add_edge("d", "c", label="go", payoff=-2)
    graph.add_edge("d", "home", label="stay")
    graph.add_edge("c", "sun", probability=0.5)
    graph.add_edge("c", "rain", probability=0.5)
    assert (tk.rollback(graph).value, tk.rollback(graph).policy) == (3, {"Go?": "go"})
    graph.graph["goal"] = "min"
    assert tk.rollback(graph).policy == {"Go?": "stay"}
    graph.edges["c", "rain"]["probability"] = 0.6
    with pytest.raises(tk.TreekitError, match=r"node 'c'.*'Sky' add up to 1.1"):
        tk.load(graph)


def test_damaged_text():
    texts = [repr(PRODUCT), repr(FACTORY), tk.dumps(tk.loads(INVESTMENT), "dict")]
    assert sum(damaged(texts, random.Random(0))) > 0
