"""A report as HTML."""

from base64 import b64encode

from markupsafe import Markup

from treekit.figure.web.page import document, is_interactive, templates, widget
from treekit.reports.content import Content


def write(content: Content) -> bytes:
    """Return one page, whose figure is interactive where there is JavaScript."""
    view, still = content.drawing.view, _picture(content)
    figure = widget(view, still=still or None) if is_interactive(view.tree) else still
    return document(view, _body(content, figure), content.title).encode()


def fragment(content: Content) -> str:
    """Return HTML without scripts, for a notebook."""
    return str(_body(content, _picture(content)))


def _picture(content: Content) -> Markup:
    if not content.picture:
        return Markup()
    encoded = b64encode(content.picture).decode()
    tag = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
    return tag.format(content.description, encoded)


def _body(content: Content, figure: Markup) -> Markup:
    return Markup(
        templates().get_template("reports/report.html").render(report=content, figure=figure)
    )
