"""An input's values, cut into cells that some tests tell apart. A set of cells is a bit mask."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from treekit.formats.pmml.fields import last
from treekit.formats.pmml.inputs import Input, numbered
from treekit.formats.pmml.logic import Predicate, Test
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import Branch, Kind

#: A branch for all other values does not list more categories than this.
_MOST_LISTED = 100


class Cells:
    """The stretches of numbers or the categories, then all other values, then missing ones."""

    def __init__(self, source: Input, tests: Iterable[Test]) -> None:
        self.source = source
        self.kind = Kind.NUMERIC if source.is_numeric else Kind.CATEGORICAL
        keys: list[Any]
        if source.is_numeric:
            cuts = {self._key(cut): cut for test in tests for cut, _ in test.stretches}
            keys, position = numbered(sorted(cuts))
            self._cuts = [*map(cuts.__getitem__, keys), TOP]
        else:
            keys, position = source.valid_in_order  # Shared: a field may list very many.
            if more := {own: None for test in tests for own in test.listed if own not in position}:
                keys, position = numbered([*keys, *more])
        self._keys, self._position = keys, position
        #: About the work of making and using them, counted in tests.
        self.cost = len(keys) // (20_000 if keys is source.valid_in_order[0] else 50)
        self.other = 1 << len(keys)
        self.missing = self.other << 1
        self.everything = (self.missing << 1) - 1
        #: The values that the document calls valid.
        self.valid = self.missing - 1 if source.is_numeric else (1 << len(source.valid)) - 1

    def _key(self, cut: Cut) -> float:
        """Return the same key for cuts that no value lies between."""
        end = last(cut)
        return math.floor(end) if self.source.type == "integer" and math.isfinite(end) else end

    def truths(self, test: Test) -> dict[Predicate, int]:
        """Return the cells that have each truth."""
        masks: dict[Predicate, int] = defaultdict(int)
        covered = 0
        for cut, truth in test.stretches:
            below = (2 << self._position[self._key(cut)]) - 1
            masks[truth] |= below ^ covered
            covered = below
        for value, truth in test.listed.items():
            cell = 1 << self._position[value]
            masks[truth] |= cell
            covered |= cell
        masks[test.otherwise] |= (self.missing - 1) ^ covered
        masks[test.missing] |= self.missing
        return masks

    def branch(self, mask: int) -> Branch:
        """Return the branch that takes some cells."""
        missing = bool(mask & self.missing)
        if self.kind == Kind.CATEGORICAL:
            is_rest = mask & self.other and mask.bit_count() > _MOST_LISTED
            values = (
                () if is_rest else tuple(self._keys[at] for at in _bits(mask & (self.other - 1)))
            )
            return Branch(categories=values, missing=missing, other=bool(mask & self.other))
        numbers = mask & (self.missing - 1)
        cuts = [self._cuts[at] for at in _bits(numbers & ~(numbers >> 1))]
        return Branch(cuts[-1] if cuts else None, missing=missing, also=tuple(cuts[:-1]))


def _bits(mask: int) -> list[int]:
    if mask.bit_count() == 1:
        return [mask.bit_length() - 1]
    lowest = (mask & -mask).bit_length() - 1 if mask else 0
    return [at for at, digit in enumerate(bin(mask >> lowest)[:1:-1], lowest) if digit == "1"]
