"""Put a tree, its script and its style into one piece of HTML."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup
from msgspec.json import encode

from treekit.collector import collection_paused
from treekit.figure.fonts import LANGUAGE_TAGS
from treekit.figure.view import captions
from treekit.figure.view.colours import THEMES
from treekit.figure.view.items import preorder
from treekit.figure.view.view import View
from treekit.figure.web.payload import payload
from treekit.model.tree import Tree
from treekit.model.values import plain

_SCRIPTS = ("dom", "tree", "walk", "picture", "stage", "table", "form", "start")
#: The outline stops indenting here, and shows the depth as a number.
_DEEPEST_INDENT = 30
#: The page is about 50 MB by then.
_MOST_NODES = 250_000


@cache
def templates() -> jinja2.Environment:
    """Return the package's HTML templates, which escape whatever they are given."""
    loader = jinja2.PackageLoader("treekit", "")
    return jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )


@cache
def _script() -> Markup:
    folder = files("treekit.figure.web")
    code = "".join(folder.joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return Markup(f'(() => {{\n"use strict";\n{code}}})();')


def is_interactive(tree: Tree) -> bool:
    """Tell whether the page can show a tree."""
    return not tree.goal and tree.node_count <= _MOST_NODES


@collection_paused()
def widget(view: View, open_depth: int | None = None, still: Markup | None = None) -> Markup:
    """Return the interactive figure. Without JavaScript it shows `still`, or else an outline."""
    root = view.root()
    data = encode(payload(view, open_depth), enc_hook=plain).decode()
    html = (
        templates()
        .get_template("figure/web/widget.html")
        .render(
            script=_script(),
            data=Markup(data.replace("<", "\\u003c")),
            language=LANGUAGE_TAGS[view.script],
            themes=THEMES,
            dark=view.options.theme == "dark",
            name=view.name,
            subtitle=captions.sentences(
                [captions.subtitle(view, root, view.words.start_left), captions.path_sentence(view)]
            ),
            swatches=[(_variable(view, colour), name) for colour, name in captions.swatches(view)],
            marks=captions.sentences([captions.thickness(view), captions.marks(view)]),
            notes=captions.notes(view, root),
            still=still,
            outline=() if still else _outline(view),
        )
    )
    return Markup(html)


def _variable(view: View, colour: str) -> str:
    return f"--c{view.theme.classes.index(colour)}" if colour != view.theme.edge else "--edge"


def _outline(view: View) -> Any:
    """Yield each branch's indent and words, and then those of its rule."""
    items, parents, levels = preorder(view.root())
    words = view.words
    for item, parent, level in list(zip(items, parents, levels, strict=True))[len(items) > 1 :]:
        branch = f"{item.branch_in_full or item.branch} {words.or_missing_noted * item.or_missing}"
        text = words.condition.format(items[parent].question, branch.rstrip()) if level else ""
        indent = min(max(level - 1, 0), _DEEPEST_INDENT)
        text = f"[{level}] " * (indent == _DEEPEST_INDENT) + text
        if item.children:
            yield indent, text, "", ""
            continue
        figures = captions.figures(view, item, [one.percent for one in view.outcomes.of(item)])
        yield indent, text, f"{item.rule}. {view.outcomes.text(item)}", figures


def document(view: View, body: Markup, title: str) -> str:
    """Return a whole page with this content."""
    return (
        templates()
        .get_template("figure/web/page.html")
        .render(
            language=LANGUAGE_TAGS[view.script],
            themes=THEMES,
            dark=view.options.theme == "dark",
            title=title,
            body=body,
        )
    )


class Framed(NamedTuple):
    """A page that shows in a notebook, in a frame that keeps it apart from the notebook's own."""

    page: str
    title: str
    height: int

    def _repr_html_(self) -> str:
        frame = Markup(
            '<iframe title="{}" sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:{}px;border:0;resize:vertical" srcdoc="{}"></iframe>'
        )
        return str(frame.format(self.title, self.height, self.page))

    def __repr__(self) -> str:
        return f"<Interactive figure: {self.title}>"
