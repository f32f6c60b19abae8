"""XGBoost: live models, saved JSON and UBJSON, and dumps. No file needs the library."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats.boosting import expecting
from treekit.formats.options import ReadOptions
from treekit.formats.registry import check_answers_by_trees
from treekit.formats.xgboost.fields import take_trees
from treekit.formats.xgboost.model import Wrapper, read_model
from treekit.model.forest import Forest

#: The decoder makes room for an array before it reads it. XGBoost writes none with 2**24 entries,
#: and none whose entries take no bytes.
_VAST = re.compile(rb"\[(?<=[a-z]\[)(\$[ZTFN]#|(\$[A-Za-z])?#(L\0\0\0(?!\0\0)|l[^\0]))")


@collection_paused()
def read(text: str, options: ReadOptions) -> Forest:
    """Return the forest in the JSON that `save_model` writes."""
    with expecting("XGBoost model"):
        return read_model(from_json(text, cache_strings="keys"), options)


def read_bytes(data: bytes, options: ReadOptions) -> Forest:
    """Return the forest in the UBJSON that `save_model` writes."""
    if data.startswith(b"binf"):
        raise TreekitError(
            "XGBoost's old binary format is not supported. Load it with an XGBoost before 3.1, "
            "and save it as .json."
        )
    return _read_binary(data, options, None)


@collection_paused()
def _read_binary(data: bytes, options: ReadOptions, wrapper: Wrapper | None) -> Forest:
    import ubjson  # type: ignore[import-untyped]

    with expecting("XGBoost model"):
        data, trees = take_trees(data)
        if wrapper is None and _VAST.search(data):
            raise ValueError("an array is too long")
        try:
            document = ubjson.loadb(data)
        except (MemoryError, RecursionError, SystemError) as error:
            raise ValueError("it is too long or too deeply nested") from error
        return read_model(document, options, wrapper, trees)


def from_object(source: Any, options: ReadOptions) -> Forest:
    """Return the forest in a booster, an estimator, or a saved model's parsed JSON."""
    if isinstance(source, Mapping):
        with expecting("XGBoost model"):
            return read_model(source, options)
    check_answers_by_trees(source, options)
    if hasattr(source, "save_raw"):
        booster, wrapper = source, Wrapper()
    elif not hasattr(source, "get_booster"):
        raise TreekitError(
            f"a {type(source).__name__} is no model. Give a Booster or an estimator."
        )
    elif source.__sklearn_is_fitted__():
        classes = getattr(source, "classes_", False)
        booster, wrapper = source.get_booster(), Wrapper(True, classes, source.missing)
    else:
        raise TreekitError(
            f"this {type(source).__name__} is not fitted. Call its fit method first."
        )
    with expecting("XGBoost model"):
        data = bytes(booster.save_raw("ubj"))
    return _read_binary(data, options, wrapper)
