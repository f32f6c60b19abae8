"""Regroup decoded nodes by field, a batch at a time, while the processor's cache holds them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from treekit.model.checks import check_node_count
from treekit.model.columns import COLUMNS, packed

#: What a node has in a field that the file leaves out. For all others it is None.
BLANKS = {name: COLUMNS[name].blank for name in COLUMNS if name not in ("parent", "answer")}
BLANKS |= {"at_most": np.nan, "below": np.nan, "shares": ()}
_NUMBERS = dict.fromkeys(("at_most", "below", "probability", "payoff", "weight", "impurity"), "d")
_NUMBERS |= {"feature": "q", "rows": "q"}


class Fields:
    """The fields of one tree's nodes."""

    def __init__(self) -> None:
        self.size = 0
        #: For each field that some node has: where a batch starts, and its entries.
        self._batches: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        self._shares: list[NDArray[np.float64]] = []

    def add(self, nodes: Sequence[Any]) -> None:
        """Take in the next nodes."""
        check_node_count(self.size + len(nodes))
        each: Any = zip(*map(astuple, nodes), strict=True)
        for name, entries in zip(nodes[0].__struct_fields__, each, strict=True):
            blank = BLANKS.get(name)
            if entries[-1] is blank and entries == (blank,) * len(nodes):
                continue
            if name == "shares":
                self._shares.append(packed(list(chain.from_iterable(entries)), "d"))
                entries = packed(list(map(len, entries)), "q")
            elif name in _NUMBERS:
                entries = packed(entries, _NUMBERS[name])
            self._batches[name].append((self.size, entries))
        self.size += len(nodes)

    def names(self) -> frozenset[str]:
        """Return the names of the fields that some node has."""
        return frozenset(self._batches)

    def __getitem__(self, name: str) -> Any:
        """Return an array of numbers, or else a list. For shares, it has how many each node has."""
        entries: Any
        if name == "shares":
            entries = np.zeros(self.size, np.int64)
        elif name in _NUMBERS:
            entries = np.full(self.size, BLANKS[name], _NUMBERS[name])
        else:
            entries = [BLANKS.get(name)] * self.size
        for start, batch in self._batches.get(name, ()):
            entries[start : start + len(batch)] = batch
        return entries

    def shares(self) -> NDArray[np.float64]:
        """Return all shares, node after node."""
        return np.concatenate(self._shares)
