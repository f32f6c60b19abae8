"""Read one node of a nested dict."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.options import ReadOptions
from treekit.model.builder import Step, as_answer, as_feature
from treekit.model.intervals import TOP, Cut
from treekit.model.keys import read_keys
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import plain


class Vocabulary(NamedTuple):
    """The keys of a two-way split, and the comparison that sends a value left."""

    feature: str
    threshold: str
    left: str


VOCABULARIES = (Vocabulary("idx", "value", "<="),)
COMPARISONS = ("<=", "<", ">", ">=")
SIDES = ("left", "right")


class NodeReader:
    """Reads the nodes of one dict."""

    def __init__(self, options: ReadOptions) -> None:
        if options.left is not None:
            check_choice("left", options.left, COMPARISONS)
        self._left = options.left
        self._ignore = frozenset(options.ignore)

    def _kept(self, mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
        if not self._ignore:
            return mapping
        return {key: value for key, value in mapping.items() if key not in self._ignore}

    def read(self, node: Any) -> Step:
        """Return a node's split and children, or its answer."""
        if not isinstance(node, Mapping):
            return Step(None, (), as_answer(node))
        node = self._kept(node)
        if len(node) == 1:
            return self._id3(*next(iter(node.items())))
        for vocabulary in VOCABULARIES:
            if vocabulary.feature in node:
                return self._cart(node, vocabulary)
        if not node:
            raise TreekitError(
                "the dict is empty. Write {feature: {branch: subtree}}, or an answer."
            )
        raise TreekitError(
            f"the dict has {len(node)} features at one node ({listing(node)}). A node is "
            "{feature: {branch: subtree}} or has the keys idx, value, left and right; name any "
            "metadata keys in ignore."
        )

    def keys_of(self, node: Mapping[Any, Any], position: int) -> list[Any]:
        """Return the keys that lead from a node to one of its children."""
        node = self._kept(node)
        if len(node) > 1:
            return [SIDES[position]]
        ((feature, branches),) = node.items()
        return [feature, list(self._kept(branches))[position]]

    def jump(self, node: Any, value_of: Callable[[Any], Any]) -> Any:
        """Return the child under a key that equals the sample's value, which always takes it."""
        if type(node) is dict and len(node) == 1 and not self._ignore:
            ((feature, branches),) = node.items()
            if type(feature) is str and type(branches) is dict:
                value = value_of(feature)
                if type(value) in (str, int, float, bool):
                    return branches.get(value)
        return None

    def _id3(self, feature: Any, branches: Any) -> Step:
        if not isinstance(branches, Mapping) or not (kept := self._kept(branches)):
            raise TreekitError(
                f"the feature {show(feature)} has {show(branches)} for its branches. "
                "Write {feature: {branch: subtree}}, with at least one branch."
            )
        kind, parsed = read_keys(list(kept))
        return Step(Split(kind, as_feature(feature), parsed), list(kept.values()))

    def _cart(self, node: Mapping[Any, Any], vocabulary: Vocabulary) -> Step:
        keys = (vocabulary.feature, vocabulary.threshold, *SIDES)
        if lacking := [key for key in keys if key not in node]:
            raise TreekitError(f"the split lacks {listing(lacking)}. It needs {listing(keys)}.")
        if len(node) > len(keys) and (
            extra := [key for key in node if key not in (*keys, "missing")]
        ):
            raise TreekitError(
                f"the split has the further keys {listing(extra)}. If they do not change its "
                "answers, name them in ignore."
            )
        missing = node.get("missing")
        if missing is not None:
            check_choice("missing", missing, SIDES)
        left = self._left or vocabulary.left
        cut = Cut(_threshold(node[vocabulary.threshold]), left in ("<=", ">"))
        uppers = (cut, None if cut == TOP else TOP)[:: 1 if left[0] == "<" else -1]
        branches = [
            Branch(upper, (), side == missing) for upper, side in zip(uppers, SIDES, strict=True)
        ]
        split = Split(Kind.NUMERIC, as_feature(node[vocabulary.feature]), branches)
        return Step(split, (node["left"], node["right"]))


def _threshold(value: Any) -> float:
    value = plain(value)
    if isinstance(value, float) and value == value:
        return value
    if isinstance(value, int) and value.bit_length() < 1000 and float(value) == value:
        return float(value)
    raise TreekitError(
        f"the threshold {show(value)} is not a number that a float holds exactly. Write one such "
        "as 2.5, or split on categories with {feature: {branch: subtree}}."
    )
