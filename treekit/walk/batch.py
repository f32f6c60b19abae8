"""Take many rows through a tree or a forest, a block at a time."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import Kind
from treekit.model.stack import Stack
from treekit.tables.memory import Sparse, Table, as_table
from treekit.threads import side_by_side, thread_count
from treekit.walk.columns import Columns, refuse_recoded, without_frame, without_lists
from treekit.walk.inputs import present_features
from treekit.walk.kernel.layout import BLOCK
from treekit.walk.packed import FLOATS, Packed
from treekit.walk.plain import PlainWalker
from treekit.walk.samples import values_by_feature
from treekit.walk.stepping import Walk, compiles

#: A block has at most this many rows, this many walks through a tree, and this many copied values.
_BLOCK_ROWS, _BLOCK_WALKS, _BLOCK_CELLS = 1 << 16, 1 << 20, 1 << 18
#: With fewer walks than this, starting a thread costs more than it saves.
_WALKS_A_THREAD = 1 << 15


def needs_no_batch(walk: Walk, rows: Any) -> bool:
    """Tell whether rows are a small array of floats, which a walk takes as it is."""
    return (
        type(rows) is np.ndarray
        and rows.shape[1:] == walk.packed.row_shape
        and rows.dtype in walk.packed.row_types
        and 0 < len(rows) * walk.tree_count < 2 * _WALKS_A_THREAD
    )


def _numbering(model: Model) -> Walk:
    """Return the walk that gives the ends themselves."""
    return Walk(model.derived(Packed), None)


class Batch:
    """Rows, bound to the features of a model."""

    def __init__(self, model: Model, rows: Any) -> None:
        self._model, self._trees = model, trees_of(model)
        given, is_direct = rows, type(rows) is not list and self._packed.row_shape
        self._rows = rows = as_table(without_frame(model, rows) if is_direct else rows)
        if type(rows) is list:
            self._rows = rows = without_lists(model, rows)
        self.length = rows.length if isinstance(rows, Table) else len(rows)
        self._columns: Columns | None = None
        self._block_rows = min(_BLOCK_ROWS, max(BLOCK, _BLOCK_WALKS // len(self._trees)))
        if isinstance(rows, Table):
            self._columns = self._found(rows)
            refuse_recoded(model, given, self._columns.positions)
        elif isinstance(model, Forest) and (
            table := values_by_feature(model, self._packed.features, rows)
        ):
            self._columns = Columns(model, self._packed, table, self._packed.features)
        if self._columns and self._is_copied(self._columns):
            width = len(self._packed.inputs) if self._columns.array is None else len(model.features)
            self._block_rows = min(self._block_rows, max(BLOCK, _BLOCK_CELLS // (width or 1)))

    @property
    def _packed(self) -> Packed:
        return self._model.derived(Packed)

    def _found(self, table: Table) -> Columns:
        model, packed = self._model, self._packed
        try:
            return Columns(model, packed, table, packed.features)
        except TreekitError:
            if len(model.used_features) == len(packed.features):
                raise
        # A surrogate's column is lacking. The plain walker refuses just the rows that need it.
        return Columns(model, packed, table, present_features(model, table, packed.features))

    def _is_copied(self, columns: Columns) -> bool:
        if columns.array is not None:
            return columns.array.dtype not in FLOATS
        return not self._stays_sparse(self.length)

    def _stays_sparse(self, rows: int) -> bool:
        return (
            isinstance(self._rows, Sparse)
            and rows >= BLOCK
            and bool(self._packed.inputs)
            and not self._packed.categories
            and not (self._columns and self._columns.casts)
            and compiles(rows * len(self._packed.inputs) // 16)
        )

    def column(self, feature: int) -> NDArray[Any]:
        """Return the values of a used feature, or their stand-ins, from a table."""
        assert self._columns
        return self._columns.values(slice(None), [feature])[feature]

    def given_column(self, feature: int) -> NDArray[Any]:
        """Return the values of a used feature, as the table has them."""
        assert self._columns
        return self._columns.as_given(slice(None), [feature])[feature]

    def has_stand_ins(self, feature: int) -> bool:
        """Tell whether `column` can differ from `given_column`."""
        return self._columns is not None and feature in self._columns.casts

    def run(self, work: Callable[[slice], None]) -> None:
        """Pass each block of rows to `work`, in as many threads as repay it."""
        threads = self.length * len(self._trees) // _WALKS_A_THREAD
        threads = min(threads, thread_count()) if threads > 1 and self._columns else 1
        if self._columns and self._columns.casts and len(self._trees) == 1:
            threads = 1  # Casting is many short NumPy calls, which would only wait for each other.
        # Equal blocks, as many for each thread, so that the threads finish together.
        count = -(-self.length // (self._block_rows * threads)) * threads
        edges = sorted({self.length * at // (count or 1) for at in range(count + 1)})
        side_by_side([partial(work, slice(*pair)) for pair in pairwise(edges)], threads)

    def fill(self, walk: Walk, block: slice, result: NDArray[Any]) -> bool:
        """Fill a block's result by a walk. False says that its `ends` have to be looked at."""
        columns, packed = self._columns, self._packed
        if not columns or not packed.inputs or len(columns.positions) < len(packed.features):
            return False
        if self._stays_sparse(len(result)) and (stored := columns.stored(block)):
            return walk.runner.run_sparse(stored, result)
        numbers = columns.numbers(block)
        return numbers is not None and walk.fill(numbers[0], result, by_feature=numbers[1])

    def ends(self, block: slice) -> NDArray[np.intp]:
        """Return each row's end in each tree: the node that answers, or `~node` of a split."""
        ends = np.empty((block.stop - block.start, len(self._trees)), np.intp)
        if self._columns and not self._packed.inputs:
            ends[:] = self._packed.starts[:-1]
        elif not (self._columns and self.fill(self._model.derived(_numbering), block, ends)):
            samples = self._samples(block)
            for number in range(len(self._trees)):
                own, places = self._plain_ends(number, samples, block.start), self._places(number)
                ends[:, number] = np.append(places, ~places[::-1])[own]
        return ends

    def _places(self, number: int) -> NDArray[np.intp]:
        """Return the number that the ends have for each node of a tree."""
        if isinstance(self._trees, Stack):
            return self._trees.places(number)
        start = self._packed.starts[number] if number else 0
        return start + np.arange(self._trees[number].node_count)

    def _plain_ends(self, number: int, samples: list[Any], first: int) -> NDArray[np.intp]:
        tree = self._trees[number]
        walker, nodes = tree.derived(PlainWalker), []
        try:
            for sample in samples:
                nodes.append(walker.end(sample))
        except TreekitError as error:
            raise TreekitError(f"{self._place(first + len(nodes))}: {error}") from None
        ends = np.array(nodes, np.intp)
        for row in np.flatnonzero(tree.kind[ends] != Kind.LEAF).tolist():
            ends[row] = nodes[row] if walker.stays(nodes[row], samples[row]) else ~nodes[row]
        return ends

    def nodes(self, block: slice, refused: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
        """Return the `ends`, raising for a row that stops at a split or at a `refused` node."""
        ends = self.ends(block)
        faulty = ends < 0 if refused is None else (ends < 0) | refused[ends.clip(0)]
        if faulty.any():
            row, number = divmod(int(faulty.argmax()), len(self._trees))
            end, row = ends.item(row, number), block.start + row
            node = int(np.argmax(self._places(number) == max(end, ~end)))
            sample = self._samples(slice(row, row + 1))[0]
            error = self._trees[number].derived(PlainWalker).no_answer(node, sample)
            cause = str(error)
            if isinstance(self._model, Forest):  # It has no choice of `unknown`.
                cause = f"in tree {number}, {cause.rpartition(', or set unknown')[0]}."
            raise TreekitError(f"{self._place(row)}: {cause}")
        return ends

    def _place(self, row: int) -> str:
        return self._rows.place(row) if isinstance(self._rows, Table) else f"row {row}"

    def _samples(self, block: slice) -> list[Any]:
        if not isinstance(self._rows, Table):
            return self._rows[block]
        assert self._columns
        columns = self._columns.values(block, list(self._columns.positions))
        keys = [self._model.feature_keys[feature] for feature in columns]
        rows = zip(range(block.start, block.stop), *columns.values(), strict=True)
        return [dict(zip(keys, values, strict=True)) for _, *values in rows]
