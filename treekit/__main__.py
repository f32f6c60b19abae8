"""The `treekit` command as a process of its own; also `python -m treekit`."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

#: The readers of a saved Pipeline and of a Parquet file's periods.
_NEED_PANDAS = ("skops", "treekit.tables.spans")


class _WithoutPandas(PathFinder):
    """Arrow and scikit-learn import pandas if they find it, which a command seldom needs."""

    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == "pandas" and sys.modules.keys().isdisjoint(_NEED_PANDAS):
            return None
        return super().find_spec(fullname, path, target)


def run() -> None:
    """Run the command. Being told to stop unwinds it, which removes any unfinished file."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # No command needs threads for linear algebra, and new modules hold no garbage to search for.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    sys.meta_path[:] = [_WithoutPandas if own is PathFinder else own for own in sys.meta_path]
    if not (sys.stdin and sys.stdout):  # Python makes a closed stream None.
        nothing = open(os.devnull, "r+")  # noqa: SIM115
        sys.stdin, sys.stdout = sys.stdin or nothing, sys.stdout or nothing
    from treekit.cli import main

    try:
        main(prog_name="treekit")
    finally:
        gc.freeze()  # Or Python would search everything once more on its way out.


if __name__ == "__main__":
    run()
