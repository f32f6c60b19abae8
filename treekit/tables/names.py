"""Find features among a table's or a sample's names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from treekit.errors import TreekitError, listing, show


def loose(name: object) -> str:
    """Reduce a name to what is left when spaces, letter case and width are ignored.

    >>> loose(" Petal_Width（cm）") == loose("petal width (cm)")
    True
    """
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())


class NameFinder:
    """Looks features up by exact name first, and loosely where that leaves no doubt."""

    def __init__(self, names: Iterable[Any], features: Sequence[str]) -> None:
        self._names = list(names)
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self._names):
            self._exact[str(name)].append(position)
        unmatched = [loose(feature) for feature in features if feature not in self._exact]
        if unmatched:
            self._index_loosely(set(features), unmatched)

    def _index_loosely(self, features: set[str], unmatched: list[str]) -> None:
        for position, name in enumerate(self._names):
            if str(name) not in features:
                self._loose[loose(name)].append(position)
        seen = set()
        for key in unmatched:
            if key in seen:
                self._loose.pop(key, None)  # One column cannot stand for two features.
            seen.add(key)

    def find(self, feature: str) -> int | None:
        """Return the position of a feature, or None if it is not there."""
        found = self._exact.get(feature) or self._loose.get(loose(feature), [])
        if len(found) > 1:
            raise TreekitError(
                f"{listing(self._names[at] for at in found)} could each be the feature "
                f"{show(feature)}. Remove or rename all but one."
            )
        return found[0] if found else None
