"""Write treekit JSON."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from msgspec import defstruct
from msgspec.json import Encoder, encode

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats.json.models import VERSION
from treekit.formats.json.surrogates import write_surrogates
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import NONE, Feature, Kind
from treekit.model.tree import Tree

_BATCH_NODES = 1024


@collection_paused()
def write(model: Model) -> str:
    """Return a tree or a forest as strict JSON."""
    header = write_header(model)
    if isinstance(model, Forest):
        header |= {"combine": model.combine}
        if model.combine == "sum":
            header |= {"base": model.base, "scale": model.scale, "link": model.link}
            ties = model.ties != "second" and model.ties
            header |= _given({"ties": ties, "float32_sums": model.float32_sums})
        members = ",\n".join(_member(model, number) for number in range(len(model)))
        body = f'"trees": [\n{members}\n]'
    else:
        body = _nodes(model)
    lines = "".join(f'"{key}": {_json(value)},\n' for key, value in header.items())
    return f"{{\n{lines}{body}\n}}\n"


def write_header(model: Model) -> dict[str, Any]:
    """Return the fields that come before the nodes."""
    trees = trees_of(model)
    if len({(tree.float32, tree.rounded, tree.recounted, tree.criterion) for tree in trees}) > 1:
        raise TreekitError(
            "the forest's trees differ in precision or criterion. Save each on its own."
        )
    optional = {
        "goal": model.goal,
        "float32": trees[0].float32,
        "rounded": trees[0].rounded,
        "recounted": trees[0].recounted,
        "criterion": trees[0].criterion,
    }
    return {
        "format": "treekit",
        "version": VERSION,
        "features": [_feature(feature) for feature in model.features],
        "order": model.order,
        "outputs": [_given({"classes": output.classes}) for output in model.outputs],
        **_given(optional),
    }


def _feature(feature: Feature) -> dict[str, Any]:
    return {
        name: value for name, value in vars(feature).items() if value is not getattr(Feature, name)
    }


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value is not False}


def _json(value: Any) -> str:
    return encode(value).decode()


def _member(forest: Forest, number: int) -> str:
    gaps = [at for at, feature in enumerate(forest[number].features) if feature.gaps]
    group = f'"group": {forest.groups[number]}, ' if forest.groups else ""
    return f'{{{group}"gaps": {_json(gaps)}, {_nodes(forest[number])}}}'


def _nodes(tree: Tree) -> str:
    given = [(name, mask, make()) for name, mask, make in _fields(tree) if mask.any()]
    make_node, encoder, batches = _node_type(*(name for name, _, _ in given)), Encoder(), []
    for start in range(0, tree.node_count, _BATCH_NODES):
        batch = slice(start, start + _BATCH_NODES)
        columns = [_entries(mask[batch], values[batch]) for _, mask, values in given]
        lines = encoder.encode_lines(map(make_node, *columns))
        batches.append(lines.replace(b"\n", b",\n").decode())
    batches[-1] = batches[-1][:-2]
    return "".join(['"nodes": [\n', *batches, "\n]"])


@cache
def _node_type(*names: str) -> Any:
    return defstruct("Node", [(name, Any, None) for name in names], omit_defaults=True, gc=False)


def _entries(mask: Any, values: Any) -> list[Any]:
    """Return some nodes' values of a field, with None for those that lack it."""
    if mask.all():
        return values.tolist()
    if values.ndim > 1:
        values = np.fromiter(values.tolist(), object, len(values))
    return np.where(mask, values, np.array(None)).tolist()


def _coded(codes: Any, values: Sequence[Any]) -> Any:
    """Look each position up in a short list of values."""
    return np.fromiter(values, object, len(values))[codes.astype(np.intp)]


def _fields(tree: Tree) -> Iterator[tuple[str, Any, Callable[[], Any]]]:
    """Yield each field's name, which nodes have it, and a function that gives its values."""

    def column(name: str, field: str | None = None) -> tuple[str, Any, Callable[[], Any]]:
        return field or name, tree.has(name), lambda: getattr(tree, name)

    yield "id", np.ones(tree.node_count, bool), lambda: tree.ids
    yield "parent", tree.parent != NONE, lambda: tree.ids[tree.parent]
    cut = np.isfinite(tree.upper)
    yield "at_most", cut & tree.closed, lambda: tree.upper
    yield "below", cut & ~tree.closed, lambda: tree.upper
    yield from (column("also"), column("categories", "values"), column("other"))
    only = np.isnan(tree.upper) & (tree.kind[tree.parent] == Kind.NUMERIC)
    yield "missing", tree.missing, lambda: _coded(only, (True, "only"))
    yield from map(column, ("label", "probability", "payoff"))
    yield "split", tree.has("kind"), lambda: _coded(tree.kind, [kind.name.lower() for kind in Kind])
    yield column("feature")
    further = (own and write_surrogates(own) for own in tree.surrogates)
    yield "surrogates", tree.has("surrogates"), lambda: np.fromiter(further, object)
    yield column("text")
    yield "answer", stated_answers(tree), lambda: np.fromiter(tree.decoded(slice(None)), object)
    yield "shares", tree.has("shares"), lambda: flat_shares(tree)
    yield from map(column, ("rows", "weight", "impurity"))


def stated_answers(tree: Tree) -> Any:
    """Tell which nodes' answers are written: a leaf's, and any that the shares do not imply."""
    if not tree.shares.size:
        return tree.has("answer")
    implied = tree.has("shares") & np.all(tree.shares.argmax(axis=2) == tree.answer, axis=1)
    return tree.has("answer") & (~implied | tree.is_leaf)


def flat_shares(tree: Tree) -> Any:
    """Return each node's shares in one row, without padding."""
    sizes = np.array([len(output.classes or ()) for output in tree.outputs])
    return tree.shares[:, np.arange(tree.shares.shape[2]) < sizes[:, None]]
