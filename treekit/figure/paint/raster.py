"""How many pixels a picture gets, decided before any is allocated."""

import math
from numbers import Real

from treekit.errors import TreekitError, show

MAX_PIXELS = 120_000_000
MAX_SIDE = 65_000
_USUAL_DPI, _LOWEST_DPI = 200, 100
_USUAL_PIXELS = 16_000_000


def choose_dpi(width: float, height: float, dpi: float | None, max_side: int = MAX_SIDE) -> float:
    """Return the resolution for a picture of a size in points, or refuse one that is too large.

    >>> choose_dpi(482, 700, None), choose_dpi(2000, 8000, None)
    (200, 100)
    """
    if dpi is None:
        affordable = 72 * min(
            math.sqrt(_USUAL_PIXELS / (width * height)), max_side / max(width, height)
        )
        dpi = max(_LOWEST_DPI, min(_USUAL_DPI, int(affordable)))
    elif not (isinstance(dpi, Real) and 10 <= dpi < math.inf):
        raise TreekitError(f"dpi is {show(dpi)}. Give a number from 10 up.")
    across, down = width * dpi / 72, height * dpi / 72
    if across * down > MAX_PIXELS or max(across, down) > max_side:
        raise TreekitError(
            f"the picture would be {across:,.0f} by {down:,.0f} pixels, too large for a "
            "raster. Save it as SVG or PDF, fit it with page=, or fold it with max_depth=."
        )
    return dpi
