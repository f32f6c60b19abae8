"""A report as PDF, typeset by Typst. Users' text goes in as JSON data, never as source."""

import json
import re
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import typst
from matplotlib.font_manager import findfont

from treekit.figure.fonts import LATIN_FAMILIES, cjk_font_path, fallbacks, font_properties
from treekit.figure.options import PAGES
from treekit.files import write_whole
from treekit.reports import columns
from treekit.reports.content import Content, Section, Table

_SIZES = ("TITLE_SIZE", "TEXT_SIZE", "TYPE_SIZE", "PADDING", "BAR")
_BEYOND_LATIN = re.compile("[^\0-\u024f\u2000-\u22ff]")


def write(content: Content) -> bytes:
    """Return a tagged PDF with its fonts embedded."""
    page = PAGES[content.page]
    further = dict.fromkeys(
        regular for text in content.texts for regular, _ in fallbacks(text, in_colour=True)
    )
    report = {
        "title": content.title,
        "heading": columns.breakable(content.title, page.width, columns.TITLE_SIZE, bold=True),
        "has_picture": bool(content.picture),
        "description": content.description,
        "language": content.drawing.view.script,
        "fonts": [
            *LATIN_FAMILIES,
            "DejaVu Sans",
            "Noto Sans CJK JP",
            *(face.family for face in further),
        ],
        "sheet": page.sheet,
        "room": page[:2],
        "sizes": [getattr(columns, name) for name in _SIZES],
        "sections": [_section(section, page.width) for section in content.on_paper],
    }
    project = {
        "main.typ": files("treekit.reports").joinpath("report.typ").read_bytes(),
        "report.json": json.dumps(report).encode(),
        "figure.pdf": content.picture or b"",
    }
    fonts = [Path(cjk_font_path()).parent, Path(matplotlib.get_data_path(), "fonts", "ttf")]
    fonts.append(Path(findfont(font_properties(columns.TEXT_SIZE, False))).parent)
    fonts += {Path(face.place[0]).parent for face in further}
    # Looking through all of the system's fonts takes longer than typesetting a short report.
    is_latin = not _BEYOND_LATIN.search("".join(content.texts))
    with TemporaryDirectory() as folder:
        for name, data in project.items():
            write_whole(Path(folder, name), data)
        return typst.compile(
            Path(folder, "main.typ"), font_paths=fonts, ignore_system_fonts=is_latin
        )


def _section(section: Section, room: float) -> dict[str, object]:
    return section._asdict() | {
        "paragraphs": [columns.breakable(p, room, columns.TEXT_SIZE) for p in section.paragraphs],
        "tables": [_table(table, room) for table in section.tables],
    }


def _table(table: Table, room: float) -> dict[str, object]:
    grid, widths = columns.fitted(table, room)
    return {
        "header": grid.header,
        "rows": grid.rows,
        "sides": grid.sides,
        "widths": widths,
        "bars": table.bars,
        "has_tall_rows": any(map(columns.is_tall, grid.rows)),
        "is_whole": columns.is_short(grid),
    }
