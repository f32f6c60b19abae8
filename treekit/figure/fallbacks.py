"""Find an installed font for a character that the usual fonts lack."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from matplotlib.font_manager import FontEntry, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags

#: Unicode keeps a script's letters together, in blocks of about this many.
_BLOCK = 128


class Fallback(NamedTuple):
    """One face of an installed font."""

    family: str
    style: str
    #: Its file, and its position there.
    place: tuple[str, int]
    #: Its glyphs have names, without which matplotlib embeds it wrongly in a PDF.
    has_names: bool


def faces_with(character: str, *, in_colour: bool) -> tuple[Fallback, Fallback] | None:
    """Return the regular and the bold face that suit a character best, if any font has it.

    Unless `in_colour`, it must have an outline, which is all that matplotlib can paint.
    """
    code = ord(character)

    def coverage(paths: Iterable[str]) -> dict[Fallback, int]:
        faces = (each for path in paths for each in _block(path, code - code % _BLOCK, in_colour))
        return {face: len(codes) for face, codes in faces if code in codes}

    # matplotlib's list stays as it was first made, so it lacks fonts that were installed later.
    found = coverage({entry.fname for entry in fontManager.ttflist}) or coverage(findSystemFonts())
    if not found:
        return None
    most = max(found.values())

    def rank(face: Fallback) -> tuple[object, ...]:
        # A font that is made for the script has most of it, and so serves whole words.
        name, is_partial = face.family, found[face] < 0.7 * most
        return "Unifont" in name, is_partial, "Sans" not in name, len(name), len(face.style), face

    best = min(found, key=rank)
    styles = {face.style: face for face in sorted(found) if face.family == best.family}
    regular = styles.get("Regular", best)
    return regular, styles.get("Bold", regular)


@cache
def _block(path: str, start: int, in_colour: bool) -> list[tuple[Fallback, set[int]]]:
    """Return the faces in a file that have characters of one block, and those characters."""
    found = []
    with suppress(OSError, RuntimeError):  # The file is gone, or is no font.
        for position, font in enumerate(_faces(path)):
            codes = set(filter(font.get_char_index, range(start, start + _BLOCK)))
            if not in_colour:
                codes = {code for code in codes if _has_outline(font, code)}
            # That font has a box for every character.
            if codes and "LastResort" not in font.family_name.replace(" ", ""):
                has_names = all(font.get_glyph_name(font.get_char_index(code)) for code in codes)
                face = Fallback(font.family_name, font.style_name, (path, position), has_names)
                found.append((face, codes))
    return found


def _faces(path: str) -> Iterator[FT2Font]:
    yield (first := FT2Font(path))
    yield from (FT2Font(path, face_index=at) for at in range(1, first.num_faces))


def _has_outline(font: FT2Font, code: int) -> bool:
    return font.scalable and font.load_char(code, LoadFlags.NO_SCALE).width > 0


@cache
def registered(regular: tuple[str, int], bold: tuple[str, int]) -> str:
    """Make two faces, each a file and a position in it, a family of matplotlib's. Return its name.

    With both weights listed, matplotlib does not warn if they are one face.
    """
    name = f"treekit {regular} {bold}"
    fontManager.ttflist += [
        FontEntry(path, position, name, weight=weight, size="scalable")
        for (path, position), weight in ((regular, 400), (bold, 700))
    ]
    return name
