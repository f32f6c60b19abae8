"""PMML's built-in functions, as far as they keep a field a simple function of one input."""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

from treekit.errors import TreekitError, show
from treekit.formats.pmml.document import NUMERIC_TYPES, single, unsupported
from treekit.formats.pmml.fields import Field, InvalidError, cast, crossings, derive
from treekit.formats.pmml.inputs import OTHER

ORDERS = {
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}
_LARGEST_EXPONENT = math.log(sys.float_info.max)
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
#: Each of these is monotone on either side of 0.
_CURVES: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "ln": lambda x: math.log(x) if x else -math.inf,
    "log10": lambda x: math.log10(x) if x else -math.inf,
    "ln1p": lambda x: math.log1p(x) if x != -1 else -math.inf,
    "exp": lambda x: math.exp(x) if x <= _LARGEST_EXPONENT else math.inf,
    "sqrt": math.sqrt,
    "floor": lambda x: x if math.isinf(x) else math.floor(x),
    "ceil": lambda x: x if math.isinf(x) else math.ceil(x),
}


def applied(name: str, parts: Sequence[Field]) -> Field:
    """Return the result of a built-in function."""
    if name not in _FUNCTIONS:
        raise unsupported(f"the function {show(name)}")
    make, fewest, most = _FUNCTIONS[name]
    if not fewest <= len(parts) <= most:
        raise TreekitError(
            f"the function {show(name)} cannot take {len(parts)} values. Correct it."
        )
    return make(name, parts)


def on_numbers(function: Callable[..., Any], parts: Sequence[Field]) -> Callable[[Any], Any]:
    """Return a `compute` that applies a function of numbers, unless one of them is missing."""
    if any(part.type not in NUMERIC_TYPES for part in parts):
        raise unsupported("calculating with a value that is not a number")
    computes = [part.compute for part in parts]

    def compute(raw: Any) -> Any:
        values = [each(raw) for each in computes]
        if None in values:
            return None
        try:
            result = function(*values)
        except (ArithmeticError, ValueError, TypeError):
            raise InvalidError from None
        if result != result:
            raise InvalidError
        return result

    return compute


def _common_type(parts: Sequence[Field]) -> str:
    types = {part.type for part in parts}
    return next((name for name in ("string", "double", "float") if name in types), parts[0].type)


def _arithmetic(name: str, parts: Sequence[Field]) -> Field:
    left, right = parts
    data_type, function = _common_type(parts), _ARITHMETIC[name]
    if name == "/" and (right.source or data_type == "integer"):
        raise unsupported("dividing by a field, or dividing whole numbers,")
    if left.source and right.source and (name == "*" or not (left.is_linear and right.is_linear)):
        raise unsupported(f"the function {show(name)} of two values that both vary")
    if data_type != "float":
        return derive(parts, data_type, on_numbers(function, parts))
    compute = on_numbers(lambda one, other: single(function(single(one), single(other))), parts)
    return derive(parts, data_type, compute)._replace(is_linear=False)


def _curve(name: str, parts: Sequence[Field]) -> Field:
    data_type = {"abs": parts[0].type, "floor": "integer", "ceil": "integer"}.get(name, "double")
    compute = on_numbers(_CURVES[name], parts)
    breaks = crossings(parts[0], [-1.0 if name == "ln1p" else 0.0])
    result = derive(parts, data_type, compute, breaks)
    return result if name == "abs" else result._replace(is_linear=False)


def _power(name: str, parts: Sequence[Field]) -> Field:
    if parts[1].source:
        raise unsupported("a power whose exponent is a field")

    def power(base: float, exponent: float) -> float:
        try:
            return math.pow(base, exponent)
        except OverflowError:
            return math.copysign(math.inf, base) if exponent % 2 else math.inf

    result = derive(parts, "double", on_numbers(power, parts), crossings(parts[0], [0.0]))
    return cast(result._replace(is_linear=False), _common_type(parts))


def _meeting(name: str, parts: Sequence[Field]) -> set[Any]:
    """Return the cuts at which the one part that varies meets the others."""
    varying = [part for part in parts if part.source]
    if len(varying) > 1:
        raise unsupported(f"the function {show(name)} of two values that both vary")
    try:
        values = [part.compute(None) for part in parts if not part.source]
    except InvalidError:
        raise TreekitError("a calculation with constants has no result. Correct it.") from None
    return crossings(varying[0], values) if varying else set()


def _alike(parts: Sequence[Field]) -> list[Field]:
    """Bring values to one type. A constant without a type of its own may spell a category."""
    mixed = not all(part.type in NUMERIC_TYPES for part in parts)
    own = next((part.type for part in parts if part.source and mixed), _common_type(parts))
    return [cast(part, own) for part in parts]


def _extreme(name: str, parts: Sequence[Field]) -> Field:
    parts = _alike(parts)
    on_numbers(min, parts)

    def compute(raw: Any) -> Any:
        values = [value for part in parts if (value := part.compute(raw)) is not None]
        if OTHER in values:
            raise InvalidError
        return (min if name == "min" else max)(values, default=None)

    return derive(parts, parts[0].type, compute, _meeting(name, parts))


def _comparison(name: str, parts: Sequence[Field]) -> Field:
    if parts[0].type == "float":  # Scorers bring the other values to the first one's precision.
        parts = [cast(part, "float") if part.type in NUMERIC_TYPES else part for part in parts]
    first, *others = parts = _alike(parts)
    if name in ORDERS:
        return derive(parts, "boolean", on_numbers(ORDERS[name], parts), _meeting(name, parts))
    wanted = name in ("equal", "isIn")

    def compute(raw: Any) -> bool | None:
        value, listed = first.compute(raw), [other.compute(raw) for other in others]
        if name in ("equal", "notEqual") and None in (value, *listed):
            return None
        return (value in listed) == wanted

    return derive(parts, "boolean", compute, _meeting(name, parts))


def _threshold(name: str, parts: Sequence[Field]) -> Field:
    compute = on_numbers(lambda value, limit: int(value > limit), parts)
    return derive(parts, _common_type(parts), compute, _meeting(name, parts))


def _presence(name: str, parts: Sequence[Field]) -> Field:
    inner, wanted = parts[0].compute, name == "isMissing"
    return derive(parts, "boolean", lambda raw: (inner(raw) is None) == wanted)


def _check_truths(parts: Sequence[Field]) -> None:
    if any(part.type != "boolean" for part in parts):
        raise TreekitError("a condition is neither true nor false. Correct it.")


def _logic(name: str, parts: Sequence[Field]) -> Field:
    _check_truths(parts)

    def compute(raw: Any) -> bool | None:
        values = [part.compute(raw) for part in parts]
        if None in values or OTHER in values:
            raise InvalidError
        return {"and": all(values), "or": any(values), "not": not values[0]}[name]

    return derive(parts, "boolean", compute)


def _conditional(name: str, parts: Sequence[Field]) -> Field:
    _check_truths(parts[:1])
    condition, results = parts[0], _alike(parts[1:])

    def compute(raw: Any) -> Any:
        truth = condition.compute(raw)
        if truth is None or (not truth and len(results) == 1):
            return None
        return results[not truth].compute(raw)

    return derive([condition, *results], results[0].type, compute)


_FUNCTIONS: dict[str, tuple[Callable[[str, Sequence[Field]], Field], int, float]] = {
    **dict.fromkeys(_ARITHMETIC, (_arithmetic, 2, 2)),
    **dict.fromkeys(_CURVES, (_curve, 1, 1)),
    **dict.fromkeys(("min", "max"), (_extreme, 1, math.inf)),
    **dict.fromkeys((*ORDERS, "equal", "notEqual"), (_comparison, 2, 2)),
    **dict.fromkeys(("isIn", "isNotIn"), (_comparison, 2, math.inf)),
    **dict.fromkeys(("isMissing", "isNotMissing"), (_presence, 1, 1)),
    **dict.fromkeys(("and", "or"), (_logic, 2, math.inf)),
    "not": (_logic, 1, 1),
    "threshold": (_threshold, 2, 2),
    "pow": (_power, 2, 2),
    "if": (_conditional, 2, 3),
}
