"""Decode and check treekit JSON with msgspec, by types that are derived from the pydantic models.

That is four times as fast as pydantic, which is left to name the fault in a file that fails.
"""

import operator
import sys
from contextlib import suppress
from functools import cache, lru_cache, reduce
from types import UnionType
from typing import Annotated, Any, NotRequired, Union, get_args, get_origin

import msgspec
from typing_extensions import is_typeddict

from treekit.formats.json.fields import BLANKS, Fields
from treekit.formats.json.models import ForestModel, HeaderModel, NodeModel, TreeModel
from treekit.model.checks import check_node_marks

_LIMITS = ("ge", "le", "lt", "min_length", "max_length")
_FINITE = {"ge": -sys.float_info.max, "le": sys.float_info.max}
_FAULTS = (msgspec.MsgspecError, RecursionError, ValueError)
#: How the writer lays a tree out. No JSON string can hold these, for their line breaks.
_START, _BETWEEN, _END = '\n"nodes": [\n', ',\n{"id":', "\n]\n}\n"
_BATCH_CHARACTERS, _BATCH_NODES = 1 << 17, 1024


def _translated(hint: Any, **limits: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is NotRequired:
        return _translated(arguments[0])
    if origin is Annotated:
        rules = {name: rule for part in arguments[1:] for name, rule in part.rules.items()}
        return _translated(arguments[0], **{name: rules[name] for name in _LIMITS if name in rules})
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_translated, arguments))
    if is_typeddict(hint):
        return _struct(hint)
    if origin in (list, tuple):
        parts = tuple(map(_translated, arguments))
        hint = tuple[(*parts, ...) if origin is list else parts]  # type: ignore[misc]
    limits = _FINITE | limits if hint is float else limits
    return Annotated[hint, msgspec.Meta(**limits)] if limits else hint


@cache
def _field_types(model: Any) -> dict[str, Any]:
    return {name: _translated(hint) for name, hint in model.__annotations__.items()}


@lru_cache(64)
def _struct(model: Any, names: frozenset[str] | None = None) -> Any:
    """Return the type for a model, or for just some of its fields."""
    blanks = dict.fromkeys(model.__required_keys__, msgspec.NODEFAULT)
    blanks = (BLANKS if model is NodeModel else {}) | blanks
    fields = [
        (name, kind, blanks.get(name))
        for name, kind in _field_types(model).items()
        if names is None or name in names
    ]
    return msgspec.defstruct(
        "Part", fields, forbid_unknown_fields=True, kw_only=True, gc=False, omit_defaults=True
    )


def _checked(source: Any, model: Any = None) -> Any:
    """Return JSON, as text or parsed, as the struct of a model; by default, of a whole file."""
    decode: Any = msgspec.json.decode if isinstance(source, str) else msgspec.convert
    try:
        if model is None:
            with suppress(msgspec.ValidationError):
                return decode(source, type=_struct(TreeModel))
        return decode(source, type=_struct(model or ForestModel))
    except _FAULTS as error:
        from treekit.formats.json.validation import refuse

        refuse(source, model, error)


def decoded_header(text: str) -> dict[str, Any]:
    """Return a checked header that stands on its own."""
    return msgspec.to_builtins(_checked(text, HeaderModel))


def decoded(source: Any) -> dict[str, Any]:
    """Return JSON text, or its parsed form, as a checked document whose nodes are `Fields`."""
    if isinstance(source, str):
        check_node_marks(source, '"parent":', unless='"trees":')
    is_large = isinstance(source, str) and len(source) > _BATCH_CHARACTERS
    if is_large and source.endswith(_END) and (start := source.find(_START)) > 0:
        with suppress(*_FAULTS):  # The whole text then shows where the fault is.
            header = _plain(_checked(source[:start] + _START + '{"id":0}' + _END, TreeModel))
            return header | {"nodes": _in_batches(source, start + len(_START))}
    return _plain(_checked(source))


def _plain(part: Any) -> dict[str, Any]:
    """Return a file, or a tree of a forest, as a dict of what it states."""
    given = {name: own for name, own in msgspec.structs.asdict(part).items() if own is not None}
    nodes, trees = given.pop("nodes", ()), given.pop("trees", ())
    if trees:
        return msgspec.to_builtins(given) | {"trees": list(map(_plain, trees))}
    fields = Fields()
    for start in range(0, len(nodes), _BATCH_NODES):
        fields.add(nodes[start : start + _BATCH_NODES])
    return msgspec.to_builtins(given) | {"nodes": fields}


def _in_batches(text: str, start: int) -> Fields:
    """Decode a tree's lines a few at a time, expecting only the fields that have come so far."""
    fields, end, names = Fields(), len(text) - len(_END), None
    while start <= end:
        if (stop := text.find(_BETWEEN, start + _BATCH_CHARACTERS)) < 0:
            stop = end
        batch = f"[{text[start:stop]}]"
        try:
            nodes = msgspec.json.decode(batch, type=list[_struct(NodeModel, names)])  # type: ignore[misc]
        except msgspec.ValidationError:
            nodes = msgspec.json.decode(batch, type=list[_struct(NodeModel)])  # type: ignore[misc]
        if not nodes:
            raise ValueError(batch)
        fields.add(nodes)
        start, names = stop + 1, fields.names()
    return fields
