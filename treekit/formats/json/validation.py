"""Check JSON against the models, and say plainly what is wrong with it."""

import re
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from treekit.errors import TreekitError, show
from treekit.formats.json.models import VERSION

_VERSION = re.compile(r'"version"\s*:\s*(\d{1,9})\b')


@cache
def _adapter(model: type) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def validated(model: type, document: Any) -> Any:
    """Return JSON text, or its parsed form, as checked dicts and lists."""
    try:
        if isinstance(document, str):
            return _adapter(model).validate_json(document)
        return _adapter(model).validate_python(document)
    except ValidationError as error:
        _check_version(document)
        raise TreekitError(_describe(error.errors(include_url=False)[0])) from None


def _check_version(document: Any) -> None:
    if isinstance(document, str):
        version = int(found[1]) if (found := _VERSION.search(document)) else None
    else:
        version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise TreekitError(
            f"the JSON has format version {version}, which is newer than this treekit's {VERSION}. "
            "Upgrade treekit to read it."
        )


def _describe(fault: Any) -> str:
    if fault["type"] == "json_invalid":
        reason = fault["ctx"]["error"]
        cause = "is cut short" if "EOF" in reason else "is malformed"
        return f"the JSON {cause} ({reason}). Repair it there, or save the tree again."
    # The last parts of a location may name the member of a union rather than a field.
    parts = [part for part in fault["loc"] if part not in ("bool", "int", "float", "str")]
    place = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}"
        for part in parts
        if "[" not in str(part)
    )
    found = "" if fault["type"] == "missing" else f", but it is {show(fault['input'])}"
    cause = "it should be a plain value" if len(parts) < len(fault["loc"]) else fault["msg"].lower()
    return f"{place.lstrip('.') or 'the JSON'}: {cause}{found}. Correct it as the treekit JSON schema says."
