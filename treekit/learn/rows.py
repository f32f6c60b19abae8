"""Any rows in memory as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from treekit.errors import TreekitError, show
from treekit.tables.memory import Table, as_table


def as_columns(rows: Any) -> Table:
    """Return any rows in memory as a table."""
    samples = as_table(rows)
    if isinstance(samples, Table):
        return samples
    if samples and all(hasattr(sample, "keys") for sample in samples):
        names = list({name: None for sample in samples for name in sample.keys()})  # noqa: SIM118
        return Table(names, [[row.get(name) for row in samples] for name in names], len(samples))
    for at, sample in enumerate(samples):
        if isinstance(sample, str | bytes | Mapping) or not isinstance(
            sample, Sequence | np.ndarray
        ):
            raise TreekitError(f"row {at} is {show(sample)}. Give all as lists, or all as dicts.")
        if len(sample) != len(samples[0]):
            raise TreekitError(
                f"row {at} has {len(sample)} values and row 0 has {len(samples[0])}. "
                "Write None for a missing value."
            )
    fields = getattr(samples[0], "_fields", None) if samples else None
    return Table(fields, list(zip(*samples, strict=True)), len(samples))
