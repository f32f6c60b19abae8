"""The `Drawing` that `treekit.draw` returns."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from treekit.collector import collection_paused
from treekit.errors import TreekitError, check_choice
from treekit.figure.fonts import Ruler, matplotlib_ruler, portable_ruler
from treekit.figure.layout.fitting import Fitted, fit, largest_whole, scene_of
from treekit.figure.layout.pages import paginate
from treekit.figure.limits import check_size
from treekit.figure.options import Page
from treekit.figure.paint import svg
from treekit.figure.paint.dot import Graph, to_graph
from treekit.figure.paint.raster import choose_dpi
from treekit.figure.scene import Scene
from treekit.figure.view import captions
from treekit.figure.view.view import View
from treekit.files import FilePath, write_whole

if TYPE_CHECKING:
    import graphviz
    from matplotlib.axes import Axes

    from treekit.figure.view.items import Item
    from treekit.figure.web.page import Framed

#: For each kind of file, the engines that can write it; the first is the default.
ENGINES = {
    "svg": ("svg", "matplotlib", "graphviz"),
    "png": ("matplotlib", "graphviz"),
    "pdf": ("matplotlib", "graphviz"),
    "html": ("svg",),
    "dot": ("graphviz",),
    "gv": ("graphviz",),
    "mmd": ("mermaid",),
}
#: A notebook shows a larger tree folded to a page.
_MOST_RULES_IN_NOTEBOOK = 64


class Drawing:
    """A figure of one tree, ready to be saved, embedded or shown."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._page = view.options.room

    @collection_paused()
    def scenes(self, ruler: Ruler | None = None) -> list[Scene]:
        """Lay the figure out, and return the boxes, lines and text of each page."""
        ruler, page = ruler or portable_ruler(), self._page
        fitted = fit(self.view, ruler, page)
        if page and fitted.hidden and self.view.options.paginate:
            return paginate(self.view, ruler, page, fitted)
        return [scene_of(fitted.block, page.scale if page else 1)]

    def _on_one_page(self, ruler: Ruler, page: Page | None) -> Fitted:
        fitted = fit(self.view, ruler, page)
        if fitted.hidden and self.view.options.paginate:
            raise TreekitError(
                "the figure needs several pages. Save it as PDF, or leave paginate out."
            )
        return fitted

    @collection_paused()
    def _single(self, ruler: Ruler, page: Page | None) -> tuple[Scene, str]:
        """Return the one scene of a picture that has no pages, and its description."""
        block, root, _ = self._on_one_page(ruler, page)
        return scene_of(block, page.scale if page else 1), captions.description(self.view, root)

    def to_svg(self) -> str:
        """Return the figure as SVG. The same tree and options give the same text."""
        return self._svg(self._page)

    @collection_paused()
    def _svg(self, page: Page | None) -> str:
        scene, description = self._single(portable_ruler(), page)
        return svg.paint(scene, self.view, description)

    def to_html(self, *, fragment: bool = False) -> str:
        """Return an interactive page that makes no requests, or a `fragment` for a page of yours.

        The classic style, a top-down figure, a decision analysis and a huge tree are pictures.
        """
        from markupsafe import Markup

        from treekit.figure.web.page import document, is_interactive, widget

        view, options = self.view, self.view.options
        if options.top_down or not is_interactive(view.tree):
            body = Markup(self.to_svg())
        else:
            if options.max_depth is not None:  # The reader may open what is deeper.
                view = View(view.tree, replace(options, max_depth=None))
            heading = Markup("<h1>{}</h1>\n").format(self.view.name) * (not fragment)
            body = heading + widget(view, options.max_depth)
        return str(body) if fragment else document(view, body, self.view.name)

    def interactive(self, height: int = 760) -> Framed:
        """Return the interactive page as something that shows in a notebook."""
        from treekit.figure.web.page import Framed

        return Framed(self.to_html(), self.view.name, height)

    @collection_paused()
    def to_mermaid(self) -> str:
        """Return the same words and colours as a Mermaid flowchart, for a Markdown page."""
        from treekit.figure.paint.mermaid import to_mermaid

        return to_mermaid(self.view, self._fitted_root())

    def _fitted_root(self) -> Item:
        page = self._page
        return self._on_one_page(portable_ruler(), page).root if page else self.view.root()

    def to_matplotlib(self, ax: Axes | None = None) -> Axes:
        """Paint into an Axes, or into a new pyplot figure, and return the Axes.

        With `page`, type stays at 8 pt or more, and what does not fit the Axes is folded.
        Without, the whole tree is shown, scaled down if it must be.
        """
        from treekit.figure.paint import canvas

        ruler, page = matplotlib_ruler(hinted=True), self._page
        if ax is None:
            scene, _ = self._single(ruler, page)
            choose_dpi(scene.width * scene.scale, scene.height * scene.scale, None)
            ax = canvas.new_axes(scene, self.view)
        elif page:
            sides = map(min, page[:2], canvas.axes_size(ax))
            scene, _ = self._single(ruler, Page(next(sides), next(sides), page.scale))
        else:
            scene = scene_of(largest_whole(self.view, ruler, *canvas.axes_size(ax)))
        canvas.paint_axes(scene, self.view, ax)
        return ax

    def _graph(self) -> Graph:
        if not self._page:
            check_size(len(self.view.links.shown))
        return to_graph(self.view, self._fitted_root())

    @collection_paused()
    def to_dot(self) -> str:
        """Return the same words and colours in the DOT language, for Graphviz to lay out."""
        return self._graph().source

    @collection_paused()
    def to_graphviz(self) -> graphviz.Digraph:
        """Return what `to_dot` does as an object, to be changed or rendered."""
        import graphviz

        defaults, body = self._graph()
        attributes = {f"{kind}_attr": each for kind, each in defaults.items()}
        return graphviz.Digraph("tree", body=body, **attributes)

    def to_bytes(self, kind: str, engine: str | None = None, *, dpi: float | None = None) -> bytes:
        """Return the content of a file: "svg", "png", "pdf", "html", "dot" or "mmd"."""
        check_choice("the kind of picture", kind, ENGINES)
        check_choice(f"the engine for {kind.upper()}", engine or ENGINES[kind][0], ENGINES[kind])
        engine = engine or ENGINES[kind][0]
        if engine == "svg":
            return (self.to_html() if kind == "html" else self.to_svg()).encode()
        if engine == "mermaid":
            return self.to_mermaid().encode()
        if kind in ("dot", "gv"):
            return self.to_dot().encode()
        if engine == "graphviz":
            return self._through_dot(kind, dpi)
        from treekit.figure.paint import canvas

        if kind == "pdf":
            return canvas.pdf(self.scenes(matplotlib_ruler()), self.view)
        scene, _ = self._single(matplotlib_ruler(hinted=self.view.is_classic), self._page)
        if kind == "svg":
            return canvas.svg(scene, self.view)
        return canvas.png(
            scene, self.view, choose_dpi(scene.width * scene.scale, scene.height * scene.scale, dpi)
        )

    def _through_dot(self, kind: str, dpi: float | None) -> bytes:
        from treekit.figure.paint.dot_program import fitted, render

        if self.view.options.paginate:
            raise TreekitError("Graphviz draws one page. Leave engine or paginate out.")
        if page := self._page:
            return render(fitted(self.view, page), kind, self.view.script, dpi, page.scale)
        return render(self._graph(), kind, self.view.script, dpi)

    def save(self, path: FilePath, engine: str | None = None, *, dpi: float | None = None) -> None:
        """Write the figure, whole or not at all, in the format of the path's suffix.

        `engine` is "svg", "matplotlib" or "graphviz"; only the last needs a program installed.
        """
        write_whole(path, self.to_bytes(Path(path).suffix.lower().lstrip("."), engine, dpi=dpi))

    def _repr_svg_(self) -> str:
        large = (
            self.view.tree.leaf_count > _MOST_RULES_IN_NOTEBOOK
            and self.view.options.max_depth is None
        )
        if self.view.options.paginate:
            return svg.paint(self.scenes()[0], self.view, self.view.name)
        return self._svg(self._page or (Page(720, 900) if large else None))

    def __repr__(self) -> str:
        return f"<Drawing of {self.view.tree!r}>"
