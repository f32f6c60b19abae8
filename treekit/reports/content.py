"""What a report says, once for all formats."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treekit.edit.recount import Counts
from treekit.figure.drawing import Drawing
from treekit.figure.limits import NoRoomError
from treekit.figure.view.captions import sentences
from treekit.figure.view.numbers import percent
from treekit.figure.view.tally import own_tally
from treekit.figure.view.training import Training
from treekit.figure.view.view import View
from treekit.figure.view.wording import by_number, visible
from treekit.grid import Grid
from treekit.reports.evaluation import Evaluation
from treekit.reports.importances import importances_of
from treekit.reports.rollback import PrintableRollback
from treekit.reports.rules import Rules
from treekit.reports.wording import PHRASES, Phrases, first_few

_DPI = 300
_FEATURES_LISTED = 20
#: Where rules are longer than this on average, fewer are listed.
_CONDITIONS_TO_A_RULE = 40
#: With more, the figure needs most of a page.
_RULES_ON_FIRST_PAGE = 18


class Table(NamedTuple):
    """A grid, and what a page needs to know of it."""

    grid: Grid
    #: The column of long texts, which takes the width that the others leave.
    wide: int | None = None
    #: For each row, the length of a bar after it, from 0 to 1.
    bars: Sequence[float] = ()


class Section(NamedTuple):
    """A heading, and what stands under it, in this order."""

    heading: str
    paragraphs: Sequence[str] = ()
    has_figure: bool = False
    tables: Sequence[Table] = ()


class Content(NamedTuple):
    """A whole report."""

    title: str
    sections: list[Section]
    drawing: Drawing
    #: The figure in words.
    description: str
    page: str
    #: The figure, in the form that the kind of file takes. None if it does not fit the page.
    picture: bytes | None = None

    def with_picture(self, kind: str) -> "Content":
        """Return the report with its figure painted, or else with a note in its place."""
        try:
            return self._replace(
                picture=self.drawing.to_bytes(kind, dpi=_DPI if kind == "png" else None)
            )
        except NoRoomError:  # It is too wide, as with many outputs.
            note = [PHRASES[self.drawing.view.language].no_room]
            noted = [
                own._replace(paragraphs=note) if own.has_figure else own for own in self.sections
            ]
            return self._replace(sections=noted)

    @property
    def on_paper(self) -> list[Section]:
        """The sections for pages. A tall figure waits, so that the short tables fill the first."""
        if self.drawing.view.tree.leaf_count <= _RULES_ON_FIRST_PAGE:
            return self.sections
        summary, figure, *short, last = self.sections
        return [summary, *short, figure, last]

    @property
    def texts(self) -> Iterator[str]:
        """Everything that is written outside the figure."""
        yield self.title
        for section in self.sections:
            yield from (section.heading, *section.paragraphs)
            for table in section.tables:
                yield from (cell for row in (table.grid.header, *table.grid.rows) for cell in row)


def sections(view: View, evaluation: Evaluation | None, max_rules: int) -> list[Section]:
    """Return the summary and the figure first, and the rules, which are longest, last."""
    phrases = PHRASES[view.language]
    figure = Section(phrases.tree, has_figure=True)
    if view.analysis:
        solved = Section(phrases.summary, [sentences(view.analysis.summary)])
        return [solved, figure, *_policy(view, view.analysis.heading, max_rules)]
    ranked, on_data = _ranked_features(view, evaluation)
    summary = [sentences([_task(view, phrases, evaluation), *_size(view, phrases, ranked)])]
    checked, is_training = [], evaluation is not None and _is_training_data(view)
    if evaluation:
        score = evaluation.summary(view.language, view.counted)
        summary.append(sentences([score, phrases.same_rows * is_training]))
        tables = [Table(grid) for grid in evaluation.grids(view.language)]
        about = phrases.about_confusion if view.tree.classes else phrases.about_errors
        checked.append(Section(phrases.evaluation, [about], tables=tables))
    if ranked:
        about = sentences([phrases.about_importance, phrases.importance_from_data * on_data])
        checked.append(
            Section(phrases.importances, [about], tables=[_importances(ranked, phrases)])
        )
    tested = evaluation.counts if evaluation and not is_training else None
    return [Section(phrases.summary, summary), figure, *checked, _rules(view, tested, max_rules)]


def _policy(view: View, amounts: str, most: int) -> list[Section]:
    phrases = PHRASES[view.language]
    *choices, outcomes = PrintableRollback(view.tree).grids(view.language, amounts, most)
    return [
        *(Section(phrases.policy, [phrases.about_choices], tables=[Table(g)]) for g in choices),
        Section(phrases.outcomes, [phrases.about_outcomes], tables=[Table(outcomes)]),
    ]


def _is_training_data(view: View) -> bool:
    """Tell whether the rows supplied have the tree's own counts at every node."""
    tree = view.tree
    is_counted = tree.node_count > 1 and not tree.recounted and own_tally(tree).count is not None
    return is_counted and Training.beside(tree, view.tally) is None


def _ranked_features(
    view: View, evaluation: Evaluation | None
) -> tuple[list[tuple[str, float]], bool]:
    """Return the importances, and whether they had to be measured on the data supplied."""
    found = importances_of(view.tree)
    on_data = found is None and evaluation is not None
    if on_data and evaluation:
        found = importances_of(evaluation.tree)
    ranked = found.ranked() if found else []
    return [(visible(name), share) for name, share in ranked], on_data


def _task(view: View, phrases: Phrases, evaluation: Evaluation | None) -> str:
    tree, targets = view.tree, view.target_names
    if (count := len(tree.outputs)) > 1:
        form = phrases.named_outputs if targets else phrases.outputs
        return form.format(count, phrases.between_outputs.join(targets))
    if not tree.classes:
        estimates = phrases.estimates.format(targets[0] if targets else phrases.a_number)
        return estimates if tree.has("answer").any() else ""
    new = len(evaluation.new_classes[0]) if evaluation else 0
    names = list(map(visible, tree.classes[: len(tree.classes) - new]))
    if len(names) == 1:
        return phrases.one_class.format(*names)
    form = phrases.predicts if targets else phrases.chooses
    return form.format(f"{len(names):,}", first_few(names, view.language), *targets)


def _size(view: View, phrases: Phrases, ranked: list[tuple[str, float]]) -> Iterator[str]:
    def counted(forms: str, count: int) -> str:
        return by_number(forms, count).format(f"{count:,}")

    tree, rows = view.tree, own_tally(view.tree).count
    if rows is not None and not tree.recounted:
        yield phrases.trained.format(view.counted(rows.item(0)))
    if tree.depth:
        rules = counted(phrases.rule_count, tree.leaf_count)
        yield phrases.size.format(rules, counted(phrases.question_count, tree.depth))
    else:
        yield view.words.same_answer
    used, known = len(tree.used_features), len(tree.features)
    # A dict that asks about column 27 does not say how many columns there are.
    if 0 < used < known and tree.order != "partial":
        yield phrases.uses_some.format(f"{used:,}", f"{known:,}")
    elif used:
        yield counted(phrases.uses, used)
    if len(ranked) > 1 and ranked[0][1] - ranked[1][1] > 1e-9:
        yield phrases.leading.format(ranked[0][0], percent(ranked[0][1]))


def _importances(ranked: list[tuple[str, float]], phrases: Phrases) -> Table:
    if len(rest := ranked[_FEATURES_LISTED:]) > 1:
        others = phrases.other_features.format(f"{len(rest):,}"), sum(share for _, share in rest)
        ranked = [*ranked[:_FEATURES_LISTED], others]
    longest = max(share for _, share in ranked)
    rows = [(name, percent(share)) for name, share in ranked]
    grid = Grid([phrases.feature, phrases.importance], rows, [1])
    return Table(grid, bars=[share / longest for _, share in ranked])


def _rules(view: View, tested: Counts | None, most: int) -> Section:
    rules, phrases = Rules(view, tested), PHRASES[view.language]
    grid = rules.largest(most, most * _CONDITIONS_TO_A_RULE)
    notes = {
        phrases.support: phrases.about_support,
        phrases.confidence: phrases.about_confidence,
        phrases.weighted_confidence: phrases.about_weights,
        phrases.test_rows: phrases.about_test,
    }
    about = [phrases.one_rule_each, *(notes.get(heading, "") for heading in grid.header)]
    about.append(phrases.about_rounding * bool(view.evidence and view.branches.cuts))
    if len(rules) > len(grid.rows):
        form = phrases.shortest_rules if view.tally.count is None else phrases.largest_rules
        about.append(form.format(f"{len(grid.rows):,}", f"{len(rules):,}"))
    return Section(phrases.rules, [sentences(about)], tables=[Table(grid, wide=1)])
