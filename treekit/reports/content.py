"""What a report says, once for all formats."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treekit.edit.policy import Rollback
from treekit.figure.drawing import Drawing
from treekit.figure.view.captions import sentences
from treekit.figure.view.numbers import percent
from treekit.figure.view.tally import own_tally
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.grid import Grid
from treekit.reports.evaluation import Evaluation
from treekit.reports.importances import importances_of
from treekit.reports.rules import Rules
from treekit.reports.wording import PHRASES, Phrases

_CLASSES_NAMED = 8
_FEATURES_LISTED = 20
#: Where rules are longer than this on average, fewer are listed.
_CONDITIONS_TO_A_RULE = 40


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
    if view.tree.goal:
        lines, grids = Rollback(view.tree).parts()
        policy = Section(phrases.policy, tables=[Table(grid) for grid in grids])
        return [Section(phrases.summary, lines), figure, policy]
    ranked, on_data = _ranked_features(view, evaluation)
    summary = [_about_tree(view, phrases, ranked)]
    checked = []
    if evaluation:
        summary.append(evaluation.summary(view.language, view.counted))
        tables = [Table(grid) for grid in evaluation.grids(view.language)]
        about = phrases.about_confusion if view.tree.classes else phrases.about_errors
        checked.append(Section(phrases.evaluation, [about], tables=tables))
    if ranked:
        about = sentences([phrases.about_importance, phrases.importance_from_data * on_data])
        checked.append(
            Section(phrases.importances, [about], tables=[_importances(ranked, phrases)])
        )
    rules = _rules(view, evaluation, max_rules)
    return [Section(phrases.summary, summary), figure, *checked, rules]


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


def _about_tree(view: View, phrases: Phrases, ranked: list[tuple[str, float]]) -> str:
    tree, words = view.tree, view.words
    if len(tree.outputs) > 1:
        task = phrases.outputs.format(len(tree.outputs))
    elif tree.classes:
        names = words.comma.join(map(visible, tree.classes[:_CLASSES_NAMED]))
        more = len(tree.classes) - _CLASSES_NAMED
        names = words.and_more.format(names, f"{more:,}") if more > 0 else names
        task = phrases.chooses.format(f"{len(tree.classes):,}", names)
    else:
        task = phrases.estimates.format(next(iter(view.target_names), phrases.a_number))
    counts = (tree.leaf_count, tree.depth, len(tree.used_features), len(tree.features))
    rows = own_tally(tree).count
    return sentences(
        [
            task,
            ""
            if rows is None or tree.recounted
            else phrases.trained.format(view.counted(rows.item(0))),
            phrases.size.format(*(f"{count:,}" for count in counts)),
            phrases.leading.format(ranked[0][0], percent(ranked[0][1])) if len(ranked) > 1 else "",
        ]
    )


def _importances(ranked: list[tuple[str, float]], phrases: Phrases) -> Table:
    if len(rest := ranked[_FEATURES_LISTED:]) > 1:
        others = phrases.other_features.format(f"{len(rest):,}"), sum(share for _, share in rest)
        ranked = [*ranked[:_FEATURES_LISTED], others]
    longest = max(share for _, share in ranked)
    rows = [(name, percent(share)) for name, share in ranked]
    grid = Grid([phrases.feature, phrases.importance], rows, [1])
    return Table(grid, bars=[max(share, 0) / longest for _, share in ranked])


def _rules(view: View, evaluation: Evaluation | None, most: int) -> Section:
    rules, phrases = Rules(view, evaluation), PHRASES[view.language]
    grid = rules.grid(rules.largest(most, most * _CONDITIONS_TO_A_RULE))
    listed = len(grid.rows)
    notes = {
        phrases.support: phrases.about_support,
        phrases.confidence: phrases.about_confidence,
        phrases.test_rows: phrases.about_test,
    }
    about = [phrases.one_rule_each, *(notes.get(heading, "") for heading in grid.header)]
    about.append(phrases.about_rounding * bool(view.evidence and view.branches.cuts))
    about.append(
        phrases.largest_rules.format(f"{listed:,}", f"{len(rules):,}") * (len(rules) > listed)
    )
    return Section(phrases.rules, [sentences(about)], tables=[Table(grid, wide=1)])
