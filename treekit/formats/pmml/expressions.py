"""Find a field by its name: an input, or a derived field that is read when first needed."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from treekit.errors import TreekitError, show
from treekit.formats.pmml.document import (
    attribute,
    check_nesting,
    choice,
    constant,
    local_name,
    number,
    unsupported,
)
from treekit.formats.pmml.fields import (
    Field,
    InvalidError,
    cast,
    constant_field,
    crossings,
    derive,
    input_field,
)
from treekit.formats.pmml.functions import applied, on_numbers
from treekit.formats.pmml.inputs import OTHER, contains, read_interval
from treekit.formats.pmml.schema import Schema
from treekit.model.values import spelled_number

_NOT_EXPRESSIONS = ("Extension", "ParameterField", "Value", "Interval")
#: With each field and function written out in full. Reuse could otherwise double it at each level.
_MOST_TERMS = 20_000


class Fields:
    """The fields that a model's predicates may name."""

    def __init__(self, root: Element, model: Element, schema: Schema) -> None:
        self._schema = schema
        holders = [
            *root.findall("TransformationDictionary"),
            *model.findall("LocalTransformations"),
        ]
        self._derived, self._functions = (
            {part.get("name"): part for holder in holders for part in holder.findall(tag)}
            for tag in ("DerivedField", "DefineFunction")
        )
        self._known: dict[str, tuple[Field, int, int]] = {}
        self._terms = self._deepest = 0

    def __getitem__(self, name: str) -> Field:
        if name not in self._known:
            self._terms = self._deepest = 0
            try:
                self._named(name, {}, 0)
            except TreekitError as error:  # Wording the place takes as long as reading an input.
                raise TreekitError(f"the field {show(name)}: {error}") from None
        return self._known[name][0]

    def _named(self, name: str, scope: Mapping[str, Field], depth: int) -> Field:
        if name in scope:
            self._count(0, depth)
            return scope[name]
        if name in self._known:
            field, terms, height = self._known[name]
            self._count(terms, depth + height)
            return field
        before = self._terms
        if name in self._schema.active:
            field = input_field(self._schema.input(name))
        elif name in self._derived:
            field = self._body(self._derived[name], {}, depth)
        else:
            raise TreekitError(
                f"{show(name)} is neither an active field nor a derived one. Add it to the schema."
            )
        self._known[name] = field, self._terms - before, max(self._deepest - depth, 0)
        return field

    def _count(self, terms: int, depth: int) -> None:
        self._terms += terms
        self._deepest = max(self._deepest, depth)
        check_nesting(depth)
        if self._terms > _MOST_TERMS:
            raise TreekitError(f"it has more than {_MOST_TERMS:,} terms. Simplify it.")

    def _body(self, holder: Element, scope: Mapping[str, Field], depth: int) -> Field:
        parts = [part for part in holder if part.tag not in _NOT_EXPRESSIONS]
        if len(parts) != 1:
            raise TreekitError(f"a {holder.tag} needs exactly one expression. Correct it.")
        data_type = holder.get("dataType")
        field = self._expression(parts[0], scope, depth + 1, data_type)
        return cast(field, data_type or field.type)

    def _expression(
        self, element: Element, scope: Mapping[str, Field], depth: int, wanted: str | None = None
    ) -> Field:
        self._count(1, depth)
        if element.tag == "Constant":
            return _constant(element)
        if element.tag == "Apply":
            return self._apply(element, scope, depth)
        if element.tag not in _OF_ONE_FIELD:
            raise unsupported(f"the expression {element.tag}")
        pairs = element.findall("FieldColumnPair")
        if len(pairs) > 1:
            raise unsupported("a MapValues of several fields")
        inner = self._named(attribute(pairs[0] if pairs else element, "field"), scope, depth)
        data_type = element.get("dataType") or wanted or "string"
        field = _OF_ONE_FIELD[element.tag](element, inner, data_type)
        return _for_missing(field, [inner], element.get("mapMissingTo"))

    def _apply(self, element: Element, scope: Mapping[str, Field], depth: int) -> Field:
        name, before = attribute(element, "function"), self._terms
        parts = [self._expression(p, scope, depth + 1) for p in element if p.tag != "Extension"]
        if (defined := self._functions.get(name)) is None:
            field = applied(name, parts)
        else:
            parameters = defined.findall("ParameterField")
            if len(parameters) != len(parts):
                raise TreekitError(
                    f"{show(name)} takes {len(parameters)} values. Correct the call."
                )
            # Each use of a parameter computes its value again.
            self._count((self._terms - before) * len(defined.findall(".//*[@field]")), depth)
            own = {
                attribute(parameter, "name"): cast(part, parameter.get("dataType") or part.type)
                for parameter, part in zip(parameters, parts, strict=True)
            }
            field = self._body(defined, own, self._deepest)
        field = _for_missing(field, [field], element.get("defaultValue"))
        if name == "if" and "mapMissingTo" in element.attrib:  # A value not taken does not count.
            parts = [applied(name, [*parts, constant_field("0", field.type)][:3])]
        return _for_missing(field, parts, element.get("mapMissingTo"))


def _constant(element: Element) -> Field:
    text = element.text or ""
    usual = {int: "integer", float: "double"}.get(type(spelled_number(text)), "string")
    data_type = element.get("dataType")
    is_missing = element.get("missing") == "true" or (
        data_type != "string" and (text == "NaN" or bool(data_type and not text))
    )
    return constant_field(None if is_missing else text, data_type or usual)


def _for_missing(field: Field, parts: list[Field], text: str | None) -> Field:
    """Give a field some value wherever one of the parts is missing."""
    if text is None:
        return field
    value, inner = constant(text, field.type), field.compute

    @lru_cache(1)  # The next such field asks twice, which would double the work at each level.
    def compute(raw: Any) -> Any:
        return value if any(part.compute(raw) is None for part in parts) else inner(raw)

    return field._replace(compute=compute)


def _optional(element: Element, name: str, data_type: str) -> Any:
    return None if (text := element.get(name)) is None else constant(text, data_type)


def _looked_up(inner: Field, table: Mapping[str, Any], default: Any, data_type: str) -> Field:
    results = {constant(text, inner.type): result for text, result in table.items()}

    def compute(raw: Any) -> Any:
        return None if (value := inner.compute(raw)) is None else results.get(value, default)

    return derive([inner], data_type, compute, crossings(inner, results), table)


def _norm_discrete(element: Element, inner: Field, data_type: str) -> Field:
    return _looked_up(inner, {attribute(element, "value"): 1.0}, 0.0, "double")


def _map_values(element: Element, inner: Field, data_type: str) -> Field:
    pair, rows = element.find("FieldColumnPair"), element.find("InlineTable")
    if pair is None or rows is None:
        raise unsupported("a MapValues without a field and an InlineTable")
    key, result = (
        name.rpartition(":")[2]
        for name in (attribute(pair, "column"), attribute(element, "outputColumn"))
    )
    cells = [{local_name(cell): cell.text or "" for cell in row} for row in rows.findall("row")]
    table = {
        row[key]: constant(row[result], data_type) if result in row else None
        for row in cells
        if key in row
    }
    return _looked_up(inner, table, _optional(element, "defaultValue", data_type), data_type)


def _discretize(element: Element, inner: Field, data_type: str) -> Field:
    bins = [
        (read_interval(interval), constant(attribute(part, "binValue"), data_type))
        for part in element.findall("DiscretizeBin")
        for interval in part.findall("Interval")
    ]
    default = _optional(element, "defaultValue", data_type)

    def binned(value: Any) -> Any:
        if value is OTHER:
            raise InvalidError
        return next((result for interval, result in bins if contains(interval, value)), default)

    compute = on_numbers(binned, [inner])
    edges = {cut for interval, _ in bins for cut in interval}
    breaks = [cut for edge, closed in edges for cut in crossings(inner, [edge], [closed])]
    return derive([inner], data_type, compute, breaks)


def _norm_continuous(element: Element, inner: Field, data_type: str) -> Field:
    points = element.findall("LinearNorm")
    origins, norms = ([number(attribute(p, name)) for p in points] for name in ("orig", "norm"))
    if len(points) < 2 or origins != sorted(set(origins)):
        raise TreekitError("a NormContinuous needs two or more ascending points. Correct it.")
    outliers = choice(element, "outliers", "asIs", "asMissingValues", "asExtremeValues")

    def normed(value: float) -> float | None:
        if outliers != "asIs" and not origins[0] <= value <= origins[-1]:
            return None if outliers == "asMissingValues" else norms[-(value > origins[0])]
        at = bisect_left(origins, value, 1, len(origins) - 1) - 1
        share = (value - origins[at]) / (origins[at + 1] - origins[at])
        rise = norms[at + 1] - norms[at]
        return norms[at] + (share * rise if rise else 0)

    return derive([inner], "double", on_numbers(normed, [inner]), crossings(inner, origins))


_OF_ONE_FIELD: dict[str, Callable[[Element, Field, str], Field]] = {
    "FieldRef": lambda element, inner, data_type: inner,
    "NormDiscrete": _norm_discrete,
    "MapValues": _map_values,
    "Discretize": _discretize,
    "NormContinuous": _norm_continuous,
}
