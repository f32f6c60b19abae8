"""The `View`: everything a figure says about a tree, before any of it has a place."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.figure.options import Options
from treekit.figure.view.analysis import Analysis
from treekit.figure.view.branches import BranchWriter
from treekit.figure.view.building import build_items
from treekit.figure.view.colours import THEMES
from treekit.figure.view.evidence import Evidence
from treekit.figure.view.highlight import highlighted
from treekit.figure.view.items import Item
from treekit.figure.view.links import linked
from treekit.figure.view.numbers import count_text
from treekit.figure.view.outcomes import Outcomes
from treekit.figure.view.tally import tally
from treekit.figure.view.training import Training
from treekit.figure.view.wording import (
    LANGUAGES,
    by_number,
    for_decisions,
    script_of,
    visible,
    with_symbols,
)
from treekit.model.parts import Kind
from treekit.model.shown import Known
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.threads import cached_property
from treekit.walk.router import as_number


class View:
    """One tree, worded and coloured. Here `data` is a `Table`, and `target` a `Target`."""

    @collection_paused()
    def __init__(self, tree: Tree, options: Options) -> None:
        options = _for_decisions(options) if tree.goal else options
        self.tree, self.options, self.theme = tree, options, THEMES[options.theme]
        self.is_classic = options.style == "classic"
        self.evidence = (
            None if options.data is None else Evidence(tree, options.data, options.target)
        )
        self.tally = tally(tree, self.evidence)
        compares = options.training_counts and options.target is not None and not self.is_classic
        #: The training counts, if they are shown beside the data's.
        self.training = Training.beside(tree, self.tally) if compares else None
        names = self.evidence.target_names if self.evidence else []
        #: The name of each output, if all have one.
        self.target_names = list(map(visible, names)) if len(names) == len(tree.outputs) else []
        script = _script(tree, options)
        self.language = language = options.language or ("zh" if script == "zh" else "en")
        #: Decides the shapes of ideographs.
        self.script = script or language
        self.words = for_decisions(LANGUAGES[language]) if tree.goal else LANGUAGES[language]
        if self.is_classic:
            self.words = replace(self.words, numbered_class="{}")
        self._nouns = (by_number(self.noun, 1), by_number(self.noun, 2))
        #: The features whose values a surrogate may send along any branch.
        self.detoured = set(tree.feature[tree.has("surrogates")].tolist())
        units = options.units or {}
        #: Each feature's name, with its unit.
        self.questions = {
            at: visible(
                f"{name} ({units[name]})" if (name := tree.feature_names[at]) in units else name
            )
            for at in (*tree.used_features, *(tree.surrogate_features if self.detoured else ()))
        }
        usual = units.get("target", "")
        unit = [units.get(name, usual) for name in self.target_names] or [usual] * len(tree.outputs)
        self.outcomes = Outcomes(tree, self.tally, self.evidence, self.words, self.theme, unit)
        self.analysis = Analysis(tree, self.words, self.theme, usual) if tree.goal else None
        self.path, self.sample = highlighted(tree, options.highlight)
        self.missing_counts = (
            {at: self.evidence.missing_count(at) for at in tree.used_features}
            if self.evidence
            else {}
        )
        self.links = linked(tree, join=not self.is_classic, max_depth=options.max_depth)
        self.branches = BranchWriter(tree, self.links, self._known())
        #: The features whose route for missing values is worth a mention.
        self.gaps = self._gaps()
        self._roots: dict[bool, Item] = {}

    def _gaps(self) -> set[int]:
        tree = self.tree
        gaps = {
            at for at in tree.used_features if tree.features[at].gaps or self.missing_counts.get(at)
        }
        if not self.evidence:  # Nothing else can tell which of the filled-in numbers had gaps.
            filled = {at for at in tree.used_features if tree.features[at].imputed is not None}
            gaps |= filled and filled & self._numeric_features()
        return gaps | {at for at, value in self.sample.items() if is_missing(value)}

    def _numeric_features(self) -> set[int]:
        return set(self.tree.feature[self.tree.kind == Kind.NUMERIC].tolist())

    def _known(self) -> dict[int, Known]:
        known: dict[int, Known] = {}
        if not (self.evidence or self.sample):
            return known
        for feature in self._numeric_features():
            value = self.sample.get(feature)
            number = as_number(str(value) if isinstance(value, np.float32) else value)
            highlighted = [float(number)] if number is not None and abs(number) < 1e308 else []
            if self.evidence or highlighted:
                known[feature] = Known.of(
                    self.evidence.numbers(feature) if self.evidence else np.zeros(0), highlighted
                )
        return known

    def respect(self, evidence: Evidence) -> None:
        """Keep rows on their side of each cut and mention their gaps, but round no cut for them."""
        tree = self.tree
        known = {
            feature: Known.of(evidence.numbers(feature), ())._replace(plenty=False, shortens=False)
            for feature in self._numeric_features()
        }
        self.branches = BranchWriter(tree, self.links, known)
        self.gaps |= set(filter(evidence.missing_count, tree.used_features))

    def question(self, feature: int) -> str:
        """Return a feature's name, with its unit."""
        return self.questions[feature]

    def counted(self, count: float) -> str:
        """Write a number of rows with its noun, as a bare number could be read as a value."""
        return f"{count_text(count)} {self._nouns[count != 1]}"

    @property
    def noun(self) -> str:
        """What the rows are, as "singular/plural" or as one word."""
        return " ".join(visible(self.options.noun or self.words.noun).split())

    @property
    def count_heading(self) -> str:
        """What stands above the numbers of rows. A Chinese noun may start with a measure word."""
        plural = self._nouns[1] if self.options.noun and self.language == "en" else ""
        return plural[:1].upper() + plural[1:] or self.words.count_heading

    @cached_property
    def output_headings(self) -> list[str]:
        """What stands above the answers of each output."""
        if (count := len(self.tree.outputs)) == 1:
            return [self.words.prediction]
        return self.target_names or [self.words.output.format(at + 1) for at in range(count)]

    @property
    def title(self) -> str:
        """The title, which is empty unless one was given."""
        return visible(self.options.title) if self.options.title else ""

    @property
    def name(self) -> str:
        """What the figure is called where it needs a name, as in a file's properties."""
        return self.title or self.words.figure

    @property
    def start(self) -> str:
        """How to read the figure, if it has boxes and lines."""
        return self.words.start_top if self.options.top_down else self.words.start_left

    @property
    def data_name(self) -> str:
        """What the rows supplied are called."""
        return visible(self.options.data_name or self.words.data_heading)

    @property
    def can_be_outline(self) -> bool:
        """Whether an indented outline may stand in for the tree where room is short."""
        return not (self.is_classic or self.analysis)

    def root(self, *, symbols: bool = False) -> Item:
        """Return the first item, from which all others hang."""
        symbols = symbols or self.options.symbols or self.is_classic
        if symbols not in self._roots:
            self._roots[symbols] = build_items(
                self, with_symbols(self.words) if symbols else self.words
            )
        return self._roots[symbols]

    def leaf_item(self, node: int) -> Item:
        """Return a leaf on its own, even if it is folded away."""
        count, size, spread = (
            None if part is None else part[node].tolist() for part in self.tally[:3]
        )
        rule = int(np.count_nonzero(self.tree.is_leaf[: node + 1]))
        return Item(node, "", rule, 1, count, size or 0, spread)


def _for_decisions(options: Options) -> Options:
    """Return the options for a tree of decisions, whose one figure is the textbook's."""
    for name in ("data", "highlight"):
        if getattr(options, name) is not None:
            raise TreekitError(f"a tree of decisions and chances takes no rows. Leave {name} out.")
    return replace(options, style="report")


def _script(tree: Tree, options: Options) -> str | None:
    labels: list[Any] = [options.title, *(tree.feature_names[at] for at in tree.used_features)]
    labels += [label for output in tree.outputs for label in output.classes or ()]
    labels += chain.from_iterable(filter(None, tree.categories.tolist()))
    labels += filter(None, tree.text.tolist() + tree.label.tolist())
    return script_of(" ".join(map(str, labels)))
