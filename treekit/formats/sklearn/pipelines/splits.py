"""Restate a threshold on a preprocessed column as branches on the user's own column."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from treekit.formats.sklearn.pipelines.searching import identity
from treekit.formats.sklearn.pipelines.traces import Probe, Special, Stretch, Trace, UnfoldableError
from treekit.model.codes import routed_split
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import Branch, Kind
from treekit.model.tree import Tree
from treekit.model.values import as_category, plain
from treekit.walk.plain import halves
from treekit.walk.router import Router, as_number

#: With more categories than this, those that go the way of unknown ones are not listed.
_MOST_LISTED = 32
_FLOAT32_STEP = 2.0**-23
_NOISE_SAMPLE = 256

Sides = list[int | None]


class Sorting(NamedTuple):
    """How a two-way split sorts values into its sides, 0 and 1."""

    #: Ascending bounds, and the side of the numbers up to each. Empty for categories.
    bounds: Sequence[float]
    sides: Sequence[int]
    route: Callable[[Any], int | None]


def sorting_of(tree: Tree, node: int) -> Sorting:
    """Return how a node sorts values."""
    bound, low, high = (part.item(node) for part in tree.derived(halves))
    if bound != bound or low > high:
        router = Router(routed_split(tree, node), float32=tree.float32)
        return Sorting(router.bounds, router.ascending, router.route)
    missing = int(tree.missing[high])

    def route(value: Any) -> int | None:
        number = as_number(value)
        return None if number is None else missing if number != number else int(number > bound)

    return Sorting((bound, math.inf), (0, 1), route)


def searched(trace: Trace, sortings: Sequence[Sorting], float32: bool) -> tuple[Probe, Any]:
    """Find the raw cuts, and how far they move, typically, with the rounding of a threshold."""
    bounds = np.array([bound for own in sortings for bound in own.bounds[:-1]], float)
    if not float32 or trace.curve in (None, identity) or not len(bounds):
        return trace.probe(bounds), None
    some = bounds[:: len(bounds) // _NOISE_SAMPLE + 1]
    shifted = some + 2 * _FLOAT32_STEP * abs(some).clip(1)
    _, limits, cuts = trace.probe(np.append(bounds, shifted))
    typical = float(np.median(cuts[limits.searchsorted(shifted)] - cuts[limits.searchsorted(some)]))
    own = np.unique(limits.searchsorted(bounds))
    noise = float(f"{typical:.1e}") if 0 < typical < math.inf else None
    return Probe(trace, limits[own], cuts[own]), noise


def fold_splits(probe: Probe, sortings: Sequence[Sorting]) -> tuple[Kind, list[list[Branch]]]:
    """Return the two branches of each split on one column."""
    trace = probe.trace
    results = [plain(result) for result in trace.results()]
    distinct = {result for result in results if not isinstance(result, Special)}
    routes = ({result: own.route(result) for result in distinct} for own in sortings)
    sides = [list(map(own.get, results)) for own in routes]
    if trace.curve and not all(own.bounds for own in sortings):
        raise UnfoldableError
    if Special.UNKNOWN in trace.cases:
        kind, found = Kind.CATEGORICAL, [_by_category(trace.cases, each) for each in sides]
    else:
        cuts = dict(zip(probe.limits.tolist(), probe.cuts.tolist(), strict=True))
        kind, found = Kind.NUMERIC, []
        for own, each in zip(sortings, sides, strict=True):
            edges = [
                -math.inf,
                *(cuts[b] if trace.curve else math.inf for b in own.bounds[:-1]),
                math.inf,
            ]
            stretches = [Stretch(*pair) for pair in pairwise(edges)]
            rest = list(zip(stretches, own.sides or [0], strict=True))
            found.append(_by_number(trace.cases, each, rest))
    if any(branch == Branch() for pair in found for branch in pair):
        raise UnfoldableError
    return kind, found


def _by_category(cases: Sequence[Any], sides: Sides) -> list[Branch]:
    missing, other = sides[cases.index(Special.MISSING)], sides[cases.index(Special.UNKNOWN)]
    listed: dict[int | None, list[Any]] = {0: [], 1: [], None: []}
    for case, side in zip(cases, sides, strict=True):
        # In a column of objects, scikit-learn tells None from NaN.
        if not isinstance(case, Special) and not (case is None and side == missing):
            listed[side].append(as_category(case))
    if len(cases) > _MOST_LISTED:
        listed[other] = [case for case in listed[other] if case is None]
    return [
        Branch(categories=tuple(listed[side]), missing=side == missing, other=side == other)
        for side in (0, 1)
    ]


def _by_number(cases: Sequence[Any], sides: Sides, rest: list[tuple[Stretch, int]]) -> list[Branch]:
    """Paint the number line: each case where it applies, and else the stretches of the rest."""
    layers = []
    for case, side in zip(cases, sides, strict=True):
        if isinstance(case, int | float):
            case = Stretch(math.nextafter(case, -math.inf), float(case))
        if isinstance(case, Stretch) and side is not None:
            layers.append((case, side))
    layers += rest
    edges = sorted({edge for stretch, _ in layers for edge in stretch})
    painted = [
        (high, next(side for own, side in layers if own.low <= low < own.high))
        for low, high in pairwise(edges)
    ]
    cuts: list[list[Cut]] = [[], []]
    for (high, side), (_, following) in pairwise([*painted, (math.inf, -1)]):
        if side != following:
            cuts[side].append(_shortest(high))
    missing = sides[cases.index(Special.MISSING)]
    return [
        Branch(own[-1] if own else None, missing=side == missing, also=tuple(own[:-1]))
        for side, own in enumerate(cuts)
    ]


def _shortest(bound: float) -> Cut:
    """Write "up to 29.999999999999996" as "below 30"."""
    above = math.nextafter(bound, math.inf)
    if bound == math.inf:
        return TOP
    return (
        Cut(above + 0.0, False)
        if len(repr(above)) + 3 < len(repr(bound)) or above == 0
        else Cut(bound, True)
    )
