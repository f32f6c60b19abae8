"""PMML's rule that the first true child wins, restated as questions about one input at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from treekit.errors import TreekitError
from treekit.formats.pmml.cells import Cells
from treekit.formats.pmml.inputs import Input
from treekit.formats.pmml.logic import Compound, Predicate, Test, is_open, joined, tests_in
from treekit.model.surrogates import NO_ANSWER

#: One question looks at this many children, which bounds the size of its masks.
_MOST_AT_ONCE = 4096

_Entry: TypeAlias = tuple[Predicate, int]


class Undecided(NamedTuple):
    """The children still in the running: those whose predicates are begun, then the rest."""

    begun: tuple[_Entry, ...]
    rest: int


#: A child's position, `STAY`, `NO_ANSWER`, or a choice that needs another question.
Outcome: TypeAlias = int | Undecided


class Question(NamedTuple):
    """The cells of one input that lead to each outcome."""

    cells: Cells
    masks: dict[Outcome, int]


class Allowance:
    """Bounds the work: predicates on several inputs can make a tree grow exponentially."""

    def __init__(self, steps: int) -> None:
        self._left = steps

    def spend(self, steps: int) -> None:
        """Count some steps, and refuse the model if they are too many."""
        self._left -= steps
        if self._left < 0:
            self.refuse()

    def refuse(self) -> None:
        """Say that the model is too large."""
        raise TreekitError(
            "the predicates combine so many fields that a tree which asks about one at a time "
            "would be far larger than the file. Export the model with simple predicates."
        )


class Choice(NamedTuple):
    """The choice among one node's children."""

    predicates: Sequence[Predicate]
    #: The outcome if a predicate is unknown; None to go on to the next child.
    if_unknown: int | None
    if_none_true: int
    allowance: Allowance

    def settled(self, begun: tuple[_Entry, ...] = (), rest: int = 0) -> Outcome:
        """Return the outcome as far as it is known without another question."""
        while True:
            if not begun and rest == len(self.predicates):
                return self.if_none_true
            predicate, child = begun[0] if begun else (self.predicates[rest], rest)
            if is_open(predicate):
                return Undecided(begun, rest)
            if not self._is_passed_over(predicate):
                unknown = predicate is None and self.if_unknown is not None
                return child if predicate is True else self.if_unknown if unknown else NO_ANSWER  # type: ignore[return-value]
            begun, rest = begun[1:], rest + (not begun)

    def _is_passed_over(self, predicate: Predicate) -> bool:
        if self.if_unknown is not None:
            return predicate is False
        if type(predicate) is Compound:
            return predicate.operator == "and" and None in predicate.parts
        return predicate is False or predicate is None

    def ask(self, state: Undecided) -> Question:
        """Ask about an input that the choice depends on."""
        source = self._next_source(state)
        entries, tests, rest = self._concerned(state, source)
        cells = Cells(source, tests)
        self.allowance.spend(len(tests) + cells.cost)
        refused = cells.missing * source.is_required
        refused |= cells.other * (source.is_closed and not source.is_numeric)
        masks: dict[Outcome, int] = defaultdict(int, {NO_ANSWER: refused} if refused else {})
        running: dict[tuple[_Entry, ...], int] = {(): cells.everything ^ refused}
        for predicate, child in entries:
            parts = self._restricted(predicate, cells)
            self.allowance.spend(len(parts) * sum(1 + len(begun) for begun in running))
            before, running = running, defaultdict(int)
            for begun, mask in before.items():
                for part, where in parts.items():
                    if not (both := mask & where):
                        continue
                    if self._is_passed_over(part):
                        running[begun] |= both
                    elif is_open(part):
                        running[(*begun, (part, child))] |= both
                    else:
                        masks[self.settled((*begun, (part, child)), len(self.predicates))] |= both
        for begun, mask in running.items():
            masks[self.settled(begun, rest)] |= mask
        return Question(cells, dict(masks))

    def _next_source(self, state: Undecided) -> Input:
        """Return an input of the first child: if possible, one that tells it from the second."""
        begun = [predicate for predicate, _ in state.begun[:2]]
        first, second = [*begun, *self.predicates[state.rest : state.rest + 2], False][:2]
        if type(first) is not Compound or first.operator == "surrogate":
            return next(tests_in(first)).source
        sources = [test.source for test in tests_in(first)]
        shared = {test.source for test in tests_in(second)}
        return next((source for source in sources if source in shared), sources[0])

    def _concerned(self, state: Undecided, source: Input) -> tuple[list[_Entry], list[Test], int]:
        """Return the children that a question decides on, their tests, and the next child."""
        entries, rest = list(state.begun), state.rest
        tests = [t for predicate, _ in entries for t in tests_in(predicate) if t.source is source]
        while rest < min(len(self.predicates), state.rest + _MOST_AT_ONCE):
            own = [test for test in tests_in(self.predicates[rest]) if test.source is source]
            if not own and is_open(self.predicates[rest]):
                break
            tests += own
            entries.append((self.predicates[rest], rest))
            rest += 1
        return entries, tests, rest

    def _restricted(self, predicate: Predicate, cells: Cells) -> dict[Predicate, int]:
        """Return what is left of a predicate in each set of cells."""
        if type(predicate) is Test and predicate.source is cells.source:
            return cells.truths(predicate)
        if type(predicate) is not Compound:
            return {predicate: cells.everything}
        operator, (first, *others) = predicate
        masks = self._restricted(first, cells)
        for other in others:
            parts = self._restricted(other, cells)
            self.allowance.spend(len(masks) * len(parts))
            before, masks = masks, defaultdict(int)
            for left, mask in before.items():
                for right, where in parts.items():
                    if both := mask & where:
                        masks[joined(operator, left, right)] |= both
        return masks
