"""What a user may have to tell a reader, because the source cannot."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple


class ReadOptions(NamedTuple):
    """See `treekit.load`."""

    left: str | None = None
    ignore: Collection[Any] = ()
    keys: Mapping[str, str] | None = None
    fold: bool = True
    encoding: str | None = None
    #: Only the tree's shape is wanted, so it does not matter which way a tie goes.
    measuring: bool = False
    base_score: float | Iterable[float] | None = None
    objective: str | None = None
    categories: Mapping[Any, Iterable[Any]] | None = None


DEFAULTS = ReadOptions()
