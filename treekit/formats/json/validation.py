"""Say plainly what is wrong with JSON that does not suit the models."""

from functools import cache
from typing import Any, NoReturn

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from treekit.errors import TreekitError, show
from treekit.formats.json.models import VERSION, ForestModel, TreeModel

_UNION_MEMBERS = ("bool", "int", "float", "str")


def refuse(source: Any, model: Any, error: Exception) -> NoReturn:
    """Name the fault in JSON, as text or parsed. Without a `model`, it is a whole file."""
    document = _parsed(source) if isinstance(source, str) else source
    is_forest = isinstance(document, dict) and "trees" in document
    _validate(model or (ForestModel if is_forest else TreeModel), document)
    raise TreekitError(f"the JSON is not valid ({error}). Correct it there.") from None


def _parsed(text: str) -> Any:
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


def _validate(model: Any, document: Any) -> None:
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise TreekitError(
            f"the JSON has format version {show(version)}, which is newer than this treekit's "
            f"{VERSION}. Upgrade treekit to read it."
        )
    try:
        _adapter(model).validate_python(document)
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
