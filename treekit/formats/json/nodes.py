"""Turn the nodes of treekit JSON into the arrays of a `Tree`."""

import struct
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from msgspec import to_builtins

from treekit.errors import TreekitError, listing, show
from treekit.formats.json.surrogates import read_surrogates
from treekit.model.columns import as_column, in_preorder, packed
from treekit.model.header import Header
from treekit.model.intervals import Cut
from treekit.model.parts import NONE, Kind
from treekit.model.shares import MAX_SHARES
from treekit.model.values import as_category, typed

_KINDS = {None: Kind.LEAF.value} | {kind.name.lower(): kind.value for kind in Kind}
_ROUTES = {False: 0, True: 1, "only": 2}
_PLAIN_COLUMNS = (
    "feature",
    "text",
    "other",
    "label",
    "probability",
    "payoff",
    "rows",
    "weight",
    "impurity",
)
_FAULTY = object()


class Field(NamedTuple):
    """One field of the nodes: which of them have it, and its values there."""

    nodes: Any
    values: list[Any]

    @classmethod
    def of(cls, entries: list[Any]) -> "Field":
        """Collect the entries that are not None."""
        nodes = [at for at, entry in enumerate(entries) if entry is not None]
        return cls(np.array(nodes, np.intp), [entry for entry in entries if entry is not None])


def node_columns(header: Header, fields: Any) -> dict[str, Any]:
    """Return the arrays, in preorder, for the `Fields` of some nodes."""
    given = fields.names()
    columns: dict[str, Any] = {name: fields[name] for name in _PLAIN_COLUMNS if name in given}
    columns |= _links(fields["id"], fields["parent"])
    ids = columns["ids"]
    columns["kind"] = np.frombuffer(bytes(map(_KINDS.__getitem__, fields["split"])), np.uint8)
    routes = np.frombuffer(bytes(map(_ROUTES.__getitem__, fields["missing"])), np.uint8)
    columns["missing"] = routes > 0
    columns |= _cuts(columns, fields["at_most"], fields["below"], routes == _ROUTES["only"])
    if "also" in given:
        columns["also"] = [cuts and tuple(Cut(*cut) for cut in cuts) for cuts in fields["also"]]
    if "values" in given:
        columns["categories"] = [values and _categories(values) for values in fields["values"]]
    if "surrogates" in given:
        each = to_builtins(fields["surrogates"])
        columns["surrogates"] = [own and read_surrogates(own) for own in each]
    if "answer" in given:
        columns["answer"] = _answers(header, fields["answer"], ids)
    if "shares" in given:
        nodes = np.flatnonzero(counts := fields["shares"])
        columns["shares"] = _padded(header, nodes, counts[nodes], fields.shares(), ids)
    return in_preorder(columns, lambda node: f"node {show(ids.item(node))}")


def _links(ids: list[Any], parents: list[Any]) -> dict[str, Any]:
    """Return the ids, and each parent's place in the list of nodes."""
    with suppress(struct.error):
        numbers, above = packed(ids, "q"), packed(parents[1:], "q")
        order = np.argsort(numbers, kind="stable")
        ranked = numbers[order]
        if (ranked[1:] > ranked[:-1]).all() and parents[0] is None:
            is_dense = ranked[0] == 0 and ranked[-1] == len(ids) - 1
            places = order.take(above if is_dense else ranked.searchsorted(above), mode="clip")
            if (numbers[places] == above).all():
                return {"ids": numbers, "parent": np.append(NONE, places)}
    return {"ids": as_column("ids", ids), "parent": _positions(ids, parents)}


def _positions(ids: list[Any], parents: list[Any]) -> Any:
    position = dict(zip(ids, range(len(ids)), strict=True))
    if len(position) < len(ids):
        twice = next(key for at, key in enumerate(ids) if position[key] != at)
        raise TreekitError(f"two nodes have the id {show(twice)}. Give each its own.")
    position[None] = NONE
    try:
        return np.fromiter(map(position.__getitem__, parents), np.intp, len(ids))
    except KeyError as error:
        raise TreekitError(
            f"node {show(ids[parents.index(error.args[0])])}: its parent, node "
            f"{show(error.args[0])}, is not there. Add that node, or correct the id."
        ) from None


def _cuts(columns: dict[str, Any], at_most: Any, below: Any, only_missing: Any) -> dict[str, Any]:
    closed, opened = at_most == at_most, below == below
    torn = (closed & opened) | ((closed | opened) & only_missing)
    if torn.any():
        raise TreekitError(
            f'node {show(columns["ids"].item(torn.argmax()))}: at_most, below and missing "only" '
            "exclude each other. Keep one."
        )
    parent, upper = columns["parent"], np.fmin(at_most, below)
    numeric = (columns["kind"][parent] == Kind.NUMERIC) & (parent != NONE)
    upper[np.isnan(upper) & numeric & ~only_missing] = np.inf
    return {"upper": upper, "closed": (upper == upper) & ~opened}


def _categories(values: list[Any]) -> tuple[Any, ...]:
    return tuple(map(as_category, values))


def _key(label: Any) -> Any:
    return _FAULTY if isinstance(label, tuple) else typed(label)


def _answers(header: Header, entries: list[Any], ids: Any) -> Any:
    width = len(header.outputs)
    array = np.empty((len(ids), width))
    for at, output in enumerate(header.outputs):
        labels = entries
        if width > 1:
            labels = [
                each[at]
                if type(each) is tuple and len(each) == width
                else each
                if each is None
                else ()
                for each in entries
            ]
        codes = _codes(labels, output.classes)
        try:
            array[:, at] = packed(codes, "d")
        except struct.error:
            faulty = codes.index(None)
            wanted = (
                f"one of the classes ({listing(output.classes)})" if output.classes else "a number"
            )
            each = f" for each of the {width}" * (width > 1)
            raise TreekitError(
                f"node {show(ids.item(faulty))}: the answer {show(entries[faulty])} "
                f"does not suit the outputs. Give {wanted}{each}."
            ) from None
    return array


def _codes(labels: list[Any], classes: tuple[Any, ...] | None) -> list[Any]:
    """Return each answer as in `Tree.answer`, or None if it does not suit the output."""
    types = set(map(type, labels))
    if classes is not None:
        position: dict[Any, float] = {typed(label): float(at) for at, label in enumerate(classes)}
        position[None] = np.nan
        return list(map(position.get, map(_key, labels) if types & {bool, tuple} else labels))
    if types == {float}:
        return labels
    return [
        np.nan
        if n is None
        else n
        if type(n) is float or (type(n) is int and abs(n) < 1e308)
        else None
        for n in labels
    ]


def shares_column(header: Header, field: Field, ids: Any) -> Any:
    """Pad the nodes' flat lists of shares into the `shares` array."""
    counts = np.array(list(map(len, field.values)))
    flat = np.fromiter(chain.from_iterable(field.values), np.float64, counts.sum())
    return _padded(header, field.nodes, counts, flat, ids)


def _padded(header: Header, nodes: Any, counts: Any, flat: Any, ids: Any) -> Any:
    sizes = np.array([len(output.classes or ()) for output in header.outputs])
    total, most = int(sizes.sum()), int(sizes.max())
    if (counts != total).any() or not total:
        faulty = np.argmax(counts != total)
        raise TreekitError(
            f"node {show(ids.item(nodes[faulty]))}: it has {counts[faulty]} shares for "
            f"{total} classes. Give one for each."
        )
    if len(flat) == len(ids) * len(sizes) * most:
        return flat.reshape(len(ids), len(sizes), most)
    if len(ids) * len(sizes) * most > max(MAX_SHARES, 10 * len(flat)):
        raise TreekitError(
            "few of many nodes have shares, for many classes. Give shares to all or none."
        )
    padded = np.zeros((len(nodes), len(sizes), most))
    padded[:, np.arange(most) < sizes[:, None]] = flat.reshape(-1, total)
    array = np.full((len(ids), *padded.shape[1:]), np.nan)
    array[nodes] = padded
    return array
