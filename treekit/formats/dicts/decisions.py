"""Dicts of decisions, chances and payoffs."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Number
from typing import Any

import numpy as np

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.chances import as_amount, whole_chance
from treekit.formats.dicts.vocabularies import plain_key
from treekit.formats.options import ReadOptions
from treekit.model.builder import Step
from treekit.model.header import Header
from treekit.model.parts import Branch, Kind, Split
from treekit.model.tree import Tree
from treekit.model.values import as_label

#: For each kind of node, the key of its name and that of its branches.
_KEYS = {Kind.DECISION: ("decision", "options"), Kind.CHANCE: ("chance", "outcomes")}
_BRANCHES = ("options", "outcomes", "branches")
_ANY_NODE = ("payoff", "p", "label", "expected", "id", "goal")
_ALL = frozenset(("decision", "chance", "end", *_BRANCHES, *_ANY_NODE))
_SPELLINGS = {"probability": "p", "prob": "p"}
_REST = ("rest", "#")


@lru_cache(64)
def _has_no_such_keys(*keys: Any) -> bool:
    return {"decision", "chance", "goal"}.isdisjoint(map(plain_key, keys))


def is_analysis(source: Any) -> bool:
    """Tell a dict in this form from one that has a feature called "decision" or "chance"."""
    if not isinstance(source, Mapping) or len(source) < 2 or _has_no_such_keys(*source):
        return False
    parts = {plain_key(key): value for key, value in source.items()}
    named = any(not isinstance(parts.get(key, {}), Mapping) for key in ("decision", "chance"))
    if named and any(key in parts for key in _BRANCHES):
        return True
    return isinstance(parts.get("goal"), str) and parts.keys() <= _ALL


class DecisionReader:
    """Reads the nodes of one such dict."""

    def __init__(self, root: Mapping[Any, Any], options: ReadOptions) -> None:
        self._root, self._ignore = root, frozenset(options.ignore)
        goal = plain_key(self._parts(root).get("goal", "max"))
        check_choice("goal", goal, ("max", "min"))
        self.header = Header(goal="min" if goal == "min" else "max")

    def _parts(self, node: Any) -> Mapping[Any, Any]:
        if not isinstance(node, dict | Mapping):
            return {} if node is None else {"payoff": node}
        if node.keys() <= _ALL and not self._ignore:
            return node
        words = {key: plain_key(key) for key in node if key not in self._ignore}
        parts = {_SPELLINGS.get(word, word): node[key] for key, word in words.items()}  # type: ignore[call-overload]
        if len(parts) < len(words):
            raise TreekitError(f"two of the keys {listing(words)} mean the same. Keep one.")
        return parts

    def read(self, node: Any) -> Step:
        """Return a node's name and branches, and the payoff on the way into it."""
        if type(node) in (int, float):  # Most nodes are ends, written as a payoff alone.
            return Step(None, (), None, {"payoff": as_amount(node, "a payoff")})
        parts = self._parts(node)
        kind = next(
            (kind for kind, (name, below) in _KEYS.items() if name in parts or below in parts), None
        )
        own = (*_KEYS[kind], "branches") if kind else ("end",)
        misplaced = ("p", "label") if node is self._root else ("goal",)
        if unknown := [key for key in parts if key not in own + _ANY_NODE or key in misplaced]:
            raise TreekitError(_unknown_keys(unknown))
        if isinstance(parts.get("end"), Number) and "payoff" not in parts:
            raise TreekitError(
                f"'end' is the end's name, but it is the number {show(parts['end'])}. Give an "
                'amount as "payoff", or a name as text.'
            )
        facts: dict[str, Any] = {}
        if (name := _words(parts.get(own[0]))) is not None:
            facts["text"] = name
        if parts.get("payoff") is not None:
            facts["payoff"] = as_amount(parts["payoff"], "a payoff")
        if "id" in parts:
            facts["ids"] = key if type(key := as_label(parts["id"], "an id")) is int else str(key)
        value = as_amount(parts["expected"], "an expected value") if "expected" in parts else None
        if kind is None:
            return Step(None, (), value, facts)
        return self._split(kind, name, parts)._replace(answer=value, facts=facts)

    def _split(self, kind: Kind, name: str | None, parts: Mapping[Any, Any]) -> Step:
        word, usual = _KEYS[kind]
        key = usual if usual in parts else "branches"
        given = parts.get(key)
        if not isinstance(given, dict | Mapping | list | tuple) or not given:
            raise TreekitError(
                f"the {word} {show(name) if name else 'node'} has no {usual}. Give them as "
                f'"{usual}": {{label: payoff or node}}.'
            )
        if key == usual and "branches" in parts:
            raise TreekitError(f"the node has both {usual!r} and 'branches'. Keep one.")
        is_listed = isinstance(given, list | tuple)
        entries = list(enumerate(given) if isinstance(given, list | tuple) else given.items())
        labels, children, chances = zip(
            *(self._branch(kind, at, entry, is_listed) for at, entry in entries), strict=True
        )
        return Step(
            Split(kind, None, [Branch(label=label) for label in labels]),
            children,
            keys=[(key, at) for at, _ in entries],
            chances=whole_chance(name, chances) if kind == Kind.CHANCE else (),
        )

    def _branch(
        self, kind: Kind, key: Any, entry: Any, is_listed: bool
    ) -> tuple[str | None, Any, float | None]:
        """Return a branch's label, the node it leads to, and its probability."""
        is_pair = isinstance(entry, list | tuple) and len(entry) == 2
        child = entry[1] if is_pair else entry
        parts = self._parts(child)
        label = _words(parts.get("label", None if is_listed else key))
        stated = is_pair + ("p" in parts)
        if kind == Kind.DECISION and stated:
            raise TreekitError(
                f"the option {show(key)} has a probability, but options are chosen. Give it a "
                'payoff or a node, or make its parent a "chance".'
            )
        if kind == Kind.DECISION:
            return label, child, None
        if stated != 1:
            raise TreekitError(
                f"the outcome {show(key)} has {'two probabilities' if stated else 'no probability'}"
                '. Write (probability, payoff or node), or give it "p"; "rest" is what is left.'
            )
        chance = entry[0] if is_pair else parts["p"]
        is_rest = isinstance(chance, str) and plain_key(chance) in _REST
        if is_rest or (type(chance) is float and 0 <= chance <= 1):
            return label, child, None if is_rest else chance
        return label, child, as_amount(chance, f"the chance of {show(key)}")


def _words(value: Any) -> str | None:
    return None if value is None else str(as_label(value, "a name"))


def _unknown_keys(keys: list[Any]) -> str:
    if "cost" in keys:
        return (
            "the node has a 'cost'. Write it as a negative payoff or, if all amounts are costs, "
            'as a payoff with "goal": "min" at the root.'
        )
    return (
        f"{listing(keys)} cannot be a key here. A node has a 'payoff', and 'decision' with "
        "'options', 'chance' with 'outcomes', or 'end'. Name any notes in ignore."
    )


def write_analysis(tree: Tree) -> dict[str, Any]:
    """Return a tree in this form, with nothing lost."""
    kinds, parents, labels = tree.kind.tolist(), tree.parent.tolist(), tree.label.tolist()
    nodes: list[dict[str, Any]] = [{} for _ in kinds]
    if tree.goal == "min" or tree.node_count == 1:
        nodes[0] |= {"goal": tree.goal} | ({"end": None} if tree.node_count == 1 else {})
    stated = {"p": ("probability", tree.probability), "payoff": ("payoff", tree.payoff)}
    for key, (column, numbers) in (stated | {"expected": ("answer", tree.answer[:, 0])}).items():
        known = np.flatnonzero(tree.has(column))
        for node, number in zip(known.tolist(), numbers[known].tolist(), strict=True):
            nodes[node][key] = int(number) if number % 1 == 0 and abs(number) < 1e15 else number
    if (ids := tree.ids.tolist()) != list(range(len(ids))):
        for own, key in zip(nodes, ids, strict=True):
            own["id"] = key
    children: dict[int, list[int]] = {}
    for node, (own, kind, text) in enumerate(zip(nodes, kinds, tree.text.tolist(), strict=True)):
        children.setdefault(parents[node], []).append(node)
        if kind or text is not None:
            own[_KEYS[kind][0] if kind else "end"] = text
    del children[parents[0]]
    for parent, below in children.items():
        branches = [(labels[child], nodes[child]) for child in below]
        nodes[parent][_KEYS[kinds[parent]][1]] = _written_branches(branches)
    return nodes[0]


def _written_branches(branches: list[tuple[str | None, dict[str, Any]]]) -> Any:
    """Key the branches by their labels if those tell them apart, or else list them."""
    keyed = {
        label: own["payoff"] if own.keys() == {"payoff"} else own
        for label, own in branches
        if label is not None
    }
    if len(keyed) == len(branches):
        return keyed
    for label, own in branches:
        own |= {} if label is None else {"label": label}
    return [own for _, own in branches]
