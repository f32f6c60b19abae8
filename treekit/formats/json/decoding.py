"""Decode treekit JSON's nodes with msgspec, by types that are derived from the pydantic models.

That is four times as fast as pydantic on a large tree. The header is left to pydantic, and so
is naming the fault in a file that fails.
"""

import operator
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, NotRequired, Union, get_args, get_origin, get_type_hints

import msgspec

from treekit.errors import TreekitError
from treekit.formats.json.models import ForestModel, MemberModel, NodeModel, TreeModel
from treekit.formats.json.validation import parse, validated
from treekit.model.columns import COLUMNS

_LIMITS = ("ge", "le", "lt", "min_length")
#: What a node has in a field that the file leaves out. For all others it is None.
_BLANKS = {
    name: COLUMNS[name].blank for name in COLUMNS if name not in ("parent", "answer", "shares")
}
_BLANKS |= {"at_most": float("nan"), "below": float("nan")}


def _translated(hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is NotRequired:
        return _translated(arguments[0])
    if origin is Annotated:
        rules = [rule for field in arguments[1:] for rule in field.metadata]
        limits = {
            name: getattr(rule, name) for rule in rules for name in _LIMITS if hasattr(rule, name)
        }
        inner = _translated(arguments[0])
        return Annotated[inner, msgspec.Meta(**limits)] if limits else inner
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_translated, arguments))
    return list[_translated(arguments[0])] if origin is list else hint  # type: ignore[misc]


def _struct(fields: list[Any]) -> Any:
    return msgspec.defstruct("Part", fields, forbid_unknown_fields=True, kw_only=True, gc=False)


@cache
def _document_type() -> Any:
    hints = get_type_hints(NodeModel, include_extras=True)
    node = _struct(
        [
            (
                name,
                _translated(hint),
                msgspec.NODEFAULT if name in NodeModel.__required_keys__ else _BLANKS.get(name),
            )
            for name, hint in hints.items()
        ]
    )

    def holder(names: Any, **typed: Any) -> Any:
        return _struct([(name, typed.get(name, Any), msgspec.UNSET) for name in names])

    nodes = list[node]  # type: ignore[valid-type]
    member = holder(MemberModel.__annotations__, nodes=nodes)
    members = list[member]  # type: ignore[valid-type]
    names = {**TreeModel.__annotations__, **ForestModel.__annotations__}
    return holder(names, nodes=nodes, trees=members)


def decoded(source: Any) -> dict[str, Any]:
    """Return JSON text, or its parsed form, as a checked document whose nodes are objects."""
    try:
        if isinstance(source, str):
            document = _fields(msgspec.json.decode(source, type=_document_type()))
        else:
            document = _fields(msgspec.convert(source, _document_type()))
    except (msgspec.MsgspecError, RecursionError, ValueError) as error:
        _check(parse(source) if isinstance(source, str) else source)
        raise TreekitError(f"the JSON is not valid ({error}). Correct it there.") from None
    if "trees" in document:
        document["trees"] = list(map(_fields, document["trees"]))
        _check({**_hollow(document), "trees": list(map(_hollow, document["trees"]))})
    else:
        _check(_hollow(document))
    return document


def _fields(part: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in msgspec.structs.asdict(part).items()
        if value is not msgspec.UNSET
    }


def _hollow(holder: dict[str, Any]) -> dict[str, Any]:
    """Put a stand-in for nodes, which have been checked already."""
    return {**holder, "nodes": [{"id": 0}]} if holder.get("nodes") else holder


def _check(document: Any) -> None:
    validated(
        ForestModel if isinstance(document, dict) and "trees" in document else TreeModel, document
    )
