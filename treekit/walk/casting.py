"""Follow a source whose answer depends on the type in which a number comes.

Such a number is replaced by a float64 that takes the same branches, or is refused.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show
from treekit.model.header import Header
from treekit.model.parts import Intake, Move
from treekit.threads import cached_property

_FLOAT16, _FLOAT32, _FLOAT64 = map(np.dtype, "efd")
#: The types that NumPy can compute with in less than float64.
_NARROW = frozenset({bool, *(np.dtype(code).type for code in "?bBhHef")})
_INTEGERS = frozenset({int, *(np.dtype(code).type for code in "iIlLqQ")})
#: What scikit-learn makes of a group of columns: `_WIDE`, `_SINGLE`, either, or maybe float16.
_WIDE, _SINGLE, _EITHER, _HALF = range(4)
#: So many values repay a table that rules most of them out.
_MANY = 512

#: Gives the stand-ins for a column's values, and which of the values are refused.
Cast = Callable[[NDArray[Any]], tuple[NDArray[Any], Any]]


class Given(NamedTuple):
    """How some rows have come."""

    #: The type of a feature's column, or None if it is not there.
    type_of: Callable[[int], Any]
    #: Whether NumPy itself holds a feature's column. Scalers widen all other kinds.
    is_native: Callable[[int], bool]
    #: The columns are those of one array.
    is_array: bool = False
    is_sparse: bool = False


def _taken_as(intake: Intake, given: Given, members: Sequence[int]) -> int:
    kinds = {at: kind for at in members if (kind := given.type_of(at)) is not None}
    if not _NARROW.issuperset(kind.type for kind in kinds.values()):
        return _WIDE
    types, is_native = set(kinds.values()), all(map(given.is_native, kinds))
    if intake == "direct":
        common = np.result_type(*types) if is_native and types else None
        return {_FLOAT32: _SINGLE, _FLOAT16: _HALF}.get(common, _WIDE)  # type: ignore[arg-type]
    if np.result_type(*types, _FLOAT16) == _FLOAT16 and (_FLOAT16 in types or intake == "function"):
        return _HALF
    if types == {_FLOAT32} and is_native:
        return _SINGLE
    return _EITHER if intake == "function" or types & {_FLOAT16, _FLOAT32} else _WIDE


class _Moves:
    """Stretches of numbers that have stand-ins."""

    def __init__(self, moves: Sequence[Move]) -> None:
        rows = np.array([(-np.inf,) * 3, *moves], np.float64)
        self._gap = rows[np.isnan(rows[:, 0]), 2]
        self._low, self._high, self._to = np.ascontiguousarray(rows[~np.isnan(rows[:, 0])].T)

    def may_move(self, value: float) -> bool:
        """Rule out most single values, sooner than a call does."""
        return not value > self._high[self._low.searchsorted(value, "right") - 1]

    def __call__(self, values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
        values = np.ascontiguousarray(values)  # It is read twice, and may be an array's column.
        wide, refused = values.astype(np.float64), np.zeros(len(values), bool)
        if values.dtype == _FLOAT32 and len(values) >= _MANY:
            rows = self._is_near.take(values.view(np.uint32) >> 16).nonzero()[0]
        else:
            rows = np.arange(len(values))
        at = self._low.searchsorted(near := wide.take(rows), "right") - 1
        moved = near <= self._high.take(at)
        rows, stand_ins = rows[moved], self._to.take(at[moved])
        wide[rows], refused[rows] = stand_ins, np.isnan(stand_ins)
        if len(self._gap):
            gaps = np.isnan(values)
            wide[gaps], refused[gaps] = self._gap[0], np.isnan(self._gap[0])
        return wide, refused

    @cached_property
    def _is_near(self) -> NDArray[np.bool_]:
        """For the first 16 bits of a float32: whether a number that has them can be moved."""
        heads = np.arange(1 << 16, dtype=np.uint32) << 16
        with np.errstate(invalid="ignore"):
            ends = np.array([heads, heads + 0xFFFF]).view(np.float32).astype(np.float64)
        at = self._low.searchsorted(np.fmax(*ends), "right") - 1
        return np.fmin(*ends) <= self._high.take(at)


def _unless_moved(each: Sequence[_Moves], values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """Take just the values that no way of rounding sends elsewhere."""
    wide, refused = values.astype(np.float64), np.zeros(len(values), bool)
    for moved, faulty in (moves(values) for moves in each):
        refused |= faulty | ((moved != wide) & (moved == moved))
    return wide, refused


_widened = partial(_unless_moved, ())


def _refused(values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    return values, np.ones(len(values), bool)


def _rounded(kind: Any, values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    return values.astype(kind).astype(np.float64, copy=False), np.zeros(len(values), bool)


class Casting:
    """Which values of a model's features need stand-ins. Get it with `model.derived(Casting)`."""

    def __init__(self, model: Header) -> None:
        self._model = model
        self.features = [at for at, own in enumerate(model.features) if own.depends_on_type]
        self.rounds_integers = any(model.features[at].integers for at in self.features)
        #: A value of any other type is taken as it is, unless it is in a sparse matrix.
        self.types = _NARROW if self.features else frozenset()
        self.types |= _INTEGERS if self.rounds_integers else frozenset()
        self._members: dict[int, list[int]] = defaultdict(list)
        for at, feature in enumerate(model.features if self.features else ()):
            for group in feature.groups:
                self._members[group].append(at)
        self._moves: dict[tuple[int, int], _Moves] = {}

    def casts(self, given: Given) -> dict[int, Cast]:
        """Return the cast of each feature that needs one for some rows."""
        found: dict[int, Cast] = {}
        states: dict[int, int] = {}
        for at in self.features:
            if (kind := given.type_of(at)) is None:
                continue
            integers = self._model.features[at].integers
            if kind.type in _NARROW or (given.is_sparse and self._model.features[at].roundings):
                cast = self._cast(at, given, states)
                if cast is not _widened or kind.type in (np.float16, np.float32):
                    found[at] = cast
            elif integers and kind.kind in "iu":
                found[at] = partial(_rounded, integers if self._is_array(at, given) else _FLOAT64)
        return found

    def _is_array(self, feature: int, given: Given) -> bool:
        """Tell whether a column of integers gets to the source's trees in an array of them."""
        for intake, group, _ in self._model.features[feature].roundings:
            if intake == "integers" and group is not None:
                kinds = map(given.type_of, self._members[group])
                return all(kind is None or kind.kind in "iu" for kind in kinds)
        return given.is_array

    def _cast(self, feature: int, given: Given, states: dict[int, int]) -> Cast:
        """The groups are in the order of the steps, and what one has widened stays wide."""
        dense, special, own = [], {}, []
        for at, (intake, group, moves) in enumerate(self._model.features[feature].roundings):
            if (feature, at) not in self._moves:
                self._moves[feature, at] = _Moves(moves)
            if intake == "integers":
                continue
            if group is None:
                special[intake] = self._moves[feature, at]
                continue
            if group not in states:
                states[group] = _taken_as(intake, given, self._members[group])
            dense.append(self._moves[feature, at])
            own.append(states[group])
        singles = own.count(_SINGLE)
        if _HALF in own and given.type_of(feature).itemsize == 1 and not given.is_sparse:
            return special.get("bytes", _refused)
        if _HALF in own or _WIDE in own[:singles]:
            return _refused
        sparse = [special[key] for key in ("sparse float64", "sparse float32") if key in special]
        if given.is_sparse and sparse:
            return partial(_unless_moved, sparse) if _EITHER in own else sparse[-bool(singles)]
        if _EITHER in own:
            return partial(_unless_moved, dense)
        return dense[singles - 1] if singles else _widened

    def refusal(self, feature: int, value: Any) -> TreekitError:
        """Return the error for a value that has no stand-in."""
        name, kind = show(self._model.feature_names[feature]), np.asarray(value).dtype
        return TreekitError(
            f"{name} is {value} as {kind}, and the model cannot tell how its source would take "
            "that. Ask the source itself, or give dense rows of float64."
        )

    def recast(self, values: Mapping[int, Any], given: Given) -> dict[int, float]:
        """Return the stand-ins for one sample's values."""
        found = {
            at: float(values[at])
            for at in self.features
            if self._model.features[at].integers and type(values.get(at)) in _INTEGERS
        }
        for at, cast in self.casts(given).items():
            kind, value = given.type_of(at), values[at]
            if not isinstance(cast, _Moves) or cast.may_move(float(value)):
                moved, refused = cast(column := np.array([value], kind))
                if refused[0]:
                    raise self.refusal(at, column[0])
                value = moved.item()
            if kind.kind == "f" or value != values[at] or at in found:
                found[at] = float(value)
        return found
