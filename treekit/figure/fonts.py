"""Which fonts a figure uses, and how wide text is in them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show

if TYPE_CHECKING:
    from treekit.figure.fallbacks import Fallback

#: These have the same widths. Without any, matplotlib uses its own DejaVu Sans.
LATIN_FAMILIES = ("Arial", "Liberation Sans", "Helvetica", "Arimo")
#: Fewer characters than this are measured sooner one by one.
_WORTH_AN_ARRAY = 200
#: What may need a further font, and what of that needs none: blanks and variation selectors.
_UNUSUAL = re.compile("[^\0-\u017f≤≥–−→…’]")
_UNSEEN = re.compile(r"[\s\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")
LANGUAGE_TAGS = {"zh": "zh-Hans", "ja": "ja", "ko": "ko", "en": "en"}
#: Runs of the full-width characters that the packaged font is there for.
CJK = re.compile(
    "([\u2e80-\u9fff\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff01-\uff60\uffe0-\uffe6]+)"
)

# Arial's widths in thousandths of the size, regular and bold, for the characters listed.
_LISTED = "".join(map(chr, range(32, 127))) + "≤≥–−°µ²³×±£€’"
_REGULAR = (
    "278 278 355 556 556 889 667 191 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 "
    "556 556 556 278 278 584 584 584 556 1015 667 667 722 722 667 611 778 722 278 500 667 556 833 "
    "722 778 667 778 722 667 611 722 667 944 667 667 611 278 278 278 469 556 333 556 556 500 556 "
    "556 278 556 556 222 222 500 222 833 556 556 556 556 333 500 278 556 500 722 500 500 500 334 "
    "260 334 584 549 549 556 584 400 576 333 333 584 549 556 556 222"
)
_BOLD = (
    "278 333 474 556 556 889 722 238 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 "
    "556 556 556 333 333 584 584 584 611 975 722 722 722 722 667 611 778 722 278 556 722 611 833 "
    "722 778 667 778 722 667 611 722 667 944 667 667 611 333 278 333 584 556 333 556 611 556 611 "
    "556 333 611 611 278 278 556 278 889 611 611 611 611 389 556 333 611 556 778 556 556 500 389 "
    "280 389 584 549 549 556 584 400 576 333 333 584 549 556 556 278"
)


class _Widths(dict[str, float]):
    """Each character's width at size 1, measured when first needed."""

    def __init__(self, measure: Callable[[str], float]) -> None:
        self._measure = measure

    def __missing__(self, character: str) -> float:
        return self.setdefault(character, 1.0 if CJK.match(character) else self._measure(character))


class Ruler:
    """Measures text in one family of fonts."""

    def __init__(self, measure: Callable[[str, bool], float]) -> None:
        self._regular = _Widths(lambda character: measure(character, False)).__getitem__
        self._bold = _Widths(lambda character: measure(character, True)).__getitem__

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """Return the width of one line of text."""
        return sum(map(self._bold if bold else self._regular, text)) * size

    def widths(self, texts: list[str], size: float, bold: bool = False) -> NDArray[Any]:
        """Return the width of each line."""
        each, joined = self._bold if bold else self._regular, "".join(texts)
        if not joined:
            return np.zeros(len(texts))
        if len(joined) < _WORTH_AN_ARRAY:
            return np.array([sum(map(each, text)) if text else 0.0 for text in texts]) * size
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.int32)
        table = np.bincount(codes).astype(float)
        used = table.nonzero()[0]
        table[used] = list(map(each, map(chr, used.tolist())))
        owners = np.arange(len(texts)).repeat(list(map(len, texts)))
        return np.bincount(owners, table.take(codes), len(texts)) * size


@cache
def portable_ruler() -> Ruler:
    """Return a ruler that needs no font, so that an SVG is the same on every machine."""
    tables = [dict(zip(_LISTED, map(int, row.split()), strict=True)) for row in (_REGULAR, _BOLD)]

    def measure(character: str, bold: bool) -> float:
        base = unicodedata.normalize("NFD", character)[0]
        if base in tables[bold]:
            return max(tables[bold][base], 278 * (base != character)) / 1000
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0.0
        # The reader's own fonts decide the rest, so these are generous.
        return 0.72 if character.islower() else 1.0 if character < "\u2600" else 1.3

    return Ruler(measure)


def letters(word: str) -> list[str]:
    """Split a word wherever a line could end, which is never before a letter's marks.

    >>> len("เล่น"), len(letters("เล่น"))
    (4, 3)
    """
    starts = [at for at, c in enumerate(word) if not at or unicodedata.category(c)[0] != "M"]
    return [word[start:end] for start, end in pairwise([*starts, len(word)])]


def cjk_font_path() -> str:
    """Return the packaged font for Chinese, Japanese and Korean."""
    from noto_cjk_sans_jp_regular import FONT_PATH

    return str(FONT_PATH)


@cache
def _usual_families() -> tuple[str, ...]:
    """Return the fonts that matplotlib is to try for each character, the packaged one included."""
    from matplotlib.font_manager import fontManager

    from treekit.figure.fallbacks import registered

    installed = {entry.name for entry in fontManager.ttflist}
    latin = [family for family in LATIN_FAMILIES if family in installed]
    return (*latin[:1], "DejaVu Sans", registered((cjk_font_path(), 0), (cjk_font_path(), 0)))


def _properties(families: Iterable[str], size: float, bold: bool) -> Any:
    from matplotlib.font_manager import FontProperties

    weight = "bold" if bold else "normal"
    plain: dict[str, Any] = dict.fromkeys(("style", "variant", "stretch"), "normal")
    return FontProperties(family=list(families), weight=weight, size=size, **plain)


def _first_with(character: str, families: Iterable[str], bold: bool) -> Any:
    """Return the first of some fonts that has a character, or None."""
    from matplotlib.font_manager import findfont, get_font

    fonts = (get_font(findfont(_properties([family], 10, bold))) for family in families)
    return next((font for font in fonts if font.get_char_index(ord(character))), None)


@cache
def _fallback(character: str, in_colour: bool) -> tuple[Fallback, ...]:
    """Return the faces that a character needs, if any. A failure is raised, and so not kept."""
    from treekit.figure.fallbacks import faces_with

    if _UNSEEN.match(character) or unicodedata.category(character) == "Cf":
        return ()
    if all(_first_with(character, _usual_families(), bold) for bold in (False, True)):
        return ()
    if faces := faces_with(character, in_colour=in_colour):
        return faces
    raise LookupError


def fallbacks(text: str, *, in_colour: bool = False) -> list[tuple[Fallback, ...]]:
    """Return the regular and bold faces that a text needs beyond the usual fonts, or refuse it."""
    found: dict[tuple[Fallback, ...], None] = {}
    for character in dict.fromkeys(_UNUSUAL.findall(text)):
        try:
            found[_fallback(character, in_colour)] = None
        except LookupError:
            example = "Noto Sans for its script"
            if unicodedata.category(character) in ("So", "Sk"):
                example = "Symbola or Noto Emoji" + " (a colour font will not do)" * (not in_colour)
            name = unicodedata.name(character, "unnamed")
            raise TreekitError(
                f"no installed font has U+{ord(character):04X} ({name}) in {show(text)}. Install "
                f"one that does, such as {example}, or save as SVG or HTML, which use the "
                "reader's fonts."
            ) from None
    return list(filter(None, found))


def _families(text: str) -> list[str]:
    from treekit.figure.fallbacks import registered

    further = [registered(regular.place, bold.place) for regular, bold in fallbacks(text)]
    return [*_usual_families(), *further]


def font_properties(size: float, bold: bool, text: str = "") -> Any:
    """Return matplotlib's description of the fonts for a text, whatever rcParams say."""
    return _properties(_families(text), size, bold)


@cache
def matplotlib_ruler(*, hinted: bool = False) -> Ruler:
    """Return a ruler for the fonts that matplotlib finds on this machine.

    Text artists are `hinted` to the pixel grid, which can make them a little wider.
    """
    from matplotlib.ft2font import LoadFlags

    def measure(character: str, bold: bool) -> float:
        try:
            font = _first_with(character, _families(character), bold)
        except TreekitError:  # Painting refuses it, unless it is folded away.
            font = None
        if font is None:
            return portable_ruler().width(character, 1, bold)
        advance = font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance
        return advance / font.units_per_EM * (1.05 if hinted else 1)

    return Ruler(measure)
