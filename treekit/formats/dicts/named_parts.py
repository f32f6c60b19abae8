"""Nodes whose keys name the parts of a split: CART dicts, and the user's own dicts or objects."""

import re
from collections.abc import Callable, Mapping, Sized
from functools import lru_cache
from operator import itemgetter
from typing import Any

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.dicts.vocabularies import AGREED_LEFT, KEYS, METADATA, Pair, plain_key
from treekit.formats.options import ReadOptions
from treekit.formats.questions import COMPARISONS, OPPOSITE, Condition, two_way
from treekit.model.builder import Step, as_feature, is_position
from treekit.model.keys import read_keys
from treekit.model.parts import Split
from treekit.model.values import as_label, plain

SIDES = ("left", "right")
#: A dict may hold itself, which the walker finds out between jumps.
LONGEST_JUMP = range(100)
_PARTS = ("feature", "threshold", *SIDES)
_USER_ROLES = (*_PARTS, "branches", "answer")
_NUMBERS = (float, int)
#: Alone, these words are no proof of a threshold.
_ALSO_CATEGORIES = ("value", "val", "cut")
_TELLING = frozenset({"left", "left_child", "threshold"})
_ABSENT = object()
_YES_OR_NO = re.compile("(if)?(yes|no|true|false)(branch|child|node)?")


@lru_cache(maxsize=256)
def _roles(keys: tuple[Any, ...]) -> tuple[dict[str, Any], list[Any], str | None]:
    """Return the key that plays each role, those of unknown meaning, and what goes left."""
    own = {plain_key(key): key for key in keys}
    roles = {
        role: own[found]
        for role, words in KEYS.items()
        if (found := next((w for w in words if w in own), None))
    }
    known = METADATA.union(KEYS["answer"], map(plain_key, roles.values()))
    pair = Pair(plain_key(roles.get("feature")), plain_key(roles.get("threshold")))
    return roles, [key for key in keys if plain_key(key) not in known], AGREED_LEFT.get(pair)


def _keys_of_split(keys: tuple[Any, ...]) -> list[Any] | None:
    """Return the keys of the feature, the threshold and the sides, if no others matter."""
    roles, unknown, _ = _roles(keys)
    is_whole = not unknown and "branches" not in roles and all(role in roles for role in _PARTS)
    return [roles[role] for role in _PARTS] if is_whole else None


def sides_of(node: Mapping[Any, Any]) -> list[Any] | None:
    """Return the keys of a node's two children, if it has just the keys of a whole split."""
    keys = _keys_of_split(tuple(node))
    return keys and keys[2:]


@lru_cache(maxsize=256)
def _plan(left: str | None, *keys: Any) -> tuple[Callable[[Any, Any], bool], Any] | None:
    """Return the comparison that goes left, and a function that gives a split's parts."""
    goes_left, parts = COMPARISONS.get(left or _roles(keys)[2] or ""), _keys_of_split(keys)
    return (goes_left, itemgetter(*parts)) if goes_left and parts else None


def wraps_split(branches: Mapping[Any, Any]) -> bool:
    """Tell whether what seem to be an ID3 node's branches are the parts of a split."""
    if len(branches) < 3 or _TELLING.isdisjoint(branches) or not _has_threshold(branches):
        return False
    roles = _roles(tuple(branches))[0]
    if "left" in roles:
        return "feature" in roles or plain_key(roles["threshold"]) not in _ALSO_CATEGORIES
    return any(key in COMPARISONS or _YES_OR_NO.fullmatch(str(plain_key(key))) for key in branches)


def _has_threshold(node: Mapping[Any, Any]) -> bool:
    """Tell whether a dict has a number under a key that means a threshold."""
    roles = _roles(tuple(node))[0]
    if "threshold" not in roles or type(plain(node[roles["threshold"]])) not in _NUMBERS:
        return False
    return "left" in roles or plain_key(roles["threshold"]) not in _ALSO_CATEGORIES


class PartsReader:
    """Reads such nodes, by the table of vocabularies or by the user's `keys`."""

    def __init__(self, options: ReadOptions) -> None:
        if options.left is not None:
            check_choice("left", options.left, OPPOSITE)
        for role in options.keys or ():
            check_choice("a role in keys", role, _USER_ROLES)
        self._left, self._measuring, self._keys = (
            options.left,
            options.measuring,
            options.keys or {},
        )

    def read(self, node: Mapping[Any, Any]) -> Step | None:
        """Read a node by the table, or return None if it has none of the table's keys."""
        roles, unknown, agreed = _roles(tuple(node))
        parts = {role: node[key] for role, key in roles.items()}
        if parts.get("left") is not None or parts.get("right") is not None:
            if lacking := [role for role in _PARTS if role not in parts]:
                raise TreekitError(
                    f"the split lacks {listing(lacking)}; it has {listing(node)}. Add what "
                    "it lacks, or name its parts in keys."
                )
            _refuse_further(unknown + [roles.get("branches")] * _is_filled(parts.get("branches")))
            return self._split(parts, roles, agreed)
        if _asks(parts) and isinstance(parts.get("branches"), Mapping) and parts["branches"]:
            unused = [
                roles[role] for role in ("threshold", "missing") if parts.get(role) is not None
            ]
            _refuse_further(unknown + unused)
            return _multiway(parts, roles)
        _refuse_unknown_branches(node, parts, unknown)
        return _wrapped_leaf(node, parts)

    def descend(self, node: Any, value_of: Callable[[Any], Any]) -> Any:
        """Go down through splits with the same keys, while plain numbers meet plain thresholds."""
        if (plan := _plan(self._left, *node)) is None:
            return node
        (goes_left, parts_of), keys = plan, node.keys()
        for _ in LONGEST_JUMP:
            feature, threshold, left, right = parts_of(node)
            if not (
                (is_position(feature) or type(feature) is str)
                and type(threshold) in _NUMBERS
                and abs(threshold) < 2**53
                and type(value := value_of(feature)) in _NUMBERS
                and value == value
            ):
                break
            node = left if goes_left(value, threshold) else right
            if type(node) is not dict or node.keys() != keys:
                break
        return node

    def read_under(self, key: Any, node: Mapping[Any, Any]) -> Step | None:
        """Read a split that is wrapped in a key such as "tree", or in the name of its feature."""
        whole = node if "feature" in _roles(tuple(node))[0] else {"feature": key, **node}
        step = self.read(whole)
        return step and step._replace(keys=[[key, *own] for own in step.keys])

    def read_named(self, node: Any) -> Step:
        """Read a dict or an object by the user's keys."""
        get = (
            node.get
            if isinstance(node, Mapping)
            else lambda key, absent: getattr(node, key, absent)
        )
        parts = {
            role: found
            for role, key in self._keys.items()
            if (found := get(key, _ABSENT)) is not _ABSENT
        }
        branches = parts.get("branches")
        splits = branches or any(parts.get(side) is not None for side in SIDES)
        needed = ["answer"] if not splits else ["feature"] if branches else _PARTS
        if lacking := [role for role in needed if role not in parts]:
            raise TreekitError(
                f"{show(node)} has no {listing(lacking)}. Say in keys what it calls that."
            )
        if not splits:
            return Step(None, (), parts["answer"])
        if not branches:
            return self._split(parts, self._keys, None)
        return _multiway(parts, self._keys)

    def _split(self, parts: dict[str, Any], keys: Mapping[str, Any], agreed: str | None) -> Step:
        value, sign = plain(parts["threshold"]), self._left or agreed
        if sign is None and not self._measuring:
            raise TreekitError(
                f"authors who write {show(keys['feature'])} and {show(keys['threshold'])} "
                "disagree on "
                'which values go left. Look at the code that predicts with it, and pass left="<=" '
                'or left="<" (or ">", ">=", "==").'
            )
        if isinstance(value, str) and self._measuring:
            sign = "=="
        label = as_label(value, "a category") if sign in ("==", "!=") else value
        split = two_way(Condition(as_feature(parts["feature"]), sign or "<=", (label,)))
        if (missing := parts.get("missing")) is not None:
            check_choice("missing", missing, SIDES)
            branches = [
                branch._replace(missing=side == missing)
                for branch, side in zip(split.branches, SIDES, strict=True)
            ]
            split = split._replace(branches=branches)
        return Step(split, (parts["left"], parts["right"]), keys=([keys["left"]], [keys["right"]]))


def _multiway(parts: dict[str, Any], keys: Mapping[str, Any]) -> Step:
    if not isinstance(branches := parts["branches"], Mapping):
        raise TreekitError(f"the branches are {show(branches)}. They must map values to subtrees.")
    kind, parsed = read_keys(list(branches))
    return Step(
        Split(kind, as_feature(parts["feature"]), parsed),
        list(branches.values()),
        keys=[[keys["branches"], key] for key in branches],
    )


def _asks(parts: dict[str, Any]) -> bool:
    """Tell whether a node names a feature. In a leaf, authors put None or a negative number."""
    feature = plain(parts.get("feature"))
    return (
        feature >= 0
        if type(feature) is int
        else isinstance(feature, str) and feature not in ("", "undefined")
    )


def _refuse_further(keys: list[Any]) -> None:
    if keys:
        raise TreekitError(
            f"the split has the further keys {listing(keys)}. If they do not change its "
            "answers, name them in ignore."
        )


def _refuse_unknown_branches(
    node: Mapping[Any, Any], parts: dict[str, Any], unknown: list[Any]
) -> None:
    """Keep a split in an unknown form from passing for a leaf, or for an ID3 node with notes."""

    def is_branch(key: Any, value: Any) -> bool:
        if isinstance(value, list | tuple) and any(isinstance(each, Mapping) for each in value):
            return True
        if _YES_OR_NO.fullmatch(str(plain_key(key))):
            return isinstance(value, Mapping) or (_asks(parts) and value is not None)
        if plain_key(key) in KEYS["branches"]:
            return _asks(parts) and _is_filled(value)
        return _asks(parts) and key in unknown and value is not None and _has_threshold(node)

    if found := [key for key, value in node.items() if is_branch(key, value)]:
        raise TreekitError(
            f"the node seems to have branches, under {listing(found)}, in a form that "
            "is not known. "
            "Name its parts in keys or, if those are no branches, name them in ignore."
        )


def _is_filled(value: Any) -> bool:
    return isinstance(value, Sized) and len(value) > 0


def _wrapped_leaf(node: Mapping[Any, Any], parts: dict[str, Any]) -> Step | None:
    """Read a leaf such as {"class": "yes", "samples": 12}."""
    if any(isinstance(value, Mapping) and value for value in node.values()):
        return None
    own = {plain_key(key): key for key in node}
    # Beside a named answer, "value" is scikit-learn's word for the counts, and "leaf" a flag.
    named = [own[word] for word in KEYS["answer"] if word in own and node[own[word]] is not None]
    named = [
        key
        for key in named
        if not (plain_key(key) == "leaf" and node[key] is True and len(node) > 1)
    ]
    if not named or (
        parts.get("feature") is not None
        and plain_key(named[0]) in KEYS["threshold"]
        and "left" not in parts
    ):
        return None
    if (
        plain_key(named[0]) in KEYS["threshold"]
        and hasattr(node[named[0]], "__len__")
        and not isinstance(node[named[0]], str)
    ):
        raise TreekitError(
            f"the leaf's {show(named[0])} is a list, which could be class counts or "
            "several outputs. Put the answer itself there, or name the parts in keys."
        )
    return Step(None, (), node[named[0]])
