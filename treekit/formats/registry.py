"""Which formats there are, and how each is recognised. A format's module loads on first use.

A module has those of these verbs that its format allows:

- `read(text, options)` and `write(model)`, for text;
- `from_object(source, options)`, for a Python object;
- `cursor(source, options)`, to classify with an object without loading all of it.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.files import FilePath


class Format(NamedTuple):
    """One row of the registry."""

    name: str
    module: str
    suffixes: tuple[str, ...] = ()
    #: A pattern found in this format's text. Without one, the format cannot be read.
    mark: str | None = None

    def load(self) -> ModuleType:
        """Import the format's module."""
        return _module(self.module)


#: Text goes to the first row whose mark it has.
FORMATS = (
    Format("graphml", "graph.graphml", (".graphml",), r"\A\s*<(?s:.{0,2000}?)graphml\b"),
    Format("json", "json", (".json",), r'\A\s*\{(?s:.*?)"format"\s*:\s*"treekit"'),
    Format("node-link", "graph.node_link", (), r'\A\s*\{(?s:.*?)"multigraph"\s*:\s*(true|false)'),
    Format("dict", "dicts", (".txt", ".dict"), r""),
    Format("text", "text"),
)


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"treekit.formats.{name}")


def for_text(text: str, name: str | None = None) -> ModuleType:
    """Return the module that reads a text."""
    readable = {row.name: row for row in FORMATS if row.mark is not None}
    if name is not None:
        check_choice("format", name, readable)
        return readable[name].load()
    return next(row for row in readable.values() if re.search(row.mark or "", text)).load()


def for_object(source: Any) -> ModuleType:
    """Return the module that reads a Python object."""
    if type(source) is dict or isinstance(source, Mapping):
        if isinstance(source.get("format"), str) and source["format"] == "treekit":
            return _module("json")
        is_graph = isinstance(source.get("directed"), bool) and "nodes" in source
        return _module("graph.node_link" if is_graph else "dicts")
    for kind in type(source).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("sklearn", "networkx"):
            return _module("sklearn" if package == "sklearn" else "graph")
    raise TreekitError(
        f"{show(source)} is not a tree. Give a nested dict, a fitted scikit-learn tree, a networkx "
        "graph, a Tree, or a file's path."
    )


def name_for_path(path: FilePath, others: Mapping[str, str]) -> str:
    """Return the format that a file's suffix stands for, among these and the `others`."""
    names = {suffix: row.name for row in FORMATS for suffix in row.suffixes}
    names |= others
    suffix = Path(path).suffix.lower()
    if suffix not in names:
        raise TreekitError(f"{path}: the suffix names no format. Use one of {listing(names, 30)}.")
    return names[suffix]
