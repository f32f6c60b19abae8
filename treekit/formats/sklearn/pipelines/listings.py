"""List the categories that each branch of a folded split takes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show
from treekit.formats.sklearn.pipelines.traces import Special, Trace
from treekit.model.checks import MAX_COPIED_VALUES
from treekit.model.parts import Branch
from treekit.model.values import as_category

#: With more categories than this, those that go the way of unknown ones are not listed.
_MOST_LISTED = 32


class Listings:
    """Makes the branches for a whole model. Splits that sort a column alike share theirs."""

    def __init__(self) -> None:
        #: By the identity of a trace's cases: those, as categories, and which are labels or None.
        self._known: dict[int, tuple[Any, ...]] = {}
        self._count = 0

    def branches(self, trace: Trace, sides: Iterable[NDArray[np.int8]]) -> list[list[Branch]]:
        """Return the two branches of each split, given the side of each of a trace's results."""
        made: dict[bytes, list[Branch]] = {}
        return [
            made.get(key := own.tobytes()) or made.setdefault(key, self._pair(trace, own))
            for own in sides
        ]

    def _categories(self, cases: tuple[Any, ...]) -> tuple[Any, ...]:
        if id(cases) not in self._known:
            each = (case if isinstance(case, Special) else as_category(case) for case in cases)
            values = np.fromiter(each, object, len(cases))
            is_none = np.array([case is None for case in cases])
            is_label = np.array([not isinstance(case, Special) for case in cases]) & ~is_none
            self._known[id(cases)] = cases, values, is_label, is_none
        return self._known[id(cases)][1:]

    def _pair(self, trace: Trace, sides: NDArray[np.int8]) -> list[Branch]:
        values, is_label, is_none = self._categories(trace.cases)
        is_few = len(values) <= _MOST_LISTED
        if trace.places:
            places, sides, rest = trace.places(), sides[:-1], sides[-1]
            if is_few or rest != sides[-1]:
                own, sides = sides, np.full(len(values), rest)
                sides[places] = own
            else:
                values, is_label, is_none = values[places], is_label[places], is_none[places]
        missing, other = sides.item(0), sides.item(-1)
        # In a column of objects, scikit-learn tells None from NaN.
        listed = (is_label & (is_few | (sides != other))) | (is_none & (sides != missing))
        self._count += int(np.count_nonzero(listed))
        if self._count > MAX_COPIED_VALUES:
            raise TreekitError(
                f"by {show(trace.name)}, the folded splits would list more than "
                f"{MAX_COPIED_VALUES:,} categories. Load the Pipeline with fold=False, or fit it "
                'with OneHotEncoder(handle_unknown="ignore"), whose splits list one each.'
            )
        return [
            Branch(
                categories=tuple(values[listed & (sides == side)].tolist()),
                missing=side == missing,
                other=side == other,
            )
            for side in (0, 1)
        ]
