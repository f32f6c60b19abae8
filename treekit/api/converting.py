"""Any source in, another representation out."""

import os
from pathlib import Path
from typing import Any, Unpack

from treekit.api.drawing import PICTURE_SUFFIXES, draw
from treekit.api.loading import SourceOptions, load
from treekit.errors import TreekitError, check_choice, listing, show
from treekit.files import MAX_FILE_BYTES, FilePath, write_whole
from treekit.formats import registry
from treekit.model.forest import one_tree
from treekit.model.values import Label

TEXT_FORMATS = tuple(dict.fromkeys((*registry.WRITTEN, "dot", "mermaid")))
_CODE = ("sql", "python", "javascript")
#: The formats whose writers take each option.
_TAKEN_BY = {"dialect": ("sql",), "module": ("javascript",), "output": _CODE, "probability": _CODE}


class WriteOptions(SourceOptions, total=False):
    """The keywords of a source, and those that some formats take; see `dumps`."""

    dialect: str | None
    module: bool | None
    output: int | None
    probability: Label | None


def dumps(source: Any, format: str = "json", **options: Unpack[WriteOptions]) -> str:
    """Return a tree as text.

    The formats are "json", "dict", "graphml", "node-link", "text", "pmml", "dot", "mermaid",
    "sql", "python" and "javascript". The last three also take:

    - `dialect`: for SQL, "sqlite" (the default), "duckdb", "postgresql" or "spark".
    - `module`: for JavaScript, True gives an ES module, as the suffix ".mjs" does in `save`.
    - `probability`: a class, whose probability is given in place of the label.
    - `output`: the position of the one output wanted, for a model with several.

    >>> print(dumps({"wind": {"weak": "play", "strong": "rest"}}, "dict"))
    {'wind': {
        'weak': 'play',
        'strong': 'rest',
    }}
    <BLANKLINE>
    """
    check_choice("format", format, TEXT_FORMATS)
    reading, writing = _parted(options, format)
    if format == "dot":
        return draw(source, **reading).to_dot()
    if format == "mermaid":
        return draw(source, **reading).to_mermaid()
    row = next(row for row in registry.FORMATS if row.name == format)
    return str(row.load().write(load(source, **reading), **writing))


def save(
    source: Any, path: FilePath, *, format: str | None = None, **options: Unpack[WriteOptions]
) -> None:
    """Write a tree or its picture, whole or not at all. The suffix decides unless `format` does.

    For the formats' own keywords, see `dumps`.
    """
    if not isinstance(path, str | os.PathLike):
        raise TreekitError(f"{show(path)} is not a path. For a stream, write what dumps gives.")
    format = format or registry.name_for_path(path, PICTURE_SUFFIXES)
    if format in PICTURE_SUFFIXES.values():
        write_whole(path, draw(source, **_parted(options, format)[0]).to_bytes(format))
        return
    if format == "javascript" and options.get("module") is None:
        options["module"] = Path(path).suffix.lower() == ".mjs"
    content = dumps(source, format, **options).encode()
    if len(content) > MAX_FILE_BYTES:
        raise TreekitError(
            f"{path}: the file would be larger than the limit of 1 GiB, and could not be loaded "
            "again. Prune the model, or save a forest's trees one by one."
        )
    write_whole(path, content)


def _parted(options: WriteOptions, format: str) -> tuple[Any, dict[str, Any]]:
    """Part the reader's options from the writer's, refusing those of other formats."""
    reading = {name: value for name, value in options.items() if name not in _TAKEN_BY}
    writing = {
        name: value for name, value in options.items() if name in _TAKEN_BY and value is not None
    }
    for name in writing:
        if format not in _TAKEN_BY[name]:
            raise TreekitError(
                f"{name} is an option of {listing(_TAKEN_BY[name])}, not of {format!r}. Leave it "
                "out, or choose another format."
            )
    return reading, writing


def to_dict(source: Any, format: str = "id3", **options: Unpack[SourceOptions]) -> Any:
    """Return a tree as nested dicts of plain values, in the "id3" or the "cart" form.

    >>> to_dict({"idx": 0, "value": 2.45, "left": "a", "right": "b"}, feature_names=["petal"])
    {'petal': {'<= 2.45': 'a', '> 2.45': 'b'}}
    """
    from treekit.formats import dicts

    return dicts.to_dict(one_tree(load(source, **options), "to_dict"), format)


def to_sklearn(source: Any, **options: Unpack[SourceOptions]) -> Any:
    """Return a fitted scikit-learn tree or, if there are categories, a Pipeline that ends in one.

    >>> estimator = to_sklearn({"idx": 0, "value": 2.45, "left": "a", "right": "b"})
    >>> estimator.predict([[2.45], [2.46]]).tolist()
    ['a', 'b']
    """
    from treekit.formats.sklearn import writer

    return writer.to_sklearn(one_tree(load(source, **options), "to_sklearn"))


def to_networkx(source: Any, **options: Unpack[SourceOptions]) -> Any:
    """Return a `networkx.DiGraph`. Its labels are the tree, so editing them changes the answers.

    >>> graph = to_networkx({"wind": {"weak": "play", "strong": "rest"}})
    >>> list(graph.nodes(data="label")), list(graph.edges(data="label"))
    ([(0, 'wind'), (1, 'play'), (2, 'rest')], [(0, 1, 'weak'), (0, 2, 'strong')])
    """
    from treekit.formats import graph

    return graph.to_networkx(one_tree(load(source, **options), "to_networkx"))
