"""What a user may have to tell a reader, because the source cannot."""

from collections.abc import Collection
from typing import Any, NamedTuple


class ReadOptions(NamedTuple):
    """See `treekit.load`."""

    left: str | None = None
    ignore: Collection[Any] = ()
