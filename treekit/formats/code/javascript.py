"""A tree or a forest as a JavaScript function with no dependencies."""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from treekit.collector import collection_paused
from treekit.formats.code.conditions import LARGEST_EXACT, Alternating, Among, Condition
from treekit.formats.code.plan import Plan, Step
from treekit.formats.code.program import Program, helpers
from treekit.formats.code.recipe import Recipe, Sums
from treekit.model.forest import Model
from treekit.model.values import Label

_SYNTAX = {
    "indent": "  ",
    "open": "if ({}) {{",
    "close": "}",
    "if": "{2}if ({0}) {{ {1} }}",
    "assign": "var {} = {};",
    "set value": "{} = {};",
    "number": "number({}, {})",
    "rounded": "rounded({}, {})",
    "category": "category({})",
    "input": "{}[{}]",
    "return": "return {};",
    "leave": "return;",
    "raise": "throw new Error({});",
    "no branch": "throw noBranch({}, {});",
    "or default": "own(row, {}, {})",
    "missing": "Number.isNaN({})",
    "choice": "{} ? {} : {}",
    "highest": "highest([{}], [{}])",
    "several": "[{}]",
    "table": "TABLE_{}",
    "map": "new Map([{}])",
    "pair": "[{}, {}]",
    "set": "new Set([{}])",
    "unnamed": "Array.from({{ length: {} }}, (_, at) => `x${{at}}`)",
    "by position": "if (!Array.isArray(row) || row.length !== {}) row = byPosition(row, {}, {});",
    "check keys": "checkKeys(row, {});",
}
_FUNCTIONS = {name: f"Math.{name}" for name in ("exp", "log1p", "min", "max", "abs")}
#: With "<" escaped, no label can end the script element of a page.
_UNSAFE = re.compile("[<\u2028\u2029\ufeff]")
_MOST_COMPARED_TOKENS = 4
#: Engines compile only functions of moderate size, so a block of more steps gets its own.
_LONGEST_BLOCK = 32
_json = json.JSONEncoder(ensure_ascii=False).encode


@collection_paused()
def write(
    model: Model,
    *,
    module: bool = False,
    output: int | None = None,
    probability: Label | None = None,
) -> str:
    """Return code that defines `predict(row)`, over an object.

    It is an ES module if `module` is set, and else a script that CommonJS can also require.
    """
    return _JavaScript(Recipe(model, output, probability)).script(module=module)


class _JavaScript(Program):
    syntax, functions = _SYNTAX, _FUNCTIONS
    words = {"and": "&&", "or": "||", True: "true", False: "false"}  # noqa: RUF012
    gap, none = "null", "undefined"

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        #: The functions that `predict` calls, other than the helpers.
        self._parts: list[str] = []

    def script(self, *, module: bool) -> str:
        sums = self.recipe.sums
        lines = [f"    {line}" for line in self.preparation()]
        lines += self._forest(sums) if sums else self.tree(2)
        code = "\n\n".join([_function("predict", lines), *self._parts])
        needed = ["  " + text.replace("\n", "\n  ") for text in helpers("javascript.txt", code)]
        tables = "".join(f"  const {name} = {text};\n" for text, name in self.tables.items())
        body = "\n\n".join([code, *needed, f"{tables}  return predict;"])
        # Nothing but `predict` is visible outside, so that a page can hold several models.
        function = f'predict = (() => {{\n  "use strict";\n\n{body}\n}})();\n'
        if module:
            return f"/** {self.summary()} */\nexport const {function}"
        export = 'if (typeof module === "object" && module) module.exports = { predict };\n'
        return f"/** {self.summary()} */\nvar {function}{export}"

    def _forest(self, sums: Sums) -> list[str]:
        scores, trees = [f"s[{at}]" for at in range(sums.score_count)], range(len(sums.terms))
        body = [*self.starting(sums, scores), *(f"tree{number}(row);" for number in trees)]
        for number in trees:
            self._parts.append(_function(f"tree{number}", self.adding(number, 2, scores)))
        inputs = len(self.variables)
        self._parts.append(
            f"  const x = new Float64Array({inputs}), c = Array({inputs}).fill(null);\n"
            f"  const s = new Float{32 if sums.float32 else 64}Array({len(scores)});"
        )
        return [f"    {line}" for line in [*body, *self.finishing(sums, scores)]]

    def statements(self, plan: Plan, level: int, answer: Callable[[int], str]) -> list[str]:
        size, first = plan.tree.node_count, len(self._parts)
        *blocks, rest = _without_long_blocks(plan.steps(), size)

        def leave(end: int) -> str:
            return answer(end) if end < size else f"return part{first + end - size}(row);"

        for number, block in enumerate(blocks, first):
            self._parts.append(_function(f"part{number}", self.lines(plan, block, level, leave)))
        return self.lines(plan, rest, level, leave)

    def literal(self, value: Any) -> str:
        if type(value) is float:
            return repr(value) if math.isfinite(value) else repr(value).replace("inf", "Infinity")
        if type(value) is int:
            return repr(value) if abs(value) < LARGEST_EXACT else f"{value}n"
        return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _json(value))

    def token(self, value: Any) -> str:
        is_whole = isinstance(value, int | float) and value % 1 == 0
        return super().token(int(value) if is_whole else value)

    def negation(self, condition: Condition) -> str:
        return f"!({self.condition(condition)})"

    def among(self, condition: Among) -> str:
        value, tokens = self.value(condition.feature, categorical=True), self.tokens(condition)
        if len(tokens) <= _MOST_COMPARED_TOKENS:
            return " || ".join(f"{value} === {token}" for token in tokens)
        return f"{self.table(self.syntax['set'].format(', '.join(tokens)))}.has({value})"

    def alternating(self, condition: Alternating) -> str:
        bounds = self.table(f"[{', '.join(map(self.literal, condition.bounds))}]")
        return f"alternating({self.value(condition.feature)}, {bounds})"


def _function(name: str, lines: list[str]) -> str:
    return "\n".join([f"  function {name}(row) {{", *lines, "  }"])


def _without_long_blocks(steps: Iterable[Step], first_end: int) -> list[list[Step]]:
    """Return each long block, and last the other steps. Ends from `first_end` stand for blocks."""
    taken: list[list[Step]] = []
    kept: list[Step] = []
    openings: list[int] = []
    for step in steps:
        level, _, condition, end = step
        kept.append(step)
        if end is None:
            openings.append(len(kept))
        elif condition is None and level and len(kept) - (start := openings.pop()) > _LONGEST_BLOCK:
            block = [(own - level, asked, test, to) for own, asked, test, to in kept[start:]]
            kept[start - 1 :] = [(*kept[start - 1][:3], first_end + len(taken))]
            taken.append(block)
    return [*taken, kept]
