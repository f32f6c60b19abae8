"""Labels and numbers as SQL values of one type."""

from collections.abc import Sequence
from typing import Any

from treekit.errors import TreekitError, show
from treekit.formats.code.sql.dialects import Dialect
from treekit.model.values import Label


class Answers:
    """Writes the answers of one model: its `labels`, or floats if there are none."""

    def __init__(self, labels: Sequence[Label] | None, dialect: Dialect) -> None:
        self._dialect, self._are_numbers = dialect, labels is None
        kinds = set(map(type, labels or ()))
        whole = [label for label in labels or () if type(label) is int]
        self._all_floats = kinds == {int, float} and all(float(n) == n for n in whole)
        self._is_mixed = len(kinds) > 1 and not self._all_floats
        for label in labels or ():
            if type(label) is int and not -(2**63) < label < 2**63:
                cause = f"the label {show(label)} does not fit a 64-bit integer"
            elif type(label) is bool and dialect.variant is None and label in whole:
                cause = f"{dialect.title} cannot tell the label {label} from {int(label)}"
            else:
                continue
            raise TreekitError(
                f"{cause}. Rename it with class_names, or write the model as Python."
            )

    def value(self, label: Any) -> str:
        """Write one label or number."""
        dialect = self._dialect
        if type(label) is float or self._all_floats:
            text = dialect.double.format(dialect.number(float(label)))
        elif type(label) is str:
            text = dialect.text(label)
            if self._is_mixed and dialect.title == "PostgreSQL":
                text += "::text"
        else:
            text = str(label).upper() if dialect.variant else str(int(label))
        return dialect.variant.format(text) if self._is_mixed and dialect.variant else text

    def together(self, outputs: Sequence[str]) -> str:
        """Write the answers of all outputs as one value."""
        if len(outputs) == 1:
            return outputs[0]
        if self._are_numbers and self._dialect.title == "SQLite":  # Its JSON keeps only 15 digits.
            outputs = [f"json(printf('%!.18e', {output}))" for output in outputs]
        return self._dialect.array.format(", ".join(outputs))
