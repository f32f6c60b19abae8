"""Read one node of a nested dict, whichever way its author wrote it."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from treekit.errors import TreekitError, listing, show
from treekit.formats.dicts.d3 import read_d3
from treekit.formats.dicts.named_parts import LONGEST_JUMP, PartsReader, wraps_split
from treekit.formats.dicts.vocabularies import KEYS, NO, YES, plain_key
from treekit.formats.options import ReadOptions
from treekit.formats.plain_keys import quick_keys, threshold_keys
from treekit.formats.questions import COMPARISONS, parse_condition, two_way
from treekit.model.builder import Step, as_answer, as_feature, is_position
from treekit.model.parts import Split
from treekit.model.values import plain

_PLAIN = (str, int, float, bool, list, tuple, np.ndarray, np.generic, type(None))
_LABELS = (str, int, bool)
_SIDE_KEYS = frozenset((*KEYS["left"], *KEYS["right"]))
_VALUES = frozenset({*_LABELS, float})
_SIGNS = frozenset("<>=!≤≥")


class NodeReader:
    """Reads the nodes of one dict."""

    def __init__(self, options: ReadOptions) -> None:
        self._ignore = frozenset(options.ignore)
        self._parts = PartsReader(options)
        self._has_keys = options.keys is not None

    def _kept(self, mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
        if not self._ignore:
            return mapping
        return {key: value for key, value in mapping.items() if key not in self._ignore}

    def read(self, node: Any) -> Step:
        """Return a node's split and children, or its answer."""
        if (kind := type(node)) in _LABELS:
            return _label_leaf(node)
        if kind is dict and len(node) == 1 and not (self._ignore or self._has_keys):
            ((feature, branches),) = node.items()
            if type(branches) is dict:
                return self._id3(feature, branches)
        step = self._read(node)
        return step if step.split else _leaf(step.answer, step.facts)

    def _read(self, node: Any) -> Step:
        if isinstance(node, _PLAIN) or not (self._has_keys or isinstance(node, Mapping)):
            return Step(None, (), node)
        if self._has_keys:
            return self._parts.read_named(node)
        node = self._kept(node)
        if not node:
            raise TreekitError(
                "the dict is empty. Write {feature: {branch: subtree}}, or an answer."
            )
        if len(node) == 1:
            ((key, value),) = node.items()
            if isinstance(value, Mapping):
                return self._id3(key, value)
            if (
                isinstance(value, list | tuple)
                and len(value) == 2
                and (asked := parse_condition(str(key)))
            ):
                return Step(two_way(asked), value, keys=([key, 0], [key, 1]))
        if step := read_d3(node) or self._parts.read(node):
            return step
        # Beside the one key that has branches, plain values can only be notes.
        features = [key for key, value in node.items() if isinstance(value, Mapping)]
        if len(features) == 1 and plain_key(features[0]) not in _SIDE_KEYS:
            return self._id3(features[0], node[features[0]])
        cause = (
            f"has {len(features)} features at one node" if len(features) > 1 else "has no branches"
        )
        raise TreekitError(
            f"the dict {cause} ({listing(features if len(features) > 1 else node)}). Write "
            "{feature: {branch: subtree}}, name metadata in ignore, or name its parts in keys."
        )

    def jump(self, node: Any, value_of: Callable[[Any], Any]) -> Any:
        """Go down for as long as the splits and the values are of the plainest kinds."""
        if type(node) is not dict or self._ignore or self._has_keys:
            return None
        end = (_descend_id3 if len(node) == 1 else self._parts.descend)(node, value_of)
        return None if end is node else end

    def _id3(self, feature: Any, branches: Mapping[Any, Any]) -> Step:
        if not (kept := self._kept(branches)):
            raise TreekitError(
                f"the feature {show(feature)} has no branches. Give it at least one branch."
            )
        if wraps_split(kept) and (step := self._parts.read_under(feature, kept)):
            return step
        keys, name = list(kept), as_feature(feature)
        split = _yes_or_no(name, keys)
        if split is None:
            kind, parsed = quick_keys(_without_name(str(name), keys))
            split = Split(kind, name, parsed)
        return Step(split, tuple(kept.values()), keys=[(feature, key) for key in keys])


def _descend_id3(node: Any, value_of: Callable[[Any], Any]) -> Any:
    """Go down through keys that equal the values, and past plain thresholds."""
    for _ in LONGEST_JUMP:
        (feature,) = node
        if not (
            (_SIGNS.isdisjoint(feature) if type(feature) is str else is_position(feature))
            and type(branches := node[feature]) is dict
            and type(value := value_of(feature)) in _VALUES
        ):
            break
        if value in branches:
            node = branches[value]
        elif type(value) is str or value != value or len(branches) != 2:
            break
        else:
            first, second = branches
            if (test := _test_of(first, second)) is None:
                break
            node = branches[first if test[0](value, test[1]) else second]
        if type(node) is not dict or len(node) != 1:
            break
    return node


@lru_cache(4096)
def _test_of(first: Any, second: Any) -> tuple[Callable[[Any, Any], bool], float] | None:
    if threshold_keys(first, second) is None:
        return None
    sign, number = first.split()
    return COMPARISONS[sign], float(number)


@lru_cache(1024, typed=True)
def _label_leaf(label: Any) -> Step:
    return _leaf(label, {})


def _without_name(name: str, keys: list[Any]) -> list[Any]:
    """Strip keys that repeat their feature's name, as in {"age": {"age <= 30": ...}}."""
    for key in keys:
        if not (isinstance(key, str) and key.startswith(name)):
            return keys
    bare = [key.removeprefix(name).strip() for key in keys]
    return bare if all(key[:1] in _SIGNS for key in bare) else keys


def _yes_or_no(feature: str | int, keys: list[Any]) -> Split | None:
    """Read {"density<=0.38": {1: ..., 0: ...}}, where the feature's key is the whole question."""
    if len(keys) != 2 or not isinstance(feature, str) or _SIGNS.isdisjoint(feature):
        return None
    first, second = (plain_key(plain(key)) for key in keys)
    asked = parse_condition(feature)
    # With "=", the key is more likely the name of a one-hot column.
    if asked is None or asked.sign in ("==", "!="):
        return None
    if first in YES and second in NO:
        return two_way(asked)
    return two_way(asked.negated()) if first in NO and second in YES else None


def _leaf(value: Any, facts: Mapping[str, Any]) -> Step:
    if isinstance(value, np.ndarray) and value.ndim > 1:
        numbers = ", ".join(
            f"{number:.4g}" if isinstance(number, float) else str(number)
            for number in value.ravel()[:8].tolist()
        )
        return Step(None, facts={"text": f"linear model [{numbers}{', …' * (value.size > 8)}]"})
    return Step(None, (), as_answer(value), facts)
