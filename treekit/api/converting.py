"""Any source in, another representation out."""

from typing import Any, Unpack

from treekit.api.drawing import PICTURE_SUFFIXES, draw
from treekit.api.loading import SourceOptions, load
from treekit.errors import check_choice
from treekit.files import FilePath, write_whole
from treekit.formats import registry
from treekit.model.forest import one_tree

TEXT_FORMATS = (*registry.WRITTEN, "dot")


def dumps(source: Any, format: str = "json", **options: Unpack[SourceOptions]) -> str:
    """Return a tree as text: "json", "dict", "graphml", "node-link", "dot" or "text".

    >>> print(dumps({"wind": {"weak": "play", "strong": "rest"}}, "dict"))
    {'wind': {
        'weak': 'play',
        'strong': 'rest',
    }}
    <BLANKLINE>
    """
    check_choice("format", format, TEXT_FORMATS)
    if format == "dot":
        return str(draw(source, **options).to_graphviz().source)
    row = next(row for row in registry.FORMATS if row.name == format)
    return str(row.load().write(load(source, **options)))


def save(
    source: Any, path: FilePath, *, format: str | None = None, **options: Unpack[SourceOptions]
) -> None:
    """Write a tree or its picture, whole or not at all. The suffix decides unless `format` does."""
    format = format or registry.name_for_path(path, PICTURE_SUFFIXES)
    if format in PICTURE_SUFFIXES.values():
        write_whole(path, draw(source, **options).to_bytes(format))
    else:
        write_whole(path, dumps(source, format, **options).encode())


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
