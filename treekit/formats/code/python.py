"""A tree or a forest as a Python function that needs only the standard library."""

import math
from typing import Any

from treekit.collector import collection_paused
from treekit.formats.code.conditions import Alternating, Among, Compare, Condition
from treekit.formats.code.plan import Input
from treekit.formats.code.program import Program, helpers
from treekit.formats.code.recipe import Recipe, Sums
from treekit.model.forest import Model
from treekit.model.values import Label

#: By a word that shows their need in the code.
_IMPORTS = {
    "array(": "from array import array",
    "bisect_left": "from bisect import bisect_left",
    "Collection": "from collections.abc import Collection",
    "Decimal": "from decimal import Decimal",
    "math.": "import math",
    "Real": "from numbers import Real",
    "fullmatch": "from re import fullmatch",
}
_SYNTAX = {
    "indent": "    ",
    "open": "if {}:",
    "close": "",
    "if": "{2}if {0}:\n{2}    {1}",
    "assign": "{} = {}",
    "set value": "{} = {}",
    "number": "v if (v := {}).__class__ is float else _number(v, {})",
    "rounded": "float(_number({}, {}))",
    "category": "_category({})",
    "input": "{}{}",
    "return": "return {}",
    "leave": "break",
    "raise": "raise ValueError({})",
    "no branch": "raise _no_branch({}, {})",
    "or default": "row.get({}, {})",
    "missing": "{0} != {0}",
    "choice": "{1} if {0} else {2}",
    "highest": "_highest([{}], [{}])",
    "several": "({})",
    "table": "_TABLE_{}",
    "map": "{{{}}}",
    "pair": "{}: {}",
    "set": "{{{}}}",
    "unnamed": "{{key: at for at in range({} + 1) for key in (at, f'x{{at}}')}}",
    "by position": (
        "if type(row) is not list or len(row) != {0}: row = _by_position(row, {0}, {1}, {2})"
    ),
    "check keys": "_check_keys(row, {})",
}
_FUNCTIONS = {"exp": "math.exp", "log1p": "math.log1p", "min": "min", "max": "max", "abs": "abs"}


@collection_paused()
def write(model: Model, *, output: int | None = None, probability: Label | None = None) -> str:
    """Return a module that defines `predict(row)`, over a mapping.

    >>> import treekit
    >>> exec(write(treekit.load({"wind": {"<= 12": "sail", "> 12": "stay in"}})), module := {})
    >>> module["predict"]({"wind": 12})
    'sail'
    """
    return _Python(Recipe(model, output, probability, has_null=False)).module()


class _Python(Program):
    syntax, functions = _SYNTAX, _FUNCTIONS
    words = {"and": "and", "or": "or", True: "True", False: "False"}  # noqa: RUF012
    gap, none = "None", "..."

    def module(self) -> str:
        sums = self.recipe.sums
        lines = [f"    {line}" for line in (f'"""{self.summary()}"""', *self.preparation())]
        lines += self._forest(sums) if sums else self.tree(1)
        function = "\n".join(["def predict(row):", *lines])
        needed = helpers("python.txt", function)
        code = "".join([function, *needed])
        imports = "\n".join(line for word, line in _IMPORTS.items() if word in code)
        tables = "\n".join(f"{name} = {text}" for text, name in self.tables.items())
        return "\n\n\n".join(filter(None, [imports, function, *needed, tables])) + "\n"

    def _forest(self, sums: Sums) -> list[str]:
        """Write all trees in one function, whose local variables are Python's fastest."""
        scores = [f"s[{at}]" if sums.float32 else f"s{at}" for at in range(sums.score_count)]
        lines = [f'    s = array("f", [0]) * {len(scores)}  # It rounds to float32.'] * sums.float32
        lines += [f"    {line}" for line in self.starting(sums, scores)]
        for number in range(len(sums.terms)):
            lines += [f"    while True:  # Tree {number}", *self.adding(number, 2, scores)]
        return lines + [f"    {line}" for line in self.finishing(sums, scores)]

    def literal(self, value: Any) -> str:
        text = repr(value)
        return text.replace("inf", "1e999") if value in (math.inf, -math.inf) else text

    def reading_into(self, name: str, asked: Input) -> str:
        feature, categorical = asked
        if categorical or self.recipe.model.features[feature].integers:
            return super().reading_into(name, asked)
        converted = f"_number({name}, {self.names[feature]})"
        return f"if ({name} := {self.raw(feature)}).__class__ is not float: {name} = {converted}"

    def negation(self, condition: Condition) -> str:
        text = self.condition(condition)
        return f"not {text}" if isinstance(condition, Compare | Among) else f"not ({text})"

    def among(self, condition: Among) -> str:
        value, tokens = self.value(condition.feature, categorical=True), self.tokens(condition)
        if len(tokens) > 1:
            return f"{value} in {{{', '.join(tokens)}}}"
        return f"{value} {'is' if tokens[0] in (self.gap, self.none) else '=='} {tokens[0]}"

    def alternating(self, condition: Alternating) -> str:
        bounds = ", ".join(map(self.literal, condition.bounds))
        return f"_alternating({self.value(condition.feature)}, ({bounds}))"
