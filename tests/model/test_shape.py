import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from treekit.model.shape import two_way_preorder


def _visited(children, node=0):
    return [node, *(each for child in children.get(node, ()) for each in _visited(children, child))]


@given(st.randoms(use_true_random=False), st.integers(0, 9), st.booleans())
def test_two_way_trees_are_put_in_preorder(random, count, left_comes_next):
    children, leaves = {}, [0]
    for at in range(count):
        children[leaves.pop(random.randrange(len(leaves)))] = new = (2 * at + 1, 2 * at + 2)
        leaves += new
    order = _visited(children)
    if left_comes_next:  # Shuffle whole runs of left children, which is nearly preorder.
        rights = {right for _, right in children.values()}
        first, *runs = np.split(order, [at for at, node in enumerate(order) if node in rights])
        order = np.concatenate([first, *random.sample(runs, len(runs))]).tolist()
    else:
        order[1:] = random.sample(order[1:], len(order) - 1)
    moved = {order.index(node): list(map(order.index, own)) for node, own in children.items()}
    splits = np.array(sorted(moved), int)
    left, right = np.array([moved[node] for node in splits], int).reshape(-1, 2).T
    found = two_way_preorder(splits, left, right)
    assert list(range(len(order)) if found is None else found) == _visited(moved)
