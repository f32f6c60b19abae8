import threading
from functools import partial

import pytest

from treekit.threads import side_by_side


@pytest.mark.parametrize("threads", [1, 2, 50])
def test_results_keep_their_order(threads):
    assert side_by_side([partial(pow, n, 2) for n in range(9)], threads) == [
        n * n for n in range(9)
    ]


def test_the_earliest_job_s_error_is_raised():
    second_failed = threading.Event()

    def first():
        second_failed.wait(0.5)
        raise KeyError

    def second():
        second_failed.set()
        raise ValueError

    with pytest.raises(KeyError):
        side_by_side([first, second], 2)
