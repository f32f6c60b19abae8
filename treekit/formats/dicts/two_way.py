"""Nodes whose keys name the parts of a split: CART dicts, and the user's own dicts or objects."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.dicts.vocabularies import AGREED_LEFT, KEYS, METADATA, Pair, plain_key
from treekit.formats.options import ReadOptions
from treekit.formats.questions import OPPOSITE, Condition, two_way
from treekit.model.builder import Step, as_feature
from treekit.model.keys import read_keys
from treekit.model.parts import Split
from treekit.model.values import as_label, plain

SIDES = ("left", "right")
_USER_ROLES = ("feature", "threshold", *SIDES, "branches", "answer")
_ABSENT = object()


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


def sides_of(node: Mapping[Any, Any]) -> list[Any] | None:
    """Return the keys of a node's two children, if it has just the keys of a whole split."""
    roles, unknown, _ = _roles(tuple(node))
    is_whole = not unknown and all(role in roles for role in ("feature", "threshold", *SIDES))
    return [roles[side] for side in SIDES] if is_whole else None


class TwoWayReader:
    """Reads such nodes, by the table of vocabularies or by the user's `keys`."""

    side_keys = frozenset((*KEYS["left"], *KEYS["right"]))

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
        if parts.get("left") is None and parts.get("right") is None:
            return _wrapped_leaf(node, parts)
        if lacking := [role for role in ("feature", "threshold", *SIDES) if role not in parts]:
            raise TreekitError(
                f"the split lacks {listing(lacking)}; it has {listing(node)}. Add what "
                "it lacks, or name its parts in keys."
            )
        if unknown:
            raise TreekitError(
                f"the split has the further keys {listing(unknown)}. If they do not change its "
                "answers, name them in ignore."
            )
        return self._split(parts, roles, agreed)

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
        needed = (
            ["answer"]
            if not splits
            else ["feature"]
            if branches
            else ["feature", "threshold", *SIDES]
        )
        if lacking := [role for role in needed if role not in parts]:
            raise TreekitError(
                f"{show(node)} has no {listing(lacking)}. Say in keys what it calls that."
            )
        if not splits:
            return Step(None, (), parts["answer"])
        if not branches:
            return self._split(parts, self._keys, None)
        if not isinstance(branches, Mapping):
            raise TreekitError(
                f"the branches are {show(branches)}. They must map values to subtrees."
            )
        kind, parsed = read_keys(list(branches))
        keys = [[self._keys["branches"], key] for key in branches]
        return Step(
            Split(kind, as_feature(parts["feature"]), parsed), list(branches.values()), keys=keys
        )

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


def _wrapped_leaf(node: Mapping[Any, Any], parts: dict[str, Any]) -> Step | None:
    """Read a leaf such as {"class": "yes", "samples": 12}."""
    if any(isinstance(value, Mapping) for value in node.values()):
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
