"""Read predicates on fields as tests of the inputs themselves."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element

from treekit.errors import TreekitError, show
from treekit.formats.pmml.document import (
    NUMERIC_TYPES,
    array_entries,
    attribute,
    check_nesting,
    choice,
    constant,
    unsupported,
)
from treekit.formats.pmml.expressions import Fields
from treekit.formats.pmml.fields import Field, InvalidError, crossings, cuts_at, last
from treekit.formats.pmml.functions import ORDERS
from treekit.formats.pmml.inputs import OTHER, Input
from treekit.formats.pmml.logic import (
    INVALID,
    OPERATORS,
    Compound,
    Predicate,
    Test,
    Truth,
    is_open,
    joined,
)

TAGS = frozenset(("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False"))
_PRESENCE = ("isMissing", "isNotMissing")
#: For each order, whether its cut is above the number itself.
CLOSED = {"lessThan": False, "lessOrEqual": True, "greaterThan": True, "greaterOrEqual": False}


class Predicates:
    """Reads the predicates of one model. Made from all of them, it settles each input's kind."""

    def __init__(self, fields: Fields, elements: Sequence[Element]) -> None:
        parts = [*elements, *chain.from_iterable(map(Element.iter, filter(len, elements)))]
        self.count = len(parts)
        asked = dict.fromkeys([(part.get("field"), part.get("operator")) for part in parts])
        #: The fields that the predicates name.
        self.fields = {name: fields[name] for name, _ in asked if name is not None}
        uses: dict[Input, list[tuple[Field, str | None]]] = defaultdict(list)
        for name, operator in asked:
            if name is not None and (source := fields[name].source):
                uses[source].append((fields[name], operator))
        for source, own in uses.items():
            source.is_numeric = _is_numeric(source, own)
            if not source.is_numeric and {math.inf, -math.inf} & {
                *source.valid,
                *source.singled_out,
            }:
                raise unsupported(f"infinity as a category of {show(source.name)}")
        compared = [
            field
            for source, own in uses.items()
            for field, operator in own
            if source.is_numeric and operator not in _PRESENCE
        ]
        #: Whether every number is compared in float32, so that the tree can do the rounding.
        self.float32 = bool(compared) and all(f.is_plain and f.is_single for f in compared)

    def is_direct(self, field: Field) -> bool:
        """Tell whether a field's numbers are the ones that the tree's cuts meet."""
        return field.is_plain and field.is_single == self.float32

    def read(self, element: Element, depth: int = 0) -> Predicate:
        """Return the predicate in an element."""
        if element.tag in ("True", "False"):
            return element.tag == "True"
        if element.tag == "CompoundPredicate":
            return self._compound(element, depth)
        field = self.fields[attribute(element, "field")]
        if element.tag == "SimpleSetPredicate":
            attribute(element, "booleanOperator")
            is_in = choice(element, "booleanOperator", "isIn", "isNotIn") == "isIn"
            texts = [text for part in element.findall("Array") for text in array_entries(part)]
            return self._membership(field, texts, wanted=is_in)
        attribute(element, "operator")
        operator = choice(element, "operator", "equal", "notEqual", *ORDERS, *_PRESENCE)
        if operator in _PRESENCE:
            wanted = operator == "isMissing"
            return self._test(field, lambda value: (value is None) == wanted)
        text = attribute(element, "value")
        if operator in ORDERS:
            return self._order(field, operator, constant(text, field.type))
        return self._membership(field, [text], wanted=operator == "equal")

    def _compound(self, element: Element, depth: int) -> Predicate:
        check_nesting(depth)
        attribute(element, "booleanOperator")
        operator = choice(element, "booleanOperator", *OPERATORS)
        parts = [self.read(part, depth + 1) for part in element if part.tag in TAGS]
        if not parts:
            raise TreekitError("a CompoundPredicate is empty. Give it predicates.")
        if len(parts) > 1 and all(map(is_open, parts)):
            return Compound(operator, tuple(parts))
        return reduce(lambda left, right: joined(operator, left, right), parts)

    def _membership(self, field: Field, texts: list[str], *, wanted: bool) -> Predicate:
        if field.is_plain and field.type == "string" and (source := field.source):
            known = [text for text in texts if text in source.valid] if source.is_closed else texts
            missing = None if (fill := field.compute(None)) is None else (fill in texts) == wanted
            return Test(source, missing, not wanted, (), dict.fromkeys(known, wanted))
        values = {constant(text, field.type) for text in texts}
        return self._test(
            field,
            lambda value: None if value is None else (value in values) == wanted,
            values,
            texts=texts,
        )

    def _order(self, field: Field, operator: str, limit: Any) -> Predicate:
        source, ranks = field.source, None
        if source and not source.is_numeric and source.optype == "ordinal":
            ranks = {value: rank for rank, value in enumerate(source.valid)}
        if not (ranks and limit in ranks and source and field.compute == source.prepared):
            ranks = None
            if field.type not in NUMERIC_TYPES:
                raise unsupported(f"{operator} {show(limit)}, on values without a listed order,")

        def holds(value: Any) -> Truth:
            if value is None:
                return None
            if value is OTHER or (ranks and value not in ranks):
                return INVALID
            return ORDERS[operator](*((ranks[value], ranks[limit]) if ranks else (value, limit)))

        return self._test(field, holds, [limit], sides=[CLOSED[operator]], is_order=True)

    def _test(
        self,
        field: Field,
        holds: Callable[[Any], Truth],
        values: Iterable[Any] = (),
        *,
        sides: Sequence[bool] = (False, True),
        texts: Sequence[str] = (),
        is_order: bool = False,
    ) -> Predicate:
        """Tabulate a predicate, given the field's `values` at which its truth may change."""

        def truth(raw: Any) -> Truth:
            try:
                return holds(field.compute(raw))
            except InvalidError:
                return INVALID

        if (source := field.source) is None:
            return truth(None)
        if not source.is_numeric:
            named = [value for text in (*texts, *field.named) for value in source.categories(text)]
            otherwise = truth(OTHER)
            listed = {raw: own for raw in named if (own := truth(raw)) != otherwise}
            if source.is_closed:
                listed = {raw: own for raw, own in listed.items() if raw in source.valid}
            if is_order or not field.is_plain:
                listed |= {raw: truth(raw) for raw in (*source.valid, *source.singled_out)}
            return Test(source, truth(None), otherwise, (), listed)
        if self.is_direct(field):
            cuts, judge = {cut for value in values for cut in cuts_at(value, sides)}, holds
        else:
            cuts, judge = crossings(field, values, sides) | field.breaks, truth
        ordered = sorted(cuts)
        ends = [last(cut) for cut in ordered]
        truths = [*map(judge, ends), judge(math.nextafter(ends[-1], math.inf) if ends else 0.0)]
        stretches = [
            (cut, truths[at]) for at, cut in enumerate(ordered) if truths[at] != truths[at + 1]
        ]
        return Test(source, truth(None), truths[-1], stretches, {})


def _is_numeric(source: Input, uses: list[tuple[Field, str | None]]) -> bool:
    is_continuous = source.optype not in ("categorical", "ordinal")
    if source.type not in NUMERIC_TYPES or (source.valid and not is_continuous):
        return False
    if all(operator in _PRESENCE for _, operator in uses):
        return is_continuous or not all(field.is_plain for field, _ in uses)
    # Numbers that are only ever matched against some values are categories in all but name.
    return any(
        operator in ORDERS or not field.is_plain or (field.is_single and is_continuous)
        for field, operator in uses
    )
