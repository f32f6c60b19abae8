"""A report as a Word document, in Word's own styles so that it can be restyled."""

import io
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from treekit.figure.options import PAGES
from treekit.grid import Grid
from treekit.reports import columns
from treekit.reports.content import Content, Table
from treekit.reports.markdown import with_text_bars

_LANGUAGES = {"ja": ("ja-JP", "Yu Gothic"), "ko": ("ko-KR", "Malgun Gothic")}
_CHINESE = ("zh-CN", "Microsoft YaHei")


def write(content: Content) -> bytes:
    """Return the document, with the figure as a PNG that has a description."""
    document, page = docx.Document(), PAGES[content.page]
    _set_up(document, content)
    document.add_heading(content.title, 0)
    for section in content.on_paper:
        document.add_heading(section.heading)
        for text in section.paragraphs:
            document.add_paragraph(text).paragraph_format.keep_with_next = bool(section.tables)
        if section.has_figure and content.picture:
            picture = document.add_picture(io.BytesIO(content.picture))
            picture._inline.docPr.set("descr", content.description)
        for number, table in enumerate(section.tables):
            if number:  # Word joins tables that touch.
                document.add_paragraph()
            _add_table(document, table, page.width)
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _set_up(document: Any, content: Content) -> None:
    page, sheet = PAGES[content.page], document.sections[0]
    width, height = page.sheet or page[:2]
    sheet.page_width, sheet.page_height = Pt(width), Pt(height)
    sheet.left_margin = sheet.right_margin = Pt((width - page.width) / 2)
    sheet.top_margin = sheet.bottom_margin = Pt((height - page.height) / 2 - 10)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = content.title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    _number_pages(sheet.footer.paragraphs[0])
    language, font = _LANGUAGES.get(content.drawing.view.script, _CHINESE)
    for name, size in (
        ("Normal", columns.TEXT_SIZE),
        ("Title", columns.TITLE_SIZE),
        ("Heading 1", 13),
    ):
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0x1B, 0x24, 0x30)
        style.element.rPr.get_or_add_rFonts().attrib.clear()  # The theme's fonts would win.
        style.font.name = "Arial"
        style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
    document.styles.element.xpath("//w:rPrDefault//w:lang")[0].set(qn("w:eastAsia"), language)
    for side, alignment in (("left", WD_ALIGN_PARAGRAPH.LEFT), ("right", WD_ALIGN_PARAGRAPH.RIGHT)):
        style = document.styles.add_style(f"Table {side}", WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = document.styles["Normal"], Pt(columns.TYPE_SIZE)
        form = style.paragraph_format
        form.alignment, form.line_spacing = alignment, 1
        form.space_before = form.space_after = Pt(2)


def _number_pages(footer: Any) -> None:
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(field := OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    field.append(footer.add_run("1")._r)


def _sides(name: str, sides: tuple[str, ...], **values: object) -> Any:
    element = OxmlElement(f"w:{name}")
    attributes = {qn(f"w:{key}"): str(value) for key, value in values.items()}
    element.extend(OxmlElement(f"w:{side}", attributes) for side in sides)
    return element


def _add_table(document: Any, part: Table, room: float) -> None:
    grid, widths = with_text_bars(part), columns.column_widths(part, room)
    table = document.add_table(2, len(grid.header))
    table.autofit = False
    look = table._tbl.tblPr.find(qn("w:tblLook"))
    look.addprevious(
        _sides("tblBorders", ("bottom", "insideH"), val="single", sz=4, color="C9CDD3")
    )
    look.addprevious(_sides("tblCellMar", ("left", "right"), w=20 * columns.PADDING, type="dxa"))
    for column, width, side in zip(table.columns, [*widths, columns.BAR], grid.sides, strict=False):
        column.width = Pt(width)
        for cell in column.cells:
            # By its id, as a style's name is looked up anew each time.
            cell.width, cell.paragraphs[0]._p.style = Pt(width), f"Table{side}"
            cell.paragraphs[0].add_run()
    header, blank = table.rows
    for cell, text in zip(header.cells, grid.header, strict=True):
        cell.paragraphs[0].runs[0].text, cell.paragraphs[0].runs[0].bold = text, True
        cell.paragraphs[0].paragraph_format.keep_with_next = True
    header._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    if not any(map(columns.is_tall, grid.rows)):
        blank._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    if part.bars:
        blank.cells[-1].paragraphs[0].runs[0].font.color.rgb = RGBColor(0x00, 0x72, 0xB2)
    table._tbl.remove(blank._tr)
    _add_rows(table._tbl, blank._tr, grid)


def _add_rows(table: Any, blank: Any, grid: Grid) -> None:
    """Fill copies of one finished row, which takes a tenth of the time of styling each cell."""
    for run in blank.iter(qn("w:r")):
        run.add_t(" ")
    for texts in grid.rows:
        table.append(row := deepcopy(blank))
        for element, text in zip(list(row.iter(qn("w:t"))), texts, strict=True):
            if text.isprintable():
                element.text = columns.unbroken(text)
            else:
                element.getparent().text = text
    if columns.is_short(grid):
        for row in table.tr_lst[:-1]:
            for paragraph in row.iter(qn("w:p")):
                paragraph.pPr.keepNext_val = True
