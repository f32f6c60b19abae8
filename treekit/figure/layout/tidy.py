"""Tidy top-down placement of boxes of any width, in rows, in linear time."""

from collections.abc import Sequence


class _Contour:
    """How far a subtree reaches to one side of its root on each level, the deepest first."""

    __slots__ = ("reach", "shift")

    def __init__(self, reach: float) -> None:
        # `shift` is added to every entry, so that moving a subtree takes one step.
        self.reach, self.shift = [reach], 0.0

    def at(self, level: int) -> float:
        return self.reach[-1 - level] + self.shift


def tidy(parents: Sequence[int], widths: Sequence[float], gap: float) -> list[float]:
    """Return the centre of each box, given in preorder, with the root's at 0.

    A parent is centred between the centres of its first and last child.

    >>> tidy([-1, 0, 0], [10, 10, 30], gap=5)
    [0.0, -12.5, 12.5]
    """
    offsets = [0.0] * len(parents)
    # Each finished subtree under a node, from the right: its root, and its left and right contour.
    below: dict[int, list[tuple[int, _Contour, _Contour]]] = {}
    for node in range(len(parents) - 1, -1, -1):
        half = widths[node] / 2
        if node in below:
            children, lefts, rights = zip(*reversed(below.pop(node)), strict=True)
            # Packing from each side and averaging spreads small subtrees evenly between large ones.
            forward, backward = _pack(lefts, rights, gap), _pack(rights[::-1], lefts[::-1], gap)
            places = [
                (one - other) / 2 for one, other in zip(forward, reversed(backward), strict=True)
            ]
            middle = (places[0] + places[-1]) / 2
            places = [place - middle for place in places]
            for child, place in zip(children, places, strict=True):
                offsets[child] = place
            left = _merge(lefts[::-1], [-place for place in reversed(places)], half)
            right = _merge(rights, places, half)
        else:
            left, right = _Contour(half), _Contour(half)
        below.setdefault(parents[node], []).append((node, left, right))
    for node in range(1, len(parents)):
        offsets[node] += offsets[parents[node]]
    return offsets


def centres_from_left(
    parents: list[int], widths: list[float], gap: float
) -> tuple[list[float], float]:
    """Return each box's centre measured from the left edge, and the total width."""
    centres = tidy(parents, widths, gap)
    left = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    right = max(centre + width / 2 for centre, width in zip(centres, widths, strict=True))
    return [centre - left for centre in centres], right - left


def level_maxima(levels: list[int], values: list[float]) -> list[float]:
    """Return the largest value on each level."""
    maxima = [0.0] * (max(levels) + 1)
    for level, value in zip(levels, values, strict=True):
        maxima[level] = max(maxima[level], value)
    return maxima


def _pack(near: Sequence[_Contour], far: Sequence[_Contour], gap: float) -> list[float]:
    """Put each subtree as close as it can be to those before it."""
    places: list[float] = []
    exposed: list[int] = []  # Earlier subtrees that later ones can touch, the deepest first.
    for at, contour in enumerate(near):
        depth, level, place = len(contour.reach), 0, 0.0
        while exposed and level < depth:
            other = exposed[-1]
            other_depth = len(far[other].reach)
            for shared in range(level, min(depth, other_depth)):
                place = max(place, places[other] + far[other].at(shared) + gap + contour.at(shared))
            level = other_depth
            if other_depth <= depth:
                exposed.pop()
        places.append(place)
        exposed.append(at)
    return places


def _merge(contours: Sequence[_Contour], places: Sequence[float], own: float) -> _Contour:
    """Return a parent's contour, reusing the deepest child's. The outermost child comes last."""
    deepest = max(range(len(contours)), key=lambda at: len(contours[at].reach))
    merged = contours[deepest]
    merged.shift += places[deepest]
    for contour, place in zip(contours[deepest + 1 :], places[deepest + 1 :], strict=True):
        moved = contour.shift + place - merged.shift
        merged.reach[-len(contour.reach) :] = [reach + moved for reach in contour.reach]
    merged.reach.append(own - merged.shift)
    return merged
