"""The outlines of characters, which look the same at any resolution and in any viewer."""

from functools import lru_cache
from typing import Any

from treekit.figure.fonts import LANGUAGE_TAGS, font_properties

_COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C"}


@lru_cache(maxsize=8192)
def outline(text: str, bold: bool, script: str, font_file: str | None = None) -> Any:
    """Return a text's matplotlib path, at size 1 and with y down from its baseline."""
    import numpy as np
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    font = font_properties(1, bold, "" if font_file else text)
    font.set_file(font_file)
    points, codes = text_to_path.get_text_path(font, text, language=LANGUAGE_TAGS[script])
    points = np.reshape(points, (-1, 2)) * (1, -1) / text_to_path.FONT_SCALE
    return Path(points, codes if len(points) else None)


def svg_path(path: Any) -> str:
    """Write an outline as SVG path data, at size 1000."""
    return "".join(
        _COMMANDS[code] + " ".join(f"{number * 1000:.0f}" for number in points)
        if code in _COMMANDS
        else "Z"
        for points, code in path.iter_segments(simplify=False)
    )
