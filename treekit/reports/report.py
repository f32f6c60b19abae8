"""The `Report` that `treekit.report` returns."""

from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from treekit.errors import TreekitError, check_choice, check_count, listing
from treekit.figure.drawing import Drawing
from treekit.figure.options import PAGES
from treekit.figure.view import captions
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.files import FilePath, whole_file
from treekit.reports.content import Content, sections
from treekit.reports.evaluation import Evaluation

#: For each kind of file: its module, its kind of picture, and whether that is a file beside it.
KINDS = {
    "html": ("web", "svg", False),
    "md": ("markdown", "svg", True),
    "pdf": ("pdf", "pdf", False),
    "docx": ("word", "png", False),
    "tex": ("latex", "pdf", True),
}
PAPERS = ("a4", "letter")
_HEADING_HEIGHT = 40


def figure_room(page: str) -> tuple[float, float]:
    """Return the room for a figure that shares a page with its heading."""
    check_choice("page", str(page).lower(), PAPERS)
    return PAGES[page.lower()].width, PAGES[page.lower()].height - _HEADING_HEIGHT


class Report:
    """A document about one tree. It shows itself in a notebook."""

    def __init__(
        self,
        view: View,
        evaluation: Evaluation | None,
        *,
        title: str | None,
        page: str,
        max_rules: int,
    ) -> None:
        check_count("max_rules", max_rules, 1)
        #: None without data and a target.
        self.evaluation = evaluation
        self._content: Content = Content(
            visible(title or view.words.figure),
            sections(view, evaluation, max_rules),
            Drawing(view),
            captions.description(view, view.root()),
            page.lower(),
        )

    def files(self, name: str) -> dict[str, bytes]:
        """Return the content of each file by its name: any picture, then the document `name`."""
        kind = Path(name).suffix.lower().lstrip(".")
        if kind not in KINDS:
            suffixes = listing(f".{known}" for known in KINDS)
            raise TreekitError(f"{name}: the suffix names no kind of report. Use {suffixes}.")
        module, picture, is_beside = KINDS[kind]
        write = import_module(f"treekit.reports.{module}").write
        content = self._content.with_picture(picture)
        if not (is_beside and content.picture):
            return {name: write(content)}
        # LaTeX cannot take every character in a file's name.
        stem = "".join(c if c.isalnum() or c in "-_" else "-" for c in Path(name).stem)
        figure = f"{stem}-figure.{picture}"
        return {figure: content.picture, name: write(content, figure)}

    def save(self, path: FilePath) -> None:
        """Write .html, .pdf or .docx; or .md or .tex, with a NAME-figure file beside it."""
        with ExitStack() as unfinished:
            for name, content in reversed(self.files(Path(path).name).items()):
                stream = unfinished.enter_context(whole_file(Path(path).with_name(name)))
                stream.write(content)
                stream.flush()

    def to_html(self) -> str:
        """Return the web page."""
        return self.files("report.html")["report.html"].decode()

    def _repr_html_(self) -> str:
        from treekit.reports.web import fragment

        return fragment(self._content.with_picture("svg"))

    def __repr__(self) -> str:
        return f"<Report: {self._content.title}>"
