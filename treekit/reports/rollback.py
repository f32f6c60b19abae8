"""A solved decision tree as it prints."""

from collections.abc import Sequence
from html import escape

from treekit.edit.amounts import amount_text, chance_text
from treekit.edit.policy import Rollback
from treekit.figure.view.analysis import no_loss_sentence
from treekit.figure.view.wording import LANGUAGES, visible
from treekit.grid import Grid
from treekit.reports.wording import PHRASES, language_of

_ROWS_PRINTED = 40


class PrintableRollback(Rollback):
    """What `treekit.rollback` returns. It prints as its policy and its outcomes."""

    def grids(self, language: str, amounts: str, most: int) -> list[Grid]:
        """Return the choices, if there are any, and the outcomes. `amounts` says what those are."""
        phrases = PHRASES[language]
        header = [phrases.decision, phrases.after, phrases.choose]
        header.append(phrases.expected.format(amounts[0].lower() + amounts[1:]))
        choices = [
            [
                choice.decision and visible(choice.decision),
                choice.after and visible(choice.after),
                phrases.either.join(map(visible, choice.best)),
                amount_text(choice.value),
            ]
            for choice in self.choices[:most]
        ]
        kept = [at for at in range(len(header)) if any(row[at] for row in choices)]
        outcomes = [
            [amount_text(total), chance_text(chance)]
            for total, chance in list(self.outcomes.items())[:most]
        ]
        grids = [
            Grid(
                [header[at] for at in kept],
                [[row[at] for at in kept] for row in choices],
                [len(kept) - 1],
            ),
            Grid([amounts, phrases.chance], outcomes, [0, 1]),
        ]
        totals = len(self.choices), len(self.outcomes)
        return [
            grid._replace(rows=_with_rest(grid.rows, total, phrases.more))
            for grid, total in zip(grids, totals, strict=True)
            if total
        ]

    def _parts(self) -> tuple[list[str], list[Grid]]:
        tree = self._source
        language = language_of(tree.text[tree.has("text")], tree.label[tree.has("label")])
        words = LANGUAGES[language]
        amounts = words.payoff if self.goal == "max" else words.cost
        lines = [words.expected.format(amounts.lower(), amount_text(self.value))]
        if self.goal == "max" or self.chance_of_no_loss:
            lines.append(no_loss_sentence(self, words))
        lines = [line.removesuffix(words.stop.strip()) for line in lines]
        return lines, self.grids(language, amounts, _ROWS_PRINTED)

    def __str__(self) -> str:
        lines, grids = self._parts()
        return "\n\n".join(["\n".join(lines), *map(str, grids)])

    def _repr_html_(self) -> str:
        lines, grids = self._parts()
        tables = "".join(grid._repr_html_() for grid in grids)
        return f"<p>{'<br>'.join(map(escape, lines))}</p>{tables}"


def _with_rest(rows: Sequence[Sequence[str]], total: int, more: str) -> Sequence[Sequence[str]]:
    if total == len(rows):
        return rows
    return [*rows, [more.format(f"{total - len(rows):,}"), *[""] * (len(rows[0]) - 1)]]
