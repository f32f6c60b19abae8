"""Turn `Node` elements, each with any predicate, into splits that ask about one input each."""

from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from treekit.errors import TreekitError, show
from treekit.formats.pmml.choosing import Allowance, Choice, Outcome, Undecided
from treekit.formats.pmml.document import choice
from treekit.formats.pmml.halves import Halves
from treekit.formats.pmml.outline import Outline
from treekit.formats.pmml.predicates import Predicates
from treekit.formats.pmml.splits import Fork, fork
from treekit.model.checks import MAX_NODES
from treekit.model.parts import NONE, Branch
from treekit.model.surrogates import NO_ANSWER, STAY

#: What a node takes from its element: nothing, its answer, or its counts too.
NOTHING, ANSWER, ALL = range(3)

#: The last two blend several leaves, which no walk can do.
_IF_UNKNOWN = {
    "none": None,
    "lastPrediction": STAY,
    "defaultChild": NO_ANSWER,
    "nullPrediction": NO_ANSWER,
    "weightedConfidence": NO_ANSWER,
    "aggregateNodes": NO_ANSWER,
}
_START = Undecided((), 0)
#: Stands for the parent of the root, whose predicate is tested like any other.
_ABOVE = -1


#: Its branch, surrogates, parent, kind, feature, element, and what it takes from that.
Node: TypeAlias = tuple[Branch, Any, int, int, int, int, int]


class Unfolding:
    """Follows a model's rules for choosing a child, for all samples at once."""

    def __init__(
        self, model: Element, outline: Outline, predicates: Predicates, scored: list[bool]
    ) -> None:
        self._outline, self._predicates, self._scored = outline, predicates, scored
        self._children = [*outline.children, [0]]
        self._strategy = choice(model, "missingValueStrategy", *_IF_UNKNOWN)
        if_none = choice(
            model, "noTrueChildStrategy", "returnNullPrediction", "returnLastPrediction"
        )
        self._stays = if_none == "returnLastPrediction"
        # JPMML's converters save space by moving the score of a last child up into its parent.
        self._is_compact = self._stays and 1 in map(len, outline.children)
        tests = predicates.count
        self._allowance = Allowance(500_000 + 200 * tests)
        self._most_nodes = min(MAX_NODES, 20_000 + 5 * tests)
        self._halves = Halves(predicates)
        self._defaults: dict[int, int] = {}
        self._choices: dict[int, Choice] = {}

    @property
    def is_plain(self) -> bool:
        """Whether all splits so far came from `Halves`, which makes only sound ones."""
        return not self._choices

    def nodes(self) -> list[Node]:
        """Return the tree's nodes in preorder."""
        nodes: list[Node] = []
        children, counted = self._children, NOTHING if self._is_compact else ALL
        start = 0 if self._outline.predicates[0].tag == "True" else _START
        pending: list[tuple[int, Branch, int, Any]] = [(NONE, Branch(), _ABOVE, start)]
        while pending:
            parent, branch, element, found = pending.pop()
            is_first = False
            # A choice that needs no question leads straight on.
            while True:
                if type(found) is int and found >= 0:
                    element, is_first = children[element][found], True
                    found = _START if children[element] else STAY
                if type(found) is not Undecided:
                    break
                found = self._halved(element, found) or self._fork(element, found)
            if type(found) is int:
                keeps = (
                    NOTHING if found == NO_ANSWER else ALL if is_first or not counted else ANSWER
                )
                nodes.append((branch, None, parent, 0, NONE, element, keeps))
                continue
            feature, kind, ways, surrogates = found
            keeps = counted if is_first else NOTHING
            if surrogates and not keeps and any(STAY in part.targets for part in surrogates):
                keeps = ANSWER
            if (number := len(nodes)) > self._most_nodes:
                self._allowance.refuse()
            for way, outcome in reversed(ways):
                pending.append((number, way, element, outcome))
            nodes.append((branch, surrogates or None, parent, kind, feature, element, keeps))
        return nodes

    def _halved(self, element: int, state: Undecided) -> Fork | None:
        """Return the next split at once, if it is a plain comparison with two ways."""
        begun, rest = state
        if begun or not (children := self._children[element][rest : rest + 3]):
            return None
        if_unknown, if_none = self._fallbacks(element)
        predicates = [*map(self._outline.predicates.__getitem__, children)]
        return self._halves.fork(predicates, rest, if_unknown, if_none)

    def _fork(self, element: int, state: Undecided) -> Fork | Outcome:
        """Return the next split among an element's children, or the outcome if it needs none."""
        if element not in self._choices:
            self._choices[element] = self._choice(element)
        among = self._choices[element]
        outcome = among.settled(*state)
        if not isinstance(outcome, Undecided):
            return outcome
        question = among.ask(outcome)
        if len(question.masks) == 1:
            return next(iter(question.masks))
        return fork(among, question, stays_in_leaf=self._is_compact)

    def _choice(self, element: int) -> Choice:
        predicates = []
        for child in self._children[element]:
            try:
                predicates.append(self._predicates.read(self._outline.predicates[child]))
            except TreekitError as error:  # Wording the place takes as long as reading a test.
                raise TreekitError(f"{self._outline.name(child)}: {error}") from None
        return Choice(predicates, *self._fallbacks(element), self._allowance)

    def _fallbacks(self, element: int) -> tuple[int | None, int]:
        """Return the outcomes if a child's predicate is unknown, and if none is true."""
        if element == _ABOVE:
            return None, NO_ANSWER
        stay = STAY if self._scored[element] else NO_ANSWER
        if_unknown = _IF_UNKNOWN[self._strategy]
        if self._strategy == "defaultChild":
            if element not in self._defaults:
                self._defaults[element] = self._default_child(element)
            if_unknown = self._defaults[element]
        return stay if if_unknown == STAY else if_unknown, stay if self._stays else NO_ANSWER

    def _default_child(self, element: int) -> int:
        elements = self._outline.elements
        if (wanted := elements[element].get("defaultChild")) is None:
            return NO_ANSWER
        for at, child in enumerate(self._children[element]):
            if elements[child].get("id") == wanted:
                return at
        raise TreekitError(
            f"{self._outline.name(element)}: its defaultChild, {show(wanted)}, is not one of its "
            "children. Correct it."
        )
