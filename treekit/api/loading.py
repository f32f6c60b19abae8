"""Any source in, a `Tree` or a `Forest` out."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from treekit.errors import TreekitError, located, show
from treekit.files import decode, read_bytes
from treekit.formats import registry
from treekit.formats.options import ReadOptions
from treekit.model.forest import Forest, Model
from treekit.model.naming import name_features, name_list, named_outputs
from treekit.model.tree import Tree
from treekit.tables.delimited import read_delimited


class SourceOptions(TypedDict, total=False):
    """The keywords that every function with a source takes; see `load`."""

    feature_names: Iterable[Any] | None
    class_names: Any
    left: str | None
    ignore: Collection[Any]
    encoding: str | None


def read_options(options: SourceOptions) -> ReadOptions:
    """Pick out what the readers need."""
    if unknown := options.keys() - SourceOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    ignore = options.get("ignore") or ()
    return ReadOptions(options.get("left"), [ignore] if isinstance(ignore, str) else ignore)


def load(source: Any, *, format: str | None = None, **options: Unpack[SourceOptions]) -> Any:
    """Return the `Tree`, or for an ensemble the `Forest`, in any source.

    A source is a nested dict, a fitted scikit-learn estimator, a networkx graph, a `Tree`, or a
    file's path. A `str` is always a path. The format is recognised from the content.

    Every function that takes a source also takes these keywords:

    - `feature_names`: the features, in the order of a row's values.
    - `class_names`: new labels, as a list in the order of `Tree.classes` or as a mapping.
    - `left`: the comparison that sends a value left in a CART dict, if not the usual "<=".
    - `ignore`: keys of a dict that are neither features nor branches.
    - `encoding`: a file's encoding, where it is not recognised.

    >>> load({"idx": 1, "value": 2.45, "left": 0, "right": 1}, class_names=["small", "large"])
    <Tree: classification, depth 1, 2 leaves>
    """
    reading = read_options(options)
    if isinstance(source, Tree | Forest):
        model = source
    elif isinstance(source, str | os.PathLike):
        if (
            isinstance(source, str)
            and source.lstrip()[:1] in ("{", "<")
            and not os.path.exists(source)
        ):
            raise TreekitError(
                f"{show(source)} is not a file, and a str is always a path. Use loads for text."
            )
        with located(os.fspath(source)):
            return loads(read_bytes(source), format=format, **options)
    elif isinstance(source, int | float | np.number | np.bool_):
        model = registry.for_object({}).from_object(source, reading)  # The dict of a lone leaf.
    else:
        model = registry.for_object(source).from_object(source, reading)
    return _named(model, options)


def loads(text: str | bytes, *, format: str | None = None, **options: Unpack[SourceOptions]) -> Any:
    """Return the tree in a text, as `load` does for a file.

    >>> loads("{'outlook': {'sunny': 'play', 'rain': 'stay in'}}").classes
    ('play', 'stay in')
    """
    if isinstance(text, bytes):
        text = decode(text, options.get("encoding"))
    if not isinstance(text, str):
        raise TreekitError(f"{show(text)} is not text. Use load for objects and paths.")
    text = text.removeprefix("\ufeff")
    return _named(registry.for_text(text, format).read(text, read_options(options)), options)


def _named(model: Model, options: SourceOptions) -> Model:
    feature_names, class_names = options.get("feature_names"), options.get("class_names")
    if feature_names is not None and isinstance(model, Tree):
        model = name_features(model, feature_names)
    elif feature_names is not None and isinstance(model, Forest):
        names, needed = (
            name_list(feature_names),
            {at for tree in model for at in tree.used_features},
        )
        trees = tuple(name_features(tree, names, needed) for tree in model)
        features = tuple(replace(feature, gaps=False) for feature in trees[0].features)
        model = replace(model, trees=trees, features=features, order="complete")
    if class_names is None:
        return model
    outputs = named_outputs(model, class_names)
    if isinstance(model, Forest) and model.combine == "mean":
        return replace(
            model, outputs=outputs, trees=tuple(replace(tree, outputs=outputs) for tree in model)
        )
    return replace(model, outputs=outputs)


def load_rows(rows: Any, model: Model, encoding: str | None = None) -> Any:
    """Read rows that are given as a path; others come back as they are."""
    if not isinstance(rows, str | os.PathLike):
        return rows
    with located(os.fspath(rows)):
        return read_delimited(decode(read_bytes(rows), encoding), model.feature_names)
