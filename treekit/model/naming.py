"""Give a model the user's names for its features and classes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treekit.errors import TreekitError, listing, show
from treekit.model.header import Header
from treekit.model.parts import NONE, Feature, Output
from treekit.model.surrogates import moved_surrogates
from treekit.model.tree import Tree
from treekit.model.values import as_label, plain, spelled_number


def name_features(tree: Tree, feature_names: Iterable[Any], needed: Iterable[int] = ()) -> Tree:
    """Return the tree with these features, in this order.

    Names that the tree already uses stay with their splits. Other names go by position.
    `needed` has further features that count as used, as those of a forest's other trees do.
    """
    names = name_list(feature_names)
    old = tree.feature_names
    used = {old[at] for at in (*tree.used_features, *tree.surrogate_features, *needed)}
    if tree.is_named and used <= set(names):
        known = dict(zip(old, tree.features, strict=True))
        position = {name: at for at, name in enumerate(names)}
        moved = np.array([*(position.get(name, NONE) for name in old), NONE])
        features = tuple(known.get(name, Feature(name)) for name in names)
        places = {
            "feature": moved[tree.feature],
            "surrogates": moved_surrogates(tree, moved.tolist()),
        }
        return replace(tree, features=features, order="complete", **places)
    _check_renaming(tree, names, used)
    padded = tree.features + (Feature(),) * (len(names) - len(old))
    features = tuple(replace(part, name=name) for part, name in zip(padded, names, strict=True))
    return replace(tree, features=features, order="complete")


def name_list(feature_names: Iterable[Any]) -> list[str]:
    """Return the names as a list of text. A mapping may give positions, as `vocabulary_` does."""
    if isinstance(feature_names, Mapping):
        feature_names = _by_position(feature_names)
    if isinstance(feature_names, str | set | frozenset) or not isinstance(feature_names, Iterable):
        raise TreekitError(
            f"feature_names is {show(feature_names)}. Give a list of names, in order."
        )
    return [
        name if type(name) is str and name.isascii() else str(as_label(name, "a feature's name"))
        for name in feature_names
    ]


def _by_position(names: Mapping[Any, Any]) -> list[Any]:
    for pairs in (names.items(), zip(names.values(), names, strict=True)):
        placed = {plain(at): name for at, name in pairs if type(plain(at)) is int}
        if placed.keys() == set(range(len(names))):
            return [placed[at] for at in range(len(names))]
    raise TreekitError(
        f"feature_names is {show(names)}, which does not number them from 0. Give a list of names, "
        "in order."
    )


def _check_renaming(tree: Tree, names: list[str], used: set[str]) -> None:
    old = tree.feature_names
    position = {name: at for at, name in enumerate(old)} if tree.is_named else {}
    # A name that is kept but moves shows that the list is not meant to go by position.
    if tree.order == "unknown" or any(
        position.get(name, at) != at for at, name in enumerate(names)
    ):
        raise TreekitError(
            f"feature_names lacks {listing(sorted(used - set(names)))}, which the tree asks about. "
            "List every feature, in the order of the values in a row."
        )
    if len(names) < len(old) or (tree.order == "complete" and len(names) > len(old)):
        raise TreekitError(
            f"feature_names has {len(names)} names, but the tree has {len(old)} features. "
            "Give one name for each column."
        )


def named_outputs(model: Header, class_names: Any) -> tuple[Output, ...]:
    """Return the model's outputs with other labels: a list in class order, or a mapping."""
    if model.task != "classification":
        raise TreekitError("class_names was given, but this tree predicts numbers. Leave it out.")
    if isinstance(class_names, str | set | frozenset) or not isinstance(class_names, Iterable):
        raise TreekitError(f"class_names is {show(class_names)}. Give a list or a mapping.")
    each = [class_names] * len(model.outputs)
    if not isinstance(class_names, Mapping):
        names = list(class_names)
        nested = len(names) == len(each) and all(
            np.ndim(n) or isinstance(n, Mapping) for n in names
        )
        each = names if nested else [names] * len(each)
    return tuple(_relabel(*pair) for pair in zip(model.outputs, each, strict=True))


def _relabel(output: Output, names: Any) -> Output:
    classes = output.classes or ()
    if isinstance(names, Mapping):
        # Keys typed on a command line or read from JSON are text.
        new: dict[Any, Any] = {
            spelled_number(key): name for key, name in names.items() if isinstance(key, str)
        }
        new |= {plain(key): name for key, name in names.items()}
        if not any(label in new for label in classes):
            raise TreekitError(
                f"class_names has none of the classes ({listing(classes)}) as a key. Use those."
            )
        names = [new.get(label, label) for label in classes]
    if len(names) != len(classes):
        raise TreekitError(
            f"class_names has {len(names)} names for {len(classes)} classes ({listing(classes)}). "
            "Give one for each, in that order, or a mapping from class to name."
        )
    return Output(tuple(as_label(name, "a class") for name in names))
