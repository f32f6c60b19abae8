"""Find the numbers that the steps send another way if they come as float32 or in a sparse matrix.

Each gets a stand-in: a float64 that the folded splits send that way.
"""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement, compress
from typing import Any, NamedTuple

import numpy as np

from treekit.formats.sklearn.pipelines.searching import crossings
from treekit.formats.sklearn.pipelines.traces import (
    Group,
    Probe,
    Special,
    Stage,
    Stretch,
    each_or_refused,
    in_range,
)
from treekit.model.float32 import floor32
from treekit.model.parts import Intake, Move

_MOST = float(np.finfo(np.float64).max)
_REFUSE_ALL: tuple[Move, ...] = ((None, None, None), (-_MOST, _MOST, None))
_BYTES = range(-128, 256)
_SPARSE: dict[Intake, Any] = {"sparse float32": np.float32, "sparse float64": np.float64}


def roundings(
    probes: Sequence[Probe], *, takes_sparse: bool
) -> Iterator[tuple[Intake, Group | None, tuple[Move, ...]]]:
    """Yield the entries of `Feature.roundings`, from all that is asked about one source."""
    probes = [probe for probe in probes if len(probe.limits)]
    stages = [stage for probe in probes for stage in probe.trace.stages]
    groups = sorted(
        dict.fromkeys(stage.group for stage in stages if stage.group),
        key=lambda group: len(group.sources),
    )
    for at, group in enumerate(groups):
        run = _Run(np.float32, dict.fromkeys(groups[: at + 1], np.float32))
        yield group.intake, group, _moves(probes, run)
    if any(group.intake == "function" for group in groups):
        yield "bytes", None, _byte_moves(probes, groups)
    if not takes_sparse:
        yield from ((intake, None, _REFUSE_ALL) for intake in _SPARSE)
    elif any(stage.on_sparse for stage in stages):
        with suppress(ValueError, TypeError):  # The steps take no sparse matrix.
            yield from [
                (intake, None, _moves(probes, _Run(kind, dict.fromkeys(groups, kind), True)))
                for intake, kind in _SPARSE.items()
            ]


class _Run(NamedTuple):
    """One way for the steps to compute."""

    #: The type of the rows.
    kind: Any
    #: The type that each group is computed in, unless it is float64.
    kinds: Mapping[Any, Any]
    is_sparse: bool = False

    def through(self, stages: Sequence[Stage], values: Any) -> Any:
        for function, group, lowest, on_sparse in stages:
            values = np.asarray(values, self.kinds.get(group, np.float64))
            values = ((self.is_sparse and on_sparse) or function)(in_range(values, lowest))
        return values


_USUAL = _Run(np.float64, {})


def _differing(run: _Run, stages: Sequence[Stage], limits: Any, values: Iterable[Any]) -> list[Any]:
    """Return those of some values that a run takes to the other side of a limit."""
    numbers = [value for value in values if isinstance(value, int | float) and value == value]
    if not (stages and numbers):
        return []

    def sides(run: _Run) -> list[Any]:
        return each_or_refused(lambda some: limits.searchsorted(run.through(stages, some)), numbers)

    return list(compress(numbers, map(operator.ne, sides(run), sides(_USUAL))))


def _byte_moves(probes: Sequence[Probe], groups: Sequence[Group]) -> tuple[Move, ...]:
    """Refuse the 8-bit integers for which it matters that NumPy's functions make them float16."""
    refused = set()
    for halves, singles in combinations_with_replacement(range(1, len(groups) + 1), 2):
        kinds: dict[Group, Any] = dict.fromkeys(groups[:singles], np.float32)
        run = _Run(np.float16, kinds | dict.fromkeys(groups[:halves], np.float16))
        for trace, limits, _ in probes:
            for values, start, _ in trace.constants:
                if _differing(run, trace.stages[start:], limits, values()):
                    return _REFUSE_ALL
            refused.update(_differing(run, trace.stages, limits, _BYTES if trace.curve else ()))
    return tuple((float(number), float(number), None) for number in sorted(refused))


def _moves(probes: Sequence[Probe], run: _Run) -> tuple[Move, ...]:
    cuts, places = [np.zeros(0)], [np.zeros(0)]
    filled: dict[Any, float] = {}
    for trace, limits, own in probes:
        if trace.curve:
            if run.is_sparse and limits.searchsorted(
                run.through(trace.stages, [0])
            ) != own.searchsorted(0):
                return _REFUSE_ALL  # An entry that is not stored can have no stand-in.
            found = crossings(partial(run.through, trace.stages), limits, own, run.kind)
            cuts += [own, own]
            places += list(found)
        for values, start, cases in trace.constants:
            if _differing(run, trace.stages[start:], limits, values()):
                if cases is None:
                    return _REFUSE_ALL
                # The number filled in can stand in, unless another column tells it from a gap.
                is_alone = not start and sum(bool(probe.trace.stages) for probe in probes) == 1
                filled |= dict.fromkeys(cases, values()[0] if is_alone else np.nan)
    return _Stretches(np.concatenate(cuts), np.concatenate(places), run.kind).moves(filled)


class _Stretches:
    """The stretches between the places where a run really cuts, and what can stand in for each."""

    def __init__(self, cuts: Any, places: Any, kind: Any) -> None:
        order, self._kind = np.argsort(places), kind
        self._last = np.append(places[order], np.inf)
        #: A float64 above `_low`, and up to `_high`, is on the stretch's side of each of the cuts.
        self._low = np.maximum.accumulate(np.append(-np.inf, cuts[order]))
        self._high = np.minimum.accumulate(np.append(np.inf, cuts[order[::-1]]))[::-1]

    def _floor(self, numbers: Any) -> Any:
        return floor32(numbers).astype(np.float64) if self._kind is np.float32 else numbers

    def _next(self, numbers: Any) -> Any:
        return np.nextafter(self._floor(numbers).astype(self._kind), np.inf).astype(np.float64)

    def _stand_in(self, number: float) -> float:
        if number != number:
            return number
        at = self._last.searchsorted(number := float(self._kind(number)))
        low, high = np.nextafter(self._low[at], np.inf), self._high[at]
        return min(max(number, low), high) if low <= high else np.nan

    def moves(self, filled: dict[Any, float]) -> tuple[Move, ...]:
        """Return the moves. `filled` has a number for some raw cases, or NaN to refuse them."""
        first, last = self._next(np.append(-np.inf, self._last[:-1])), self._last
        low, high = self._low, self._high
        is_whole, whole = low >= high, np.full(len(low), np.nan)
        for case, number in filled.items():
            if isinstance(case, int | float):
                case = Stretch(np.nextafter(case, -np.inf), case)
            if isinstance(case, Stretch):
                inside = (case.low <= low) & (high <= case.high) & (low < high)
                is_whole, whole[inside] = is_whole | inside, self._stand_in(number)
        found = np.hstack(
            [
                np.array([first, last, whole])[:, is_whole],
                np.array([first, np.minimum(last, self._floor(low)), np.nextafter(low, np.inf)])[
                    :, ~is_whole
                ],
                np.array([np.maximum(first, self._next(high)), last, high])[:, ~is_whole],
            ]
        )
        found = found[:, (found[0] <= found[1]) & (found[0] < np.inf)]
        rows = found[:, found[0].argsort()].clip(-_MOST, _MOST).T.tolist()
        if Special.MISSING in filled:
            rows.insert(0, [None, None, float(self._stand_in(filled[Special.MISSING]))])
        return tuple((low, high, to if to == to else None) for low, high, to in rows)
