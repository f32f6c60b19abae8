import decimal
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given

import treekit as tk
from tests.decisions import PRODUCT, ladder, plans
from tests.trees import FISH


def test_a_worked_example():
    best = tk.rollback(PRODUCT)
    assert best.value == 65
    assert best.policy == {
        "New product": "survey",
        "Launch? after survey → good": "launch",
        "Launch? after survey → bad": "drop",
    }
    assert list(best.outcomes.items()) == [(-170, 0.1), (-20, 0.5), (230, 0.4)]
    assert best.chance_of_no_loss == 0.4
    assert [(choice.value, choice.chance) for choice in best.choices] == [
        (65, 1),
        (150, 0.5),
        (-20, 0.5),
    ]
    assert [child.answer for child in best.tree.root.children] == [50, 65, 0]
    assert tk.rollback(best.tree).tree == best.tree


def _every_policy(node, total=0):
    """The outcomes of each policy, as pairs of total and probability, in exact arithmetic."""
    total += Fraction(str(node["payoff"] or 0))
    if "end" in node:
        return [[(total, 1)]]
    below = [_every_policy(child, total) for child in node["branches"]]
    if "decision" in node:
        return [policy for policies in below for policy in policies]
    odds = [Fraction(child["p"]) for child in node["branches"]]
    return [
        [(end, p * q) for p, policy in zip(odds, each, strict=True) for end, q in policy]
        for each in product(*below)
    ]


@given(plans())
def test_no_policy_is_better(plan):
    best, pick = tk.rollback(plan), max if plan["goal"] == "max" else min
    first = pick(_every_policy(plan), key=lambda policy: sum(end * p for end, p in policy))
    assert best.value == pytest.approx(float(sum(end * p for end, p in first)), abs=1e-9)
    totals = {float(end): sum(q for other, q in first if other == end) for end, p in first if p}
    assert best.outcomes == pytest.approx({end: float(p) for end, p in totals.items()})
    assert len(best.policy) == len(best.choices)


def test_costs_are_minimised():
    repair = {"chance": "Holds?", "outcomes": {"yes": (0.75, 100), "no": (0.25, 500)}}
    plan = {"decision": "Boiler", "options": {"replace": 400, "repair": repair}}
    for best in (tk.rollback(plan | {"goal": "min"}), tk.rollback(plan, goal="min")):
        assert (best.value, best.policy, best.tree.goal) == (200, {"Boiler": "repair"}, "min")
        assert str(best).startswith("Expected cost: 200\n\n")
    assert tk.rollback(plan).value == 400


def test_what_is_even_on_paper_is_even():
    spent = {"payoff": -0.1, "decision": "then", "options": {"pay": -0.2}}
    with decimal.localcontext(prec=2):
        assert tk.rollback({"payoff": 0.3, "decision": "", "options": {"a": spent}}).outcomes == {
            0: 1
        }
    bet = {"chance": "die", "outcomes": {"six": ("1/6", 5), "other": ("5/6", -1)}}
    best = tk.rollback({"decision": "Bet?", "options": {"no": 0, "yes": bet, "tip": -1e-9}})
    assert (best.choices[0].best, best.tree.root.children[1].answer) == (("no", "yes"), 0)
    assert tk.rollback({"decision": "", "options": {"a": 1e15, "b": 1e15 + 1}}).policy == {
        "Decision": "b"
    }


def test_it_prints_and_shows_itself():
    best = tk.rollback({"decision": "<b>$x$", "options": {str(at): at for at in range(3)}})
    assert "<b>$x$" in str(best)
    assert "&lt;b&gt;$x$" in best._repr_html_()
    assert repr(best) == "<Rollback: expected payoff 2>"


def test_a_very_deep_tree():
    best = tk.rollback(ladder(5000))
    assert (best.value, set(best.policy.values()), len(best.policy)) == (1, {"go"}, 5000)
    assert "and 4,960 more" in str(best)


def test_refusals():
    with pytest.raises(tk.TreekitError, match="classification tree, and rollback needs"):
        tk.rollback(FISH)
    with pytest.raises(tk.TreekitError, match="goal cannot be 'best'"):
        tk.rollback(PRODUCT, goal="best")
    with pytest.raises(tk.TreekitError, match="larger unit"):
        tk.rollback({"payoff": 1e308, "decision": "", "options": {"a": 1e308}})
    with pytest.raises(tk.TreekitError, match="decision"):
        tk.classify(PRODUCT, {"options": "drop"})


def test_the_chance_of_no_loss_says_which_of_equal_options_it_is_for():
    gamble = {"chance": "Luck", "outcomes": {"up": (0.5, 30), "down": (0.5, -10)}}
    for sure, is_tied in ((10, True), (5, False)):
        plan = {"decision": "Which?", "options": {"gamble": gamble, "sure": sure}}
        assert ("first of equal options: 50%" in str(tk.rollback(plan))) == is_tied
