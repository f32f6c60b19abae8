"""The `treekit` command as a process of its own; also `python -m treekit`."""

import gc
import os
import signal
import sys


class _WithoutPandas:
    """Arrow and scikit-learn import pandas if they can, which takes a third of a command's time."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas" and "skops" not in sys.modules:  # A saved Pipeline may need it.
            raise ModuleNotFoundError(name=name)


def run() -> None:
    """Run the command. Being told to stop unwinds it, which removes any unfinished file."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # No command needs threads for linear algebra, and new modules hold no garbage to search for.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    sys.meta_path.insert(0, _WithoutPandas)
    from treekit.cli import main

    try:
        main(prog_name="treekit")
    finally:
        gc.freeze()  # Or Python would search everything once more on its way out.


if __name__ == "__main__":
    run()
