"""A table's columns, by the names or positions that a user gives."""

from typing import Any

import numpy as np

from treekit.errors import TreekitError, listing, show
from treekit.model.parts import feature_label
from treekit.model.values import plain
from treekit.tables.memory import Table
from treekit.tables.names import NameFinder


class Headings:
    """A table's column names. Where it has none, they are x0, x1 and so on."""

    def __init__(self, table: Table) -> None:
        given = list(range(table.width) if table.names is None else table.names[: table.width])
        self.known = given != list(range(table.width))
        self.names = [str(name) if self.known else feature_label(name) for name in given]
        self._numbered = {name: at for at, name in enumerate(given) if type(name) is int}
        if table.is_text:
            self.names = [name.strip() for name in self.names]
            # A separator at the end of each line makes an empty column.
            while (
                self.names
                and not (self.known and self.names[-1])
                and table.is_blank(len(self.names) - 1)
            ):
                self.names.pop()

    def rename(self, names: list[str], target: int | None) -> None:
        """Take the user's names, for every column or for all but the target."""
        if target is not None and len(names) == len(self.names) - 1:
            names = [*names[:target], self.names[target], *names[target:]]
        if len(names) != len(self.names):
            raise TreekitError(
                f"feature_names has {len(names)} names for "
                f"{len(self.names) - (target is not None)} "
                "features. Give one for each, in order."
            )
        self.names, self.known = names, True

    def find(self, key: Any, role: str) -> int:
        """Return the position of a column."""
        key, width = plain(key), len(self.names)
        if type(key) is int and (key in self._numbered or -width <= key < width):
            return self._numbered.get(key, key % width)
        if (position := NameFinder(self.names, [str(key)]).find(str(key))) is None:
            raise TreekitError(
                f"there is no column {show(key)} for {role}. The columns are "
                f"{listing(self.names, 30)}. Name one of them"
                + ("." if self.known else ", or give their own names as columns.")
            )
        return position

    def find_all(self, keys: Any, role: str) -> set[int]:
        """Return the positions of none, one or several columns."""
        several = [keys] if np.isscalar(keys) else () if keys is None else keys
        return {self.find(key, role) for key in several}
