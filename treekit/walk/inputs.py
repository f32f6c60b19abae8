"""Where each feature is to be found among named or numbered columns."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from treekit.errors import TreekitError, listing
from treekit.model.forest import Model
from treekit.model.header import Header
from treekit.tables.memory import Matrix, Sparse, Table
from treekit.tables.names import NameFinder
from treekit.walk.casting import Given

#: What pandas and R call the row labels that they save as first columns.
_INDEX_NAME = re.compile(r"\s*|Unnamed: \d+(?:\.\d+)?")
_NAMES_OF_POSITIONS = ("x{}", "{}", "feature {}", "x[{}]", "f{}", "column {}")


class Listed(Matrix):
    """Rows that came as lists of numbers."""


def check_width(model: Header, width: int) -> None:
    """Refuse values without names, unless their order and number are the model's."""
    if model.order == "unknown":
        raise TreekitError(
            "the values have no names, and the tree knows its features "
            f"({listing(model.feature_names)}) "
            "by name only. Name the values, or give their order with feature_names."
        )
    needed = len(model.features)
    if width < needed or (model.order == "complete" and width > needed):
        raise TreekitError(
            f"there are {width} values to a row, but the tree takes "
            f"{'at least ' * (model.order == 'partial')}{needed} ({listing(model.feature_names)}). "
            "Give one for each, in that order, or name them."
        )


def find_columns(model: Header, table: Table, used: Sequence[int]) -> dict[int, int]:
    """Return the column of each used feature."""
    names, skipped = table.names, index_width(table.names)
    if names is not None and not go_by_position(
        model, names[skipped : table.width], keyed=table.is_keyed
    ):
        finder = NameFinder(names, model.feature_names)
        # Columns called x1 to x4 are not the features x0 to x3, so unnamed ones must all be found.
        needed = used if model.is_named else range(len(model.features))
        found = {at: find_feature(model, finder, at) for at in needed}
        lacking = [model.feature_names[at] for at in needed if found[at] is None]
        is_too_narrow = model.order == "partial" and table.width < len(model.features)
        if not lacking or (is_too_narrow and all(found[at] is not None for at in used)):
            return {at: found[at] or 0 for at in used}
        if model.is_named:
            raise TreekitError(
                f"the rows lack {listing(lacking)}, which the tree asks about. Their columns are "
                f"{listing(names)}. Add or rename columns."
            )
        _check_not_printed_names(model, finder, used)
    if used:
        check_width(model, table.width - skipped)
    return {at: at + skipped for at in used}


def index_width(names: Sequence[Any] | None) -> int:
    """Count the columns of a saved index, which come before the first that has a name."""
    named = (at for at, name in enumerate(names or ()) if not _INDEX_NAME.fullmatch(str(name)))
    return next(named, 0)


def _check_not_printed_names(model: Header, finder: NameFinder, used: Sequence[int]) -> None:
    """A printout's "feature_1" is the second column, unless it is a column's real name."""
    is_printed = getattr(model, "rounded", False)
    if is_printed and used and all(finder.find(f"feature {at}") is not None for at in used):
        raise TreekitError(
            f"the printed tree's feature_{used[0]} could be the column of that name, or column "
            f"{used[0]} counting from 0. For the first, pass feature_names=['feature_0', "
            "'feature_1', ...]; for the second, pass the columns' names as feature_names."
        )


def present_features(model: Model, table: Table, wanted: Sequence[int]) -> list[int]:
    """Return the used features, and those of the other wanted ones that a table has."""
    finder, used = NameFinder(table.names or (), model.feature_names), set(model.used_features)
    return [at for at in wanted if at in used or find_feature(model, finder, at) is not None]


def how_given(model: Model, table: Table) -> Given:
    """Return the types of the features' columns in a table."""
    if isinstance(table, Matrix | Sparse):
        kind = table.array.dtype if isinstance(table, Matrix) else table.matrix.dtype
        is_native = not isinstance(table, Listed)
        return Given(lambda _: kind, lambda _: is_native, True, isinstance(table, Sparse))
    everything = range(len(model.features))
    try:
        places = find_columns(model, table, everything)
    except TreekitError:
        places = find_columns(model, table, present_features(model, table, everything))
    stored = cache(lambda at: table.storage(places[at]))
    return Given(
        lambda at: stored(at).dtype if at in places else None, lambda at: stored(at).is_native
    )


def find_feature(model: Header, finder: NameFinder, feature: int) -> int | None:
    """Find a feature by its name or, if it has none, by any usual name for its position."""
    if model.is_named:
        return finder.find(model.feature_names[feature])
    found = (finder.find(form.format(feature)) for form in _NAMES_OF_POSITIONS)
    return next((position for position in found if position is not None), None)


def go_by_position(model: Header, names: Sequence[Any], *, keyed: bool = False) -> bool:
    """Tell whether values' names are mere numbers, which say nothing of the features."""
    if model.order == "unknown" or (
        model.is_named and all(map(str.isdecimal, model.feature_names))
    ):
        return False
    fits = model.order == "complete" and len(names) == len(model.features)
    if fits and not (model.is_named or keyed):
        # scikit-learn ignores such names in any order, when it fits and when it predicts.
        return all(str(name).isdecimal() for name in names)
    return list(names) == list(range(len(names)))
