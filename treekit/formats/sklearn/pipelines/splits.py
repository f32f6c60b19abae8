"""Restate a threshold on a preprocessed column as branches on the user's own column."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.formats.sklearn.pipelines.listings import Listings
from treekit.formats.sklearn.pipelines.searching import identity
from treekit.formats.sklearn.pipelines.traces import Probe, Special, Stretch, Trace, UnfoldableError
from treekit.model.codes import routed_split
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import NONE, Branch, Kind
from treekit.model.tree import Tree
from treekit.model.values import plain
from treekit.walk.plain import halves
from treekit.walk.router import Router, as_number

_FLOAT32_STEP = 2.0**-23
_NOISE_SAMPLE = 256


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


def fold_splits(
    probe: Probe, sortings: Sequence[Sorting], listings: Listings
) -> tuple[Kind, list[list[Branch]]]:
    """Return the two branches of each split on one column."""
    trace = probe.trace
    results = [plain(result) for result in trace.results()]
    if trace.curve and not all(own.bounds for own in sortings):
        raise UnfoldableError
    if trace.has_categories:
        kind, found = Kind.CATEGORICAL, listings.branches(trace, _sides(results, sortings))
    else:
        cuts = dict(zip(probe.limits.tolist(), probe.cuts.tolist(), strict=True))
        kind, found = Kind.NUMERIC, []
        for own in sortings:
            inner = (cuts[bound] if trace.curve else math.inf for bound in own.bounds[:-1])
            stretches = [Stretch(*pair) for pair in pairwise([-math.inf, *inner, math.inf])]
            rest = list(zip(stretches, own.sides or [0], strict=True))
            found.append(_by_number(trace.cases, [_side(own, each) for each in results], rest))
    if any(branch == Branch() for pair in found for branch in pair):
        raise UnfoldableError
    return kind, found


def _side(sorting: Sorting, result: Any) -> int:
    side = None if isinstance(result, Special) else sorting.route(result)
    return NONE if side is None else side


def _sides(results: Sequence[Any], sortings: Sequence[Sorting]) -> Iterator[NDArray[np.int8]]:
    """Yield the side of each of many results, split after split."""
    numbers = np.array([result if type(result) is float else np.nan for result in results])
    odd = np.isnan(numbers).nonzero()[0].tolist()
    for own in sortings:
        sides = np.array([*own.sides, NONE], np.int8)[np.searchsorted(own.bounds, numbers)]
        for at in odd if own.bounds else range(len(results)):
            sides[at] = _side(own, results[at])
        yield sides


def _by_number(
    cases: Sequence[Any], sides: list[int], rest: list[tuple[Stretch, int]]
) -> list[Branch]:
    """Paint the number line: each case where it applies, and else the stretches of the rest."""
    layers = []
    for case, side in zip(cases, sides, strict=True):
        if isinstance(case, int | float):
            case = Stretch(math.nextafter(case, -math.inf), float(case))
        if isinstance(case, Stretch) and side != NONE:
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
    missing = sides[0]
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
