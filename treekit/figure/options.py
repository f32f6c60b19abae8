"""What a user can ask of a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from treekit.errors import TreekitError, check_choice, check_count, show

STYLES = ("report", "classic")
THEMES = ("light", "dark")
LANGUAGES = ("en", "zh")
#: Each spelling of a direction, and whether it is top-down.
DIRECTIONS = {"left-right": False, "top-down": True, "LR": False, "TB": True}


class Page(NamedTuple):
    """The room for a figure, in points, and the factor by which its type is enlarged."""

    width: float
    height: float
    scale: float = 1.0
    #: The size of the paper, margins included.
    sheet: tuple[float, float] | None = None


#: The text area of each, inside its margins.
PAGES = {
    "a4": Page(482, 700, 1, (595.28, 841.89)),
    "letter": Page(468, 648, 1, (612, 792)),
    "slide": Page(888, 440, 1.5, (960, 540)),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """See `treekit.draw`."""

    style: str = "report"
    direction: str | None = None
    page: str | Sequence[float] | None = None
    paginate: bool = False
    theme: str = "light"
    language: str | None = None
    symbols: bool = False
    highlight: Any = None
    max_depth: int | None = None
    data: Any = None
    target: Any = None
    data_name: str | None = None
    training_counts: bool = True
    title: str | None = None
    noun: str | None = None
    units: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        check_choice("style", self.style, STYLES)
        check_choice("theme", self.theme, THEMES)
        check_choice("language", self.language, (None, *LANGUAGES))
        check_choice("direction", self.direction, (None, *DIRECTIONS))
        if self.max_depth is not None:
            check_count("max_depth", self.max_depth, 0)
        if not isinstance(self.units, Mapping | None):
            raise TreekitError(
                f'units is {show(self.units)}. Give a unit for each name, as in {{"age": "yr"}}.'
            )
        if self.target is not None and self.data is None:
            raise TreekitError("target was given without data. Give the rows too, as data.")
        if self.style == "classic" and not self.top_down:
            raise TreekitError(
                'the classic style is top-down. Leave direction out, or use style="report".'
            )
        if self.room is None and self.paginate:
            raise TreekitError('paginate needs a page to fill. Give one, such as page="a4".')

    @property
    def top_down(self) -> bool:
        """Whether the root is at the top."""
        return DIRECTIONS[self.direction] if self.direction else self.style == "classic"

    @property
    def room(self) -> Page | None:
        """The page, if there is one."""
        page = self.page
        if page is None or isinstance(page, str):
            check_choice("page", page and page.lower(), (None, *PAGES))
            return PAGES[page.lower()] if page else None
        sides: list[Any] = list(page) if isinstance(page, Sequence) else []
        if len(sides) != 2 or not all(
            isinstance(side, Real) and 0 < float(side) < math.inf for side in sides
        ):
            raise TreekitError(f"page is {show(page)}. Give a name, or (width, height) in points.")
        return Page(float(sides[0]), float(sides[1]))
