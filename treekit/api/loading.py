"""Any source in, a `Tree` or a `Forest` out."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from treekit.errors import TreekitError, located, show
from treekit.files import decode, read_bytes
from treekit.formats import registry
from treekit.formats.options import DEFAULTS, ReadOptions
from treekit.model.forest import Forest, Model
from treekit.model.naming import name_features, name_list, named_outputs
from treekit.model.tree import Tree

_NAMING = {"feature_names", "class_names"}
_FENCED = re.compile(r"\s*+```\w*\n(.*)\n```\s*", re.DOTALL)


class SourceOptions(TypedDict, total=False):
    """The keywords that every function with a source takes; see `load`."""

    feature_names: Iterable[Any] | None
    class_names: Any
    left: str | None
    ignore: Collection[Any]
    keys: Mapping[str, str] | None
    fold: bool
    encoding: str | None
    columns: Iterable[str] | None
    base_score: float | Iterable[float] | None
    objective: str | None
    categories: Mapping[Any, Iterable[Any]] | None


def read_options(options: SourceOptions) -> ReadOptions:
    """Pick out what the readers need."""
    if options.keys() <= _NAMING:
        return DEFAULTS
    if unknown := options.keys() - SourceOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    ignore = options.get("ignore") or ()
    return ReadOptions(
        options.get("left"),
        [ignore] if isinstance(ignore, str | int) else ignore,
        options.get("keys"),
        options.get("fold", True),
        options.get("encoding"),
        base_score=options.get("base_score"),
        objective=options.get("objective"),
        categories=options.get("categories"),
    )


def load(source: Any, *, format: str | None = None, **options: Unpack[SourceOptions]) -> Any:
    """Return the `Tree`, or for an ensemble the `Forest`, in any source.

    A source is a nested dict, a fitted scikit-learn estimator, a networkx graph, a `Tree`, or a
    file's path. A `str` is always a path. The format is recognised from the content.

    Every function that takes a source also takes these keywords:

    - `feature_names`: the features, in the order of a row's values, or with their positions.
    - `class_names`: new labels, as a list in the order of `Tree.classes` or as a mapping.
    - `left`: the comparison that sends a value left in a CART dict, such as "<=" or "<".
    - `ignore`: keys of a dict that are neither features nor branches.
    - `keys`: for your own dicts or node objects, the key or attribute of each of "feature",
      "threshold", "left", "right" (or "branches") and "answer".
    - `fold`: False leaves a Pipeline's steps out, for a tree over their last outputs.
    - `encoding`: a file's encoding, where it is not recognised; of two files, the table's.
    - `columns`: the column names of a table's file that has no header.
    - `base_score`, `objective`: what an XGBoost dump lacks. Several classes need a score for each.
    - `categories`: for XGBoost or LightGBM, each feature's categories in the order of their
      codes, where the model lacks them.

    >>> load({"idx": 1, "value": 2.45, "left": 0, "right": 1}, class_names=["small", "large"])
    <Tree: classification, depth 1, 2 leaves>
    """
    return named(read_source(source, format, read_options(options)), options)


def read_source(source: Any, format: str | None, reading: ReadOptions) -> Model:
    """Return the model in any source, under its own names."""
    if isinstance(source, Tree | Forest):
        return source
    if not isinstance(source, str | os.PathLike):
        return registry.for_object(source, reading).from_object(source, reading)
    if (
        isinstance(source, str)
        and (source.lstrip()[:1] in ("{", "<") or "\n" in source)
        and not os.path.exists(source)
    ):
        raise TreekitError(
            f"{show(source)} is not a file, and a str is always a path. Use loads for text."
        )
    with located(os.fspath(source)):
        return read_content(read_bytes(source), format, reading)


def verb(source: Any, name: str, options: SourceOptions) -> Any:
    """Return a function of the format of a live object, if it has one of that name."""
    if not options and (module := registry.for_package(source)):
        return getattr(module, name, None)
    if type(source) is not dict and isinstance(source, Tree | Forest | str | os.PathLike):
        return None
    return getattr(registry.for_object(source, read_options(options)), name, None)


def read_content(content: str | bytes, format: str | None, reading: ReadOptions) -> Model:
    """Return the model in a file's content, under its own names."""
    if isinstance(content, bytes):
        if binary := registry.for_content(content, format):
            return binary.read_bytes(content, reading)
        content = decode(content, reading.encoding)
    if not isinstance(content, str):
        raise TreekitError(f"{show(content)} is not text. Use load for objects and paths.")
    text = str(content).removeprefix("\ufeff")
    if "\r" in text:  # Much quicker to rule out than a pair of characters.
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text):  # As pasted from a Markdown page.
        text = fenced[1]
    module: Any = registry.for_content(text, format)
    return module.read(text, reading)


def loads(text: str | bytes, *, format: str | None = None, **options: Unpack[SourceOptions]) -> Any:
    """Return the tree in a text, as `load` does for a file.

    >>> loads("{'outlook': {'sunny': 'play', 'rain': 'stay in'}}").classes
    ('play', 'stay in')
    """
    return named(read_content(text, format, read_options(options)), options)


def named(model: Model, options: SourceOptions) -> Model:
    """Return a model with the user's names for its features and classes."""
    feature_names, class_names = options.get("feature_names"), options.get("class_names")
    if feature_names is not None and isinstance(model, Tree):
        model = name_features(model, feature_names)
    elif feature_names is not None and isinstance(model, Forest):
        names, needed = name_list(feature_names), set(model.used_features)
        trees = tuple(name_features(tree, names, needed) for tree in model)
        features = tuple(replace(feature, gaps=False) for feature in trees[0].features)
        model = replace(model, trees=trees, features=features, order="complete")
    if class_names is None or (isinstance(model, Tree) and not model.has("answer").any()):
        return model
    outputs = named_outputs(model, class_names)
    if isinstance(model, Forest) and model.combine == "mean":
        return replace(
            model, outputs=outputs, trees=tuple(replace(tree, outputs=outputs) for tree in model)
        )
    return replace(model, outputs=outputs)


def load_rows(rows: Any, model: Model, options: SourceOptions) -> Any:
    """Read rows that are given as a path; others come back as they are."""
    if not isinstance(rows, str | os.PathLike):
        return rows
    from treekit.tables.reading import joined, read_parts

    columns = None if (given := options.get("columns")) is None else name_list(given)
    with located(os.fspath(rows)):
        return joined(read_parts(rows, model.feature_names, columns, options.get("encoding")))
