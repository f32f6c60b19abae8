"""Outlines of Chinese, Japanese and Korean characters, for readers who have no such font."""

from functools import lru_cache

from treekit.figure.fonts import LANGUAGE_TAGS, cjk_font_path

_COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C", 79: "Z"}


@lru_cache(maxsize=8192)
def outline(character: str, script: str) -> str:
    """Return a character's SVG path, at size 1000 with the origin on its baseline."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    font = FontProperties(fname=cjk_font_path())
    points, codes = text_to_path.get_text_path(font, character, language=LANGUAGE_TAGS[script])  # type: ignore[call-arg]
    if not len(points):
        return ""
    factor = 1000 / text_to_path.FONT_SCALE
    return "".join(
        _COMMANDS[code]
        + " ".join(
            f"{x * factor:.0f} {-y * factor:.0f}"
            for x, y in corners.reshape(-1, 2)
            if code != Path.CLOSEPOLY
        )
        for corners, code in Path(points, codes).iter_segments(simplify=False)
    )
