"""Choose the kernel that suits an array, lay out its tables, and call it."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.float32 import floor32
from treekit.threads import no_fork
from treekit.walk.kernel import layout
from treekit.walk.kernel.layout import BLOCK, TILE, Plan, Stored, Variant
from treekit.walk.kernel.walking import MOST_BLOCKS, compile_kernel
from treekit.walk.packed import Packed

#: With more inputs to a tree than this, making keys of them all costs more than it saves.
_MOST_INPUTS_EACH = 64
_WIDEST_UNROLLED = 16
_CACHE_BYTES = 1 << 19

_kernel = cache(compile_kernel)


class _Tables(NamedTuple):
    slots: NDArray[Any]
    busy: NDArray[Any]
    trees: NDArray[Any]
    far: int


def _tables(packed: Packed, variant: Variant) -> _Tables:
    own, key = packed.slots, variant.key
    far = BLOCK << len(packed.inputs).bit_length()  # With room for the spare line.
    slots = np.empty(len(own.low), layout.slot_type(key))
    bounds = floor32(own.bound) if key.itemsize == 4 else own.bound
    # Adding 0 turns -0.0, whose key is lower, into 0.0.
    slots["bound"] = layout.as_keys((bounds + 0).view(key), key.itemsize)
    slots["low"], slots["offset"] = own.low, own.input * BLOCK + own.missing_high * np.uint32(far)

    counts = 2 * packed.busy + 1
    roots = np.repeat(packed.roots[:-1], counts)
    local = np.arange(len(roots)) - np.repeat(counts.cumsum() - counts, counts)
    low = own.low[roots + local] - roots
    swept = (low > local) & (low < np.repeat(counts, counts))
    busy = np.empty(np.count_nonzero(swept), layout.busy_type(key))
    busy[["bound", "offset"]] = slots[["bound", "offset"]][(roots + local)[swept]]
    busy["own"], busy["low"] = local[swept] * 0x01010101, low[swept] * 0x01010101

    trees = np.empty(len(counts), layout.TREE)
    edges = np.searchsorted(roots[swept], packed.roots)
    trees["root"], trees["first"], trees["stop"] = packed.roots[:-1], edges[:-1], edges[1:]
    trees["goes_on"] = counts < np.diff(packed.roots)
    trees["goes_on"][np.repeat(np.arange(len(counts)), counts)[~swept & (low != local)]] = True
    return _Tables(slots, busy, trees, far)


def _sources(reading: str, columns: list[int], width: int) -> list[int]:
    """Return `Plan.sources` for an array in which the inputs are these columns."""
    if reading in ("columns", "anywhere"):
        return columns
    line_of = dict(zip(columns, range(len(columns)), strict=True))
    if reading == "sparse":
        return [line_of.get(column, len(columns)) for column in range(width + 1)]
    tiles: list[int] = []
    for column in columns:
        if column in line_of:
            first = min(column, width - TILE)
            tiles += [first, *(line_of.pop(first + at, len(columns)) for at in range(TILE))]
    return tiles


class Runner:
    """Takes arrays through packed trees, for one table of entries; see `Walk`."""

    def __init__(self, packed: Packed, entries: NDArray[Any], groups: NDArray[np.int64]) -> None:
        self._packed, self._entries, self._groups = packed, entries, groups
        self._blocks_pay = len(packed.inputs) <= _MOST_INPUTS_EACH * len(groups)
        self._calls: dict[Any, Any] = {}

    def _prepare(
        self, reading: Any, given: str, width: int | None, absent: Any, result_width: int
    ) -> Any:
        """Return a kernel, its plan's address, its room for keys, and what must be kept alive."""
        packed, entries = self._packed, self._entries
        each = entries.size // len(entries)
        variant = Variant(
            reading,
            given,
            "f4" if packed.float32 else given,
            entries.dtype.str[1:] if entries.dtype.kind == "f" else None,
            each if each <= _WIDEST_UNROLLED else 0,
            each == result_width <= _WIDEST_UNROLLED,
        )
        if variant.key not in packed.tables:
            packed.tables[variant.key] = _tables(packed, variant)
        tables, lines = packed.tables[variant.key], len(packed.inputs)
        columns = list(range(lines)) if width is None else packed.features
        sources = np.array(_sources(reading, columns, width or lines), np.int64)
        gaps = -np.array([*absent, False], variant.key)
        blocks = 1
        if tables.slots.nbytes > _CACHE_BYTES and len(self._groups) > 1:
            blocks = min(MOST_BLOCKS, _CACHE_BYTES // (lines * BLOCK * variant.key.itemsize)) or 1
        parts = Plan(
            tables.slots,
            tables.busy,
            tables.trees,
            len(tables.trees),
            sources,
            len(sources),
            lines,
            gaps,
            tables.far,
            blocks,
            entries,
            each,
            self._groups,
            result_width,
        )
        plan = np.array([part if type(part) is int else part.ctypes.data for part in parts])
        room = 0 if reading == "anywhere" else 2 * tables.far * blocks * variant.key.itemsize
        with no_fork:
            return _kernel(variant), plan.ctypes.data, room, (plan, parts)

    def _call(self, key: Any, rows: int, down: int, across: int, result: NDArray[Any]) -> bool:
        key += (result.size // len(result),)
        prepared = self._calls.get(key) or self._calls.setdefault(key, self._prepare(*key))
        kernel, plan, room, _ = prepared
        start = 0
        if room:
            keys = np.empty(room + 64, np.uint8)
            start = keys.ctypes.data + 63 & -64
        return not kernel(plan, rows, down, across, len(result), start, result.ctypes.data)

    def run(self, rows: NDArray[Any], result: NDArray[Any], by_feature: bool) -> bool:
        """Fill the result from an array of floats, and tell whether no row took `STOPPED`."""
        (count, width), (down, across), size = rows.shape, rows.strides, rows.itemsize
        reading = "anywhere"
        if count >= BLOCK and self._blocks_pay:
            if down == size:
                reading = "columns"
            elif across == size and width >= TILE:
                reading = "rows"
            elif width < 2 * len(self._packed.inputs) + TILE:
                return self.run(np.asfortranarray(rows), result, by_feature)
        key = (reading, "f4" if size == 4 else "f8", width if by_feature else None, ())
        return self._call(key, rows.ctypes.data, down, across, result)

    def run_sparse(self, rows: Stored, result: NDArray[Any]) -> bool:
        """The same, for a block at least of sparse rows."""
        key = ("sparse", rows.values.dtype.str[1:], rows.width, rows.absent)
        values, starts, columns = (part.ctypes.data for part in rows[:3])
        return self._call(key, values, starts, columns, result)
