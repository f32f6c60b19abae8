"""Themes, and the colours of classes and numbers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class Theme(NamedTuple):
    """Text has a contrast of at least 4.5:1 with the background, and edges 3:1."""

    background: str
    text: str
    secondary: str
    edge: str
    faint: str
    #: The fill of a classic box.
    box: str
    #: The first seven stay apart under colour blindness; the others are hatched as well.
    classes: tuple[str, ...]


_SHARED = ("#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
THEMES = {
    "light": Theme(
        "#FFFFFF", "#1B2430", "#566070", "#8A94A2", "#DFE3E8", "#CCCCCC",
        ("#0072B2", "#E69F00", *_SHARED, "#882255", "#7A7A1F", "#4B3BA8"),
    ),
    "dark": Theme(
        "#15181D", "#ECEFF3", "#A9B1BC", "#6B7583", "#323842", "#3A414C",
        ("#3391CF", "#FFC857", *_SHARED, "#B8467F", "#999933", "#8B7BE8"),
    ),
}  # fmt: skip
HATCHED = frozenset(colour for theme in THEMES.values() for colour in theme.classes[7:])
#: Too pale to be seen on white without an outline.
PALE = "#F0E442"

CIVIDIS = ("#00224E", "#434E6C", "#7D7C78", "#BCAE6C", "#FEE838")
SIGNED = ("#0072B2", "#C9CDD3", "#E69F00")


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


@lru_cache(maxsize=1024)
def shade(stops: Sequence[str], percent: int) -> str:
    """Return the colour at a place along a scale.

    >>> shade(("#000000", "#FFFFFF"), 50)
    '#808080'
    """
    place = percent / 100 * (len(stops) - 1)
    at = min(int(place), len(stops) - 2)
    pairs = zip(_channels(stops[at]), _channels(stops[at + 1]), strict=True)
    return (
        "#" + bytes(round(low + (high - low) * (place - at)) for low, high in pairs).hex().upper()
    )


def contrast(one: str, other: str) -> float:
    """Return the WCAG contrast ratio of two colours."""
    dark, light = sorted((_luminance(one), _luminance(other)))
    return (light + 0.05) / (dark + 0.05)


def _luminance(colour: str) -> float:
    parts = [channel / 255 for channel in _channels(colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@lru_cache(maxsize=1024)
def ink_on(fill: str) -> str:
    """Return the colour in which text is easiest to read on a fill."""
    return max("#FFFFFF", "#000000", key=lambda ink: contrast(ink, fill))
