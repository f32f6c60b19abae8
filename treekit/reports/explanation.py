"""Why one sample gets its answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from treekit.edit.conditions import explicit_split
from treekit.figure.options import Options
from treekit.figure.view import captions
from treekit.figure.view.conditions import ConditionWriter
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.model.keys import describe_branches
from treekit.model.parts import NONE, Kind
from treekit.model.reach import Reach, reaches
from treekit.model.tree import Tree
from treekit.model.values import is_missing, plain
from treekit.reports.wording import PHRASES
from treekit.walk.plain import PlainWalker
from treekit.walk.router import as_number
from treekit.walk.samples import as_values, value_of, values_to_show


class Step(NamedTuple):
    """One question, and where the sample went from it."""

    #: The ids of the split and of the child taken; None if the split's own answer is given.
    node: int | str
    child: int | str | None
    feature: str
    value: Any
    #: The values that the branch takes, with the source's own threshold.
    condition: str
    missing: bool
    #: What a Pipeline puts in place of the missing value.
    imputed: Any
    #: The feature that decided in this one's place, in a tree with surrogate splits.
    surrogate: str | None = None


@dataclass(frozen=True)
class Explanation:
    """A sample's steps and its answer. It prints as a sentence."""

    steps: tuple[Step, ...]
    answer: Any
    #: The number of the rule that it meets; None if it stops at a split that has an answer.
    rule: int | None
    _sentence: Callable[[], str] = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that JSON can hold. A missing value is None."""
        steps = [
            step._asdict() | {"value": None if step.missing else plain(step.value)}
            for step in self.steps
        ]
        return {"answer": self.answer, "rule": self.rule, "sentence": str(self), "steps": steps}

    def __repr__(self) -> str:
        return self._sentence()

    def __reduce__(self) -> tuple[Any, ...]:
        return Explanation, (self.steps, self.answer, self.rule, partial(str, self._sentence()))


class Explainer:
    """Follows samples through one tree. Get it with `tree.derived(Explainer)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._walker = tree, tree.derived(PlainWalker)
        self._rules = np.cumsum(tree.is_leaf) * tree.is_leaf
        self._has_surrogates = tree.has("surrogates").any()
        self._branches: dict[int, tuple[int, Any, Any, str]] = {}
        self._narrators: dict[str | None, Narrator] = {}

    def explain(self, sample: Any, language: str | None) -> Explanation:
        """Walk a sample. Its sentence is worded only when it is asked for."""
        tree, values = self._tree, as_values(self._tree, sample)
        answer, end = self._walker.classify(values), self._walker.end(values)
        path, rule = tree.shape.path(end), self._rules.item(end) or None
        branches = [self._branches.get(node) or self._branch(node) for node in path[1:]]
        if rule is None:
            branches.append((tree.feature.item(end), tree.ids.item(end), None, ""))
        steps, own = [], values_to_show(tree, sample, values, self._walker.end)
        for feature, node, child, condition in branches:
            value = values[feature] if type(values) is list else value_of(tree, values, feature)
            value = own.get(feature, value)
            gap = value != value if type(value) is float else is_missing(value)
            imputed = tree.features[feature].imputed if gap else None
            name = tree.feature_names[feature]
            steps.append(Step(node, child, name, value, condition, gap, imputed))
        if self._has_surrogates:
            steps = list(map(self._with_detour, steps, path, repeat(values)))
        single = getattr(sample, "dtype", None) == np.float32

        def sentence() -> str:
            if language not in self._narrators:
                self._narrators[language] = Narrator(tree, language)
            return self._narrators[language].sentence(path, steps, single=single)

        return Explanation(tuple(steps), answer, rule, sentence)

    def _branch(self, child: int) -> tuple[int, Any, Any, str]:
        """Return the feature, the two ids and the condition of the branch into a node."""
        tree = self._tree
        node = tree.parent.item(child)
        texts = describe_branches(tree.split(node))
        for own, text in zip(tree.shape.children(node), texts, strict=True):
            ids = tree.ids.item(node), tree.ids.item(own)
            self._branches[own] = (tree.feature.item(node), *ids, text)
        return self._branches[child]

    def _with_detour(self, step: Step, node: int, values: Any) -> Step:
        if step.child is None or self._walker.router(node)[0].route(step.value) is not None:
            return step
        name = self._tree.feature_names[self._walker.detour(node, values)[0]]
        return step._replace(surrogate=name if name != step.feature else None)


class Narrator:
    """Words the paths of one tree."""

    def __init__(self, tree: Tree, language: str | None) -> None:
        self._view = View(tree, Options(language=language))
        self._reach: dict[int, Reach] = {}
        self._writer = ConditionWriter(self._view, self._reach)
        self._phrases = PHRASES[self._view.language]

    def sentence(self, path: list[int], steps: list[Step], *, single: bool) -> str:
        """Say the answer, its reasons, and how often the rule is right.

        `single` says that the values came as float32, which has fewer digits to show.
        """
        view, phrases, tree = self._view, self._phrases, self._view.tree
        if path[-1] not in self._reach:
            self._reach |= dict(reaches(tree, partial(explicit_split, tree), path))
        passed = zip(tree.feature[path].tolist(), [*path[1:], NONE], steps, strict=False)
        last = {feature: (child, step) for feature, child, step in passed}
        reasons = phrases.between_reasons.join(
            self._reason(feature, child, step, np.float32(step.value) if single else step.value)
            for feature, (child, step) in last.items()
        )
        item = view.leaf_item(path[-1])
        answer = view.outcomes.text(item)
        if tree.kind[path[-1]] == Kind.LEAF:
            answer = phrases.by_rule.format(answer, item.rule)
        sentence = (phrases.because if reasons else phrases.regardless).format(answer, reasons)
        return captions.sentences([sentence, captions.rule_record(view, item)])

    def _reason(self, feature: int, child: int, step: Step, value: Any) -> str:
        view, phrases = self._view, self._phrases
        text = phrases.has_value.format(
            view.question(feature), captions.value_text(view, feature, value)
        )
        if child == NONE:
            return phrases.stops.format(text)
        if step.missing or step.surrogate:
            company = self._writer.values(child)
            text = (
                phrases.goes_with.format(text, company)
                if company
                else phrases.own_branch.format(text)
            )
            return (
                phrases.by_surrogate.format(text, visible(step.surrogate))
                if step.surrogate
                else text
            )
        number = as_number(value)
        limits = "" if number is None else self._writer.limits(child, number)
        return phrases.within.format(text, limits) if limits else text
