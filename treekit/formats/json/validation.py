"""Check JSON against the models, and say plainly what is wrong with it."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from treekit.errors import TreekitError, show
from treekit.formats.json.models import VERSION

_UNION_MEMBERS = ("bool", "int", "float", "str")


def parse(text: str) -> Any:
    """Return the values in a strict JSON text."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        cause = "is cut short" if "EOF" in str(error) else "is malformed"
        raise TreekitError(
            f"the JSON {cause} ({error}). Repair it there, or save the tree again."
        ) from None


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def validated(model: Any, document: Any) -> Any:
    """Return parsed JSON once it has passed a model."""
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise TreekitError(
            f"the JSON has format version {show(version)}, which is newer than this treekit's "
            f"{VERSION}. Upgrade treekit to read it."
        )
    try:
        return _adapter(model).validate_python(document)
    except ValidationError as error:
        raise TreekitError(_describe(error.errors(include_url=False)[0])) from None


def _describe(fault: Any) -> str:
    # The last part of a location may name a member of a union rather than a field.
    parts = [part for part in fault["loc"] if part not in _UNION_MEMBERS and "[" not in str(part)]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
    found = "" if fault["type"] == "missing" else f", but it is {show(fault['input'])}"
    cause = "the type is wrong" if len(parts) < len(fault["loc"]) else fault["msg"].lower()
    return (
        f"{place.lstrip('.') or 'the JSON'}: {cause}{found}. Correct it as the treekit JSON "
        "schema says."
    )
