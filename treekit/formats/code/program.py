"""What the Python and the JavaScript writers share: steps as statements."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import starmap
from typing import Any

from treekit.errors import show
from treekit.formats.code.conditions import Among, Compare
from treekit.formats.code.links import Formula, Highest, Result
from treekit.formats.code.plan import Input, Plan, Step
from treekit.formats.code.recipe import Recipe, Sums
from treekit.formats.code.spelling import Speller
from treekit.model.forest import Forest


class Program(Speller):
    """Writes a function of a row. A tree reads a value when its path first needs it."""

    #: Patterns for `str.format`, by what they write.
    syntax: dict[str, str]
    #: The language's own names for the functions in a `Formula`.
    functions: dict[str, str]
    #: The tokens of a missing value, and of None where that is a category.
    gap: str
    none: str

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        #: Each feature's name, as a literal.
        self.names = list(map(self.literal, recipe.model.feature_names))
        #: The variables of the inputs that have been read by this point of the program.
        self.variables: dict[Input, str] = {}
        #: The name of each constant table, by its text.
        self.tables: dict[str, str] = {}

    @abstractmethod
    def literal(self, value: Any) -> str:
        """Write a label or a category."""

    def reading(self, asked: Input) -> str:
        """Write an expression that takes a number, or a category's token, from the row."""
        feature, categorical = asked
        syntax, raw, name = self.syntax, self.raw(feature), self.names[feature]
        if not categorical:
            is_rounded = self.recipe.model.features[feature].integers
            return syntax["rounded" if is_rounded else "number"].format(raw, name)
        arguments = [raw, name]
        if pairs := ", ".join(starmap(syntax["pair"].format, self._special_tokens(feature))):
            arguments.append(self.table(syntax["map"].format(pairs)))
        return syntax["category"].format(", ".join(arguments))

    def raw(self, feature: int) -> str:
        """Write a feature's value as the row has it."""
        model = self.recipe.model
        if not model.is_named:
            return f"row[{feature}]"
        if (default := model.features[feature].default) is None:
            return f"row[{self.names[feature]}]"
        return self.syntax["or default"].format(self.names[feature], self.literal(default))

    def reading_into(self, name: str, asked: Input) -> str:
        """Write the statement that reads an input into a new variable."""
        return self.syntax["assign"].format(name, self.reading(asked))

    def table(self, text: str) -> str:
        """Return the name of a constant, to be defined once outside the function."""
        return self.tables.setdefault(text, self.syntax["table"].format(len(self.tables)))

    def value(self, feature: int, *, categorical: bool = False) -> str:
        """Write an input. Only a surrogate's has not been read, as it may never be needed."""
        asked = (feature, categorical)
        return self.variables.get(asked) or f"({self.reading(asked)})"

    def compare(self, condition: Compare) -> str:
        """Write a comparison."""
        feature, sign, number = condition
        name = self.variables.get((feature, False)) or self.value(feature)
        return f"{name} {sign} {self.literal(number)}"

    def missing(self, feature: int) -> str:
        """Write that a number is NaN."""
        return self.syntax["missing"].format(self.value(feature))

    def tokens(self, condition: Among) -> list[str]:
        """Write the tokens that satisfy a test for categories."""
        values = [*condition.categories, *condition.aliases]
        return [*map(self.token, values), *[self.gap] * condition.missing]

    def token(self, value: Any) -> str:
        """Write a category as its token."""
        return self.none if value is None else self.literal(value)

    def _special_tokens(self, feature: int) -> list[tuple[str, str]]:
        """Return what a feature's reader must look up, each with its token; see `Vocabulary`."""
        vocabulary = self.recipe.vocabularies[feature]
        kept = [*vocabulary.blanks, *vocabulary.spelled_numbers()]
        pairs = [*zip(kept, kept, strict=True), *vocabulary.numbers.items()]
        return [
            (self.gap if value is None else self.token(value), self.token(token))
            for value, token in pairs
        ]

    def preparation(self) -> list[str]:
        """Write the statements that check a row's keys."""
        model = self.recipe.model
        if model.features and not model.is_named:
            width, exact = len(model.features), self.literal(model.order == "complete")
            names = self.table(self.syntax["unnamed"].format(width))
            return [self.syntax["by position"].format(width, names, exact)]
        pairs = zip(self.names, model.features, strict=True)
        filled = ", ".join(name for name, feature in pairs if feature.default is not None)
        if not filled:
            return []
        return [self.syntax["check keys"].format(self.table(self.syntax["set"].format(filled)))]

    def tree(self, level: int) -> list[str]:
        """Write the statements of a lone tree."""
        outputs, leave = self.recipe.answers(), self.syntax["return"].format
        return self.statements(
            self.recipe.plans[0],
            level,
            lambda node: leave(self._answer([self.literal(each[node]) for each in outputs])),
        )

    def adding(self, number: int, level: int, scores: Sequence[str]) -> list[str]:
        """Write the statements that add one tree of a forest to the scores."""
        assert self.recipe.sums
        terms = [(scores[at], each) for at, each in self.recipe.sums.terms[number].items()]
        leave = self.syntax["leave"]

        def end(node: int) -> str:
            added = [f"{score} += {each[node]!r}; " for score, each in terms if each[node]]
            return "".join(added) + leave

        return self.statements(self.recipe.plans[number], level, end)

    def starting(self, sums: Sums, scores: Sequence[str]) -> list[str]:
        """Write the statements that read all inputs of a forest, and start its sums."""
        inputs = sorted({asked for plan in self.recipe.plans for asked in plan.inputs()})
        values = [*map(self.reading, inputs), *map(repr, sums.starts)]
        for position, asked in enumerate(inputs):
            self.variables[asked] = self.syntax["input"].format("xc"[asked[1]], position)
        return list(
            map(self.syntax["set value"].format, [*self.variables.values(), *scores], values)
        )

    def finishing(self, sums: Sums, scores: Sequence[str]) -> list[str]:
        """Write the statements that make a forest's answer of its sums."""
        further = [self._result(formula, scores) for stage in sums.stages for formula in stage]
        lines = list(map(self.syntax["set value"].format, scores[len(sums.starts) :], further))
        if sums.divisor > 1:
            scores = [f"{score} / {sums.divisor}" for score in scores]
        results = [self._result(result, scores) for result in sums.results]
        return [*lines, self.syntax["return"].format(self._answer(results))]

    def _result(self, result: Result, scores: Sequence[str]) -> str:
        if isinstance(result, Formula):
            return result.text.format(*scores, **self.functions)
        labels = list(map(self.literal, result.labels))
        if isinstance(result, Highest):
            own = ", ".join(scores[at] for at in result.scores)
            return self.syntax["highest"].format(", ".join(labels), own)
        number, closed = result.cut
        test = f"{scores[result.score]} {'>' if closed else '>='} {number!r}"
        return self.syntax["choice"].format(test, labels[1], labels[0])

    def _answer(self, outputs: Sequence[str]) -> str:
        return (
            outputs[0] if len(outputs) == 1 else self.syntax["several"].format(", ".join(outputs))
        )

    def statements(self, plan: Plan, level: int, answer: Callable[[int], str]) -> list[str]:
        """Write a plan's steps. `answer` writes the statement that leaves at a node."""
        return self.lines(plan, plan.steps(), level, answer)

    def lines(
        self, plan: Plan, steps: Iterable[Step], first_level: int, answer: Callable[[int], str]
    ) -> list[str]:
        """Write some steps, which start at level 0."""
        syntax, variables, spell = self.syntax, self.variables, self.condition
        opening, single, closing = syntax["open"].format, syntax["if"].format, syntax["close"]
        indent = syntax["indent"]
        lines: list[str] = []
        read: list[list[Input]] = [[]]
        for level, asked, condition, end in steps:
            pad = indent * (first_level + level)
            if asked and asked not in variables:
                name = f"{'xc'[asked[1]]}{asked[0]}"
                lines.append(pad + self.reading_into(name, asked))
                variables[asked] = name
                read[-1].append(asked)
            if end is None:
                lines.append(pad + opening(spell(condition)))  # type: ignore[arg-type]
                read.append([])
                continue
            leaving = answer(end) if end >= 0 else self._refusal(plan, ~end)
            if condition is not None:
                lines.append(single(spell(condition), leaving, pad))
                continue
            lines.append(pad + leaving)
            for left in read.pop():
                del variables[left]
            if level and closing:
                lines.append(pad.removeprefix(indent) + closing)
        return lines

    def _refusal(self, plan: Plan, node: int) -> str:
        if (feature := plan.tree.feature.item(node)) >= 0:
            return self.syntax["no branch"].format(self.names[feature], self.raw(feature))
        message = f"the row ends at node {show(plan.tree.ids.item(node))}, which has no answer"
        return self.syntax["raise"].format(self.literal(message))

    def summary(self) -> str:
        """Say in one line what the function gives, in none of the user's words."""
        model = self.recipe.model
        what = f"forest of {len(model):,} trees" if isinstance(model, Forest) else "decision tree"
        gives = "answer" if self.recipe.asked_class is None else "probability of one class"
        return f"Return the {gives} for one row, from a {what}. Written by treekit."


def helpers(file: str, code: str) -> list[str]:
    """Return the functions of a file in `helpers/` that some code needs, directly or not."""
    needed: list[str] = []
    for call, text in _functions(file):
        if any(call in caller for caller in (*needed, code)):
            needed.append(text)
    return needed


@cache
def _functions(file: str) -> list[tuple[str, str]]:
    """Return how a call to each function starts, and its text. Each calls only later ones."""
    texts = files(__package__).joinpath("helpers", file).read_text("utf-8").split("\n\n\n")
    return [(text.partition("(")[0].split()[-1] + "(", text.strip()) for text in texts]
