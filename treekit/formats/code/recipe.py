"""What written code makes of the nodes where a row ends: an answer, or sums and then an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.code.links import Formula, Highest, Result, Stage, field, linked
from treekit.formats.code.plan import Input, Plan
from treekit.formats.code.vocabulary import vocabularies
from treekit.model.codes import without_codes
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import Kind
from treekit.model.tree import Tree
from treekit.model.values import Label, plain, typed
from treekit.walk.plain import check_walkable
from treekit.walk.results import check_has_classes, node_shares
from treekit.walk.router import Matcher


@dataclass(frozen=True)
class Sums:
    """How the trees of a forest add up, in their order."""

    starts: Sequence[float]
    #: For each tree: the scores that it adds to, each with what every node adds.
    terms: Sequence[dict[int, list[float]]]
    #: The finished sums are divided by this.
    divisor: int
    float32: bool
    #: One for each output.
    results: Sequence[Result]
    stages: Sequence[Stage] = ()

    @property
    def score_count(self) -> int:
        """The number of sums, and of the scores that the stages make of them."""
        return len(self.starts) + sum(map(len, self.stages))


class Recipe:
    """A model, ready to be written. `output` picks one output, and `probability` one class."""

    def __init__(
        self, model: Model, output: int | None, probability: Label | None, *, has_null: bool = True
    ) -> None:
        self.model = model
        for tree in trees_of(model):
            check_walkable(tree)
        if output is not None:
            check_choice("output", output, range(len(model.outputs)))
        self.outputs = range(len(model.outputs)) if output is None else [int(output)]
        self.asked_class = None if probability is None else self._find_class(plain(probability))
        trees = [without_codes(tree) for tree in trees_of(model)]
        self.vocabularies = vocabularies(trees, has_null=has_null)
        self.plans = [Plan(tree, self.vocabularies) for tree in trees]
        self.sums = self._sums(model) if isinstance(model, Forest) else None

    def _find_class(self, label: Label) -> int:
        check_has_classes(self.model)
        if len(self.outputs) > 1:
            raise TreekitError("the model has several outputs. Say whose probability, with output.")
        classes = self.model.outputs[self.outputs[0]].classes or ()
        found = {typed(own): at for at, own in enumerate(classes)}.get(typed(label))
        if found is None:
            found = Matcher((own, at) for at, own in enumerate(classes)).find(label)
        if found is None:
            raise TreekitError(
                f"probability cannot be {show(label)}. Name one of the classes: {listing(classes)}."
            )
        return found

    def inputs(self) -> list[Input]:
        """Return what the splits and their surrogates ask about."""
        found: set[Input] = set()
        for plan in self.plans:
            found |= plan.inputs()
            for surrogates in plan.tree.surrogates[plan.tree.has("surrogates")]:
                found |= {(part.feature, part.kind == Kind.CATEGORICAL) for part in surrogates}
        return sorted(found)

    def labels(self) -> list[Label] | None:
        """Return every label that an answer may have, or None if the answers are numbers."""
        if self.model.task != "classification" or self.asked_class is not None:
            return None
        return [label for at in self.outputs for label in self.model.outputs[at].classes or ()]

    def answers(self) -> list[list[Any]]:
        """For a lone tree: each output's answer at each node. One that has none gets a filler."""
        tree = self.plans[0].tree
        if self.asked_class is not None:
            return [_shares(tree)[:, self.outputs[0], self.asked_class].tolist()]
        numbers = np.where(np.isnan(tree.answer), 0, tree.answer)
        return [
            np.fromiter(classes, object)[numbers[:, at].astype(np.intp)].tolist()
            if (classes := tree.outputs[at].classes)
            else numbers[:, at].tolist()
            for at in self.outputs
        ]

    def _sums(self, forest: Forest) -> Sums:
        trees = [plan.tree for plan in self.plans]
        if forest.combine == "mean":
            return self._means(forest, trees)
        forest.check_base()
        kind = np.float32 if forest.float32_sums else np.float64
        terms = [
            {group: (forest.scale * tree.answer[:, 0]).astype(kind).tolist()}
            for tree, group in zip(trees, forest.groups, strict=True)
        ]
        stages, results = zip(
            *(linked(forest, at, self.asked_class) for at in self.outputs), strict=True
        )
        starts = np.array(forest.base, kind).tolist()
        return Sums(starts, terms, 1, forest.float32_sums, results, stages[0])

    def _means(self, forest: Forest, trees: Sequence[Tree]) -> Sums:
        picked: list[tuple[int, int]] = []
        results: list[Result] = []
        for at in self.outputs:
            classes, first = forest.outputs[at].classes, len(picked)
            if classes is None or self.asked_class is not None:
                picked.append((at, self.asked_class or 0))
                results.append(Formula(field(first)))
            else:
                picked += [(at, position) for position in range(len(classes))]
                results.append(Highest(range(first, len(picked)), classes))
        terms = []
        for tree in trees:
            added = _shares(tree) if forest.classes else tree.answer[:, :, None]
            terms.append({score: added[:, *where].tolist() for score, where in enumerate(picked)})
        return Sums([0.0] * len(picked), terms, len(trees), False, results)


def _shares(tree: Tree) -> NDArray[np.float64]:
    return node_shares(tree, np.arange(tree.node_count), tree.answer)
