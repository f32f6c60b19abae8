"""A PMML document's elements, and the typed values that their text spells."""

import math
import re
from array import array
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from treekit.errors import TreekitError, listing, show
from treekit.formats.xml import refuse_entities
from treekit.model.values import as_label

NUMERIC_TYPES = ("integer", "float", "double")
#: Predicates and expressions may nest this deep. Nodes have no such limit.
MOST_NESTING = 60

_NOT_MODELS = {
    "Header",
    "MiningBuildTask",
    "DataDictionary",
    "TransformationDictionary",
    "Extension",
}
_TRUTHS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
#: Each version of PMML has its own. Under another name, it leaves the tags as they are written.
_DEFAULT_NAMESPACE = re.compile(r"\A((?s:.){0,5000}?<PMML\s(?:[^<>]{0,2000}?\s)?)xmlns(?==)")
#: It is half the text of a deep tree, and the parser would keep every piece.
_INDENT = re.compile(r"\n[ \t]*+(?=<[A-Z]|</Node)")
#: To Python, but not to PMML's scorers, a no-break space is a blank.
_ARRAY_ENTRY = re.compile(r'"((?:\\"|[^"])*+)"|([\S\x85\xa0\u2007\u202f]+)')


def parse(text: str) -> tuple[Element, Element]:
    """Return a document's root and its `TreeModel`, with PMML's namespace left out of the tags."""
    refuse_entities(text, "PMML")
    dense = _INDENT.sub("", text := text.lstrip())
    if found := _DEFAULT_NAMESPACE.match(dense):
        dense = dense[: found.end(1)] + "plain" + dense[found.end() :]
    try:
        root = _parsed(dense)
    except TreekitError:
        root = _parsed(text)  # Only this has the lines that the message is to name.
    for element in root.iter() if root.tag.startswith("{") else ():
        element.tag = local_name(element)
    if root.tag != "PMML":
        raise TreekitError(f"the XML holds {show(root.tag)}, not PMML. Check the file.")
    models = [element for element in root if element.tag not in _NOT_MODELS]
    if [model.tag for model in models] != ["TreeModel"]:
        raise TreekitError(
            f"the PMML holds {listing(model.tag for model in models) or 'no model'}, but only a "
            "single TreeModel is read. Export one tree, or load the library's own model file."
        )
    return root, models[0]


def _parsed(text: str) -> Element:
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise TreekitError(
            f"the PMML is not well-formed XML ({error}). Repair it there, or export it again."
        ) from None


def local_name(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def grandchildren(element: Element, outer: str, inner: str) -> list[Element]:
    """Return what `findall("outer/inner")` does, without its slow interpreter of paths."""
    return [part for holder in element.findall(outer) for part in holder.findall(inner)]


def unsupported(what: str) -> TreekitError:
    """Return the error for a part of PMML that a tree cannot stand for."""
    return TreekitError(f"{what} is not supported. Export the model without it.")


def check_nesting(depth: int) -> None:
    """Refuse predicates or expressions that nest without end."""
    if depth > MOST_NESTING:
        raise TreekitError(
            f"it nests more than {MOST_NESTING} deep, or refers to itself. Simplify it."
        )


def attribute(element: Element, name: str) -> str:
    """Return an attribute that PMML requires."""
    if (text := element.get(name)) is None:
        raise TreekitError(f"a {element.tag} lacks its {name}. Add it, or export the model again.")
    return text


def choice(element: Element, name: str, *choices: str) -> str:
    """Return an attribute that has one of some values. If absent, it has the first."""
    if (text := element.get(name, choices[0])) not in choices:
        raise TreekitError(
            f"a {element.tag} has the {name} {show(text)}, which is not supported. Use one of "
            f"{listing(choices)}."
        )
    return text


def number(text: str) -> float:
    """Return the number that a text spells, which may be infinite."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if value != value:
        raise TreekitError(f"{show(text)} is not a number. Correct it.")
    return value


def single(value: float) -> float:
    """Round a number to float32."""
    return array("f", [value])[0]


def nearest_single(text: str) -> float:
    """Return the float32 nearest to what a text spells, which is not always that of its float64.

    >>> nearest_single("1.0000000596046448"), single(1.0000000596046448)
    (1.0000001192092896, 1.0)
    """
    value = number(text)
    one = single(value)
    other = 2 * value - one
    if other == one or single(other) != other or not math.isfinite(other):
        return one
    exact = Decimal(text)  # The float64 is just halfway, as a threshold often is.
    return max(one, other) if exact > value else min(one, other) if exact < value else one


def spelled(text: str, data_type: str) -> Any:
    """Return the value that a text spells, for a field of some `dataType`.

    >>> spelled("2.0", "integer"), spelled("2", "double"), spelled("1", "boolean")
    (2, 2.0, True)
    """
    if data_type == "string":
        return text
    if data_type == "boolean":
        if (truth := _TRUTHS.get(text.strip().lower())) is None:
            raise TreekitError(f"{show(text)} is neither true nor false. Correct it.")
        return truth
    if data_type not in NUMERIC_TYPES:
        raise unsupported(f"the dataType {show(data_type)}")
    value = number(text)
    if data_type == "integer" and value.is_integer():
        digits = text.strip().removeprefix("-")
        return as_label(int(text if digits.isdecimal() and len(text) < 400 else value), "a value")
    return value


def constant(text: str, data_type: str) -> Any:
    """Like `spelled`, in the precision in which the field compares."""
    return nearest_single(text) if data_type == "float" else spelled(text, data_type)


def array_entries(element: Element) -> list[str]:
    """Return the entries of an `Array`, which blanks separate and quotes hold together."""
    found = _ARRAY_ENTRY.findall(element.text or "")
    return [bare or quoted.replace('\\"', '"') for quoted, bare in found]
