"""Any source in; its rules, reasons, scores or a whole report out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from treekit.api.drawing import viewed
from treekit.api.loading import SourceOptions, load, verb
from treekit.errors import TreekitError, check_choice, located
from treekit.model.forest import Forest, one_tree
from treekit.walk.plain import UNKNOWN_CHOICES

if TYPE_CHECKING:
    from treekit.reports.evaluation import Evaluation
    from treekit.reports.explanation import Explanation
    from treekit.reports.importances import Importances
    from treekit.reports.report import Report
    from treekit.reports.rules import Rules


def explain(
    source: Any, sample: Any, *, language: str | None = None, **options: Unpack[SourceOptions]
) -> Explanation:
    """Return the steps that one sample takes, and its answer. It prints as a sentence.

    >>> explain({"age": {"<= 30": "rent", "> 30 or missing": "buy"}}, {"age": None})
    buy (rule 2), because age is missing, and goes with age > 30.
    """
    from treekit.api.observing import observe_sample
    from treekit.reports.explanation import Explainer

    model, sample = observe_sample(source, sample, options)
    return one_tree(model, "explain").derived(Explainer).explain(sample, language)


def rules(
    source: Any,
    *,
    data: Any = None,
    target: Any = None,
    language: str | None = None,
    **options: Unpack[SourceOptions],
) -> Rules:
    """Return one rule for each leaf, with the conditions on each feature merged.

    With `data` and `target`, each rule is also counted on those rows.

    >>> print(rules({"x": {"<= 1": "low", "> 1": {"x": {"<= 5": "mid", "> 5": "high"}}}}))
      Rule  Then    If
    ------  ------  ---------
         1  low     x ≤ 1
         2  mid     1 < x ≤ 5
         3  high    x > 5
    """
    from treekit.figure.options import Options
    from treekit.figure.view.view import View
    from treekit.reports.rules import Rules

    chosen = Options(data=data, target=target, language=language)
    if data is None:
        return Rules(viewed(source, "rules", chosen, options)[0])
    from treekit.api.observing import evaluated, observe
    from treekit.figure.view.evidence import Evidence

    with located("data"):
        seen = observe(source, data, target, options)
    tree = one_tree(seen.model, "rules")
    # A figure shortens its thresholds to suit the data, but rules get copied and applied.
    view, evidence = View(tree, Options(language=language)), Evidence(tree, seen.table, None)
    view.respect(evidence)
    return Rules(view, evaluated(seen, None, evidence.row_ends).counts if seen.target else None)


def evaluate(
    source: Any,
    rows: Any,
    target: Any,
    *,
    unknown: str | None = "raise",
    **options: Unpack[SourceOptions],
) -> Evaluation:
    """Return the `.score`, the `.confusion` table and the `.tree` recounted on these rows.

    `target` is a column's name, one name for each output, or the values. The score is accuracy
    or R². With `unknown=None`, rows that get no answer are left out of it, and counted.

    >>> evaluate({"sky": {"clear": "sail", "rain": "rest"}}, {"sky": ["rain"]}, ["rest"]).score
    1.0
    """
    from treekit.api.observing import evaluated, observe

    if target is None:
        raise TreekitError("evaluate needs a target. Give a column's name, or the values.")
    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    return evaluated(observe(source, rows, target, options), unknown)


def importances(source: Any, **options: Unpack[SourceOptions]) -> Importances:
    """Return each feature's share of the impurity removed, as scikit-learn measures it."""
    from treekit.reports.importances import Importances, importances_of

    at_hand = verb(source, "importances", options)
    if at_hand and not options and (found := at_hand(source)):
        return Importances(*found)
    model = load(source, **options)
    if model.goal:
        raise TreekitError("this tree weighs decisions and has no features. Use rollback.")
    if (worked_out := importances_of(model)) is None:
        tree = "load(source)[0]" if isinstance(model, Forest) else "source"
        raise TreekitError(
            "importances need counts at the nodes, and this model has none. Count some rows "
            f"in a tree first: importances(evaluate({tree}, rows, target).tree)."
        )
    return worked_out


def report(
    source: Any,
    *,
    data: Any = None,
    target: Any = None,
    title: str | None = None,
    page: str = "a4",
    language: str | None = None,
    noun: str | None = None,
    units: Mapping[str, str] | None = None,
    max_rules: int = 1000,
    unknown: str | None = "raise",
    **options: Unpack[SourceOptions],
) -> Report:
    """Return a document about a tree, to `.save` as .html, .md, .pdf, .docx or .tex.

    It has a summary, the figure, the importances and the rules, and with `data` and `target` an
    evaluation. `page` is "a4" or "letter". Of more than `max_rules` rules, those with the most
    rows are listed. The other options are those of `draw` and `evaluate`.
    """
    from treekit.figure.options import Options
    from treekit.reports.report import Report, figure_room

    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    # The rules set the training counts beside the data's, which leaves the figure its width.
    chosen = Options(
        data=data,
        target=target,
        language=language,
        noun=noun,
        units=units,
        page=figure_room(page),
        training_counts=False,
    )
    view, seen = viewed(source, "a report", chosen, options)
    evaluation = None
    if seen and seen.target and view.evidence:
        from treekit.api.observing import evaluated

        evaluation = evaluated(seen, unknown, view.evidence.row_ends)
    return Report(view, evaluation, title=title, page=page, max_rules=max_rules)
