"""The values of samples that come one by one: mappings, Series and sequences."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from treekit.errors import TreekitError, listing, show
from treekit.model.forest import Model
from treekit.model.header import Header
from treekit.model.values import is_missing, plain
from treekit.tables.memory import Keyed, Matrix, Sparse, Table, as_table
from treekit.tables.names import NameFinder
from treekit.walk.casting import Casting, Given
from treekit.walk.inputs import check_width, find_feature, go_by_position, how_given, index_width


def is_mapping(sample: Any) -> bool:
    """Tell whether a sample has its values by key. A DOK matrix is a dict, but has not."""
    return type(sample) is dict or (isinstance(sample, Mapping) and not hasattr(sample, "tocsr"))


def as_values(model: Any, sample: Any) -> Mapping[Any, Any] | list[Any]:
    """Return a sample as a mapping by name, or as a list in the model's order, with stand-ins."""
    values, casting = _as_given(model, sample), model.derived(Casting)
    if not casting.features:
        return values
    is_table, kind = hasattr(sample, "columns"), getattr(sample, "dtype", None)
    is_typed = isinstance(kind, np.dtype) and kind.kind in "fiub"
    each = values if isinstance(values, list) else values.values()
    if not (is_table or hasattr(sample, "tocsr")) and casting.types.isdisjoint(
        [kind.type] if kind and is_typed else map(type, each)
    ):
        return values
    found = _by_feature(model, values)
    if is_table:
        given = how_given(model, as_table(sample))  # type: ignore[arg-type]
    elif is_typed:
        given = Given(
            lambda at: kind if at in found else None,
            lambda _: True,
            not hasattr(sample, "iloc"),
            hasattr(sample, "tocsr"),
        )
    elif isinstance(values, list) and not hasattr(sample, "iloc"):
        common = _type_of(values)
        given = Given(lambda _: common, lambda _: False, is_array=True)
    else:
        given = Given(lambda at: _type_of(found[at]) if at in found else None, lambda _: True)
    return _with_replaced(model, values, casting.recast(found, given))


def values_to_show(
    model: Model, sample: Any, values: Any, end_of: Callable[[Any], int]
) -> dict[int, Any]:
    """Return the sample's own values, to show in place of the stand-ins that `as_values` gave.

    A number that would itself end elsewhere is left out, as it would contradict its branch.
    """
    if values is sample or not (features := model.derived(Casting).features):
        return {}
    given, walked = _by_feature(model, _as_given(model, sample)), _by_feature(model, values)

    def ends_alike(at: int) -> bool:
        if is_missing(given[at]) or (value := plain(given[at])) == walked[at]:
            return True
        with suppress(TreekitError):  # The other way may ask for a value that the sample lacks.
            return end_of(_with_replaced(model, values, {at: value})) == end_of(values)
        return False

    return {at: given[at] for at in features if at in given and ends_alike(at)}


def _with_replaced(model: Header, values: Any, new: Mapping[int, Any]) -> Any:
    if isinstance(values, list):
        return [new.get(at, value) for at, value in enumerate(values)]
    return {**values, **{model.feature_keys[at]: value for at, value in new.items()}}


def _type_of(values: Any) -> Any:
    try:
        return np.asarray(values).dtype
    except ValueError:
        return np.dtype(object)


def _by_feature(model: Header, values: Mapping[Any, Any] | list[Any]) -> dict[int, Any]:
    """Return the values that a sample has."""
    if isinstance(values, list):
        return dict(enumerate(values))
    found = {}
    for at, key in enumerate(model.feature_keys):
        with suppress(TreekitError):
            found[at] = values[key] if key in values else find_value(model, values, at)
    return found


def _as_given(model: Header, sample: Any) -> Mapping[Any, Any] | list[Any]:
    if is_mapping(sample):
        return sample
    if hasattr(sample, "columns") or hasattr(sample, "tocsr"):
        table = as_table(sample.reshape(1, -1) if getattr(sample, "ndim", 2) == 1 else sample)
        if not isinstance(table, Table) or table.length != 1:
            raise TreekitError(
                "the sample is a table without exactly one row. Use predict for tables."
            )
        names = table.names
        values = (
            _sparse_values(model, table.matrix)
            if isinstance(table, Sparse)
            else [table.column(at)[0] for at in range(table.width)]
        )
    else:
        names, values = _names_and_values(model, sample)
    if names is not None and not go_by_position(model, names):
        named = dict(zip(names, values, strict=True))
        if model.is_named or all(name in named for name in model.feature_names):
            return named
        values = values[index_width(names) :]
    check_width(model, len(values))
    return values


def _sparse_values(model: Header, row: Any) -> list[Any]:
    values, stored = row.toarray()[0].tolist(), set(row.indices.tolist())
    for at, feature in enumerate(model.features[: len(values)]):
        if feature.sparse_missing and at not in stored:
            values[at] = np.nan
    return values


def _names_and_values(model: Header, sample: Any) -> tuple[Sequence[Any] | None, list[Any]]:
    if hasattr(sample, "keys") and hasattr(sample, "tolist"):  # A pandas Series.
        return list(sample.keys()), sample.tolist()
    if isinstance(sample, np.void) and sample.dtype.names:
        return sample.dtype.names, list(sample.item())
    if isinstance(sample, list | tuple):
        return getattr(sample, "_fields", None), list(sample)
    if hasattr(sample, "__array__") and np.ndim(sample):
        array = np.asanyarray(sample)
        if array.shape[:-1] in ((), (1,)):
            return None, array.tolist() if array.ndim == 1 else array.tolist()[0]
    elif isinstance(sample, Sequence) and not isinstance(sample, str | bytes):
        return None, list(sample)
    raise TreekitError(
        f"{show(sample)} is not one sample. Give the values of the features "
        f"({listing(model.feature_names)}) as a mapping or a list; for many samples, use predict."
    )


def find_value(model: Header, sample: Mapping[Any, Any], feature: int) -> Any:
    """Return a feature's value from a mapping that does not have its exact key."""
    names, name = list(sample), model.feature_names[feature]
    if (default := model.features[feature].default) is not None:
        if paired := [key for key in names if isinstance(key, str) and key.startswith(f"{name}=")]:
            raise TreekitError(
                f"the key {show(paired[0])} was taken for the feature {show(name)} and a value. "
                "Load the Pipeline with fold=False."
            )
        return default
    finder = NameFinder(names, model.feature_names)
    found = find_feature(model, finder, feature)
    counts_from_1 = not model.is_named and find_feature(model, finder, 0) is None
    if counts_from_1 and find_feature(model, finder, len(model.features)) is not None:
        raise TreekitError(
            f"the sample's names ({listing(names)}) seem to count from 1, but the tree's features "
            "have no names and count from 0. Pass feature_names."
        )
    if found is None:
        way_out = (
            "Add it" if model.is_named else "The tree's features have no names: pass feature_names"
        )
        raise TreekitError(
            f"the sample lacks {show(name)}, which the tree asks about. It has "
            f"{listing(names) or 'nothing'}. {way_out}."
        )
    return sample[names[found]]


def samples_as_table(model: Header, samples: Sequence[Any]) -> Table:
    """Return samples as columns. A name that a mapping lacks counts as a missing value."""
    rows = [as_values(model, sample) for sample in samples]
    named = [
        row if isinstance(row, Mapping) else dict(zip(model.feature_names, row, strict=False))
        for row in rows
    ]
    defaults: dict[Any, Any] = {
        part.name: part.default for part in model.features if part.default is not None
    }
    names = list({name: None for row in named for name in row} | defaults)
    return Keyed(
        names, [[row.get(name, defaults.get(name)) for row in named] for name in names], len(named)
    )


def values_by_feature(model: Header, used: Sequence[int], samples: list[Any]) -> Table | None:
    """Return samples as a table with a column for each feature, or None if one lacks a value."""
    keys = [model.feature_keys[at] for at in used]
    try:
        rows = [
            [row[at] for at in used]
            if isinstance(row := as_values(model, sample), list)
            else [
                row[key] if key in row else find_value(model, row, at)
                for at, key in zip(used, keys, strict=True)
            ]
            for sample in samples
        ]
    except TreekitError:
        return None
    if model.order != "unknown" and all(
        isinstance(value, float) or (type(value) is int and abs(value) < 2**53)
        for row in rows
        for value in row
    ):
        array = np.zeros((len(rows), len(model.features)))
        array[:, used] = np.reshape(rows, (len(rows), len(used)))
        return Matrix(array)
    columns = dict(zip(used, zip(*rows, strict=True), strict=False))
    return Table(
        model.feature_names, [columns.get(at, ()) for at in range(len(model.features))], len(rows)
    )


def value_of(model: Header, sample: Any, feature: int) -> Any:
    """Return one feature's value in a sample of any kind."""
    values, key = as_values(model, sample), model.feature_keys[feature]
    if isinstance(values, Mapping):
        return values[key] if key in values else find_value(model, values, feature)
    return values[feature]
