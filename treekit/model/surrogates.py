"""What a split does with a value that it has no branch for: ask about something else, or stop."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

from treekit.model.intervals import TOP
from treekit.model.parts import NONE, Branch, Kind, Split

if TYPE_CHECKING:
    from treekit.model.tree import Tree

#: Targets other than a child: the sample gets the split's own answer, or it gets none.
STAY, NO_ANSWER = -1, -2
_NUMERIC, _ABOVE, _GAPS = Kind.NUMERIC, Branch(TOP), Branch(missing=True)


class Surrogate(NamedTuple):
    """A further question at a split. A missing or unlisted value without a branch goes to the next.

    The first may ask about the split's own feature, to route values that lead to no child.
    """

    #: A position in `Tree.features`.
    feature: int
    kind: Kind
    branches: tuple[Branch, ...]
    #: For each branch: a position among the split's children, `STAY` or `NO_ANSWER`.
    targets: tuple[int, ...]

    @property
    def split(self) -> Split:
        """The question, as a `Router` takes it."""
        return Split(self.kind, self.feature, self.branches)


def questions(tree: Tree, node: int) -> list[Surrogate]:
    """Return what a split asks, in turn: its own question, then those on other features.

    The first question that has a branch for its value decides. If none has, there is no answer.
    """
    kind, _, branches = tree.split(node)
    feature, targets = tree.feature.item(node), tuple(range(len(branches)))
    further = list(tree.surrogates[node] or ())
    if further and (further[0].feature, further[0].kind) == (feature, kind):
        own = further.pop(0)
        branches, targets = [*branches, *own.branches], targets + own.targets
    return [Surrogate(feature, kind, tuple(branches), targets), *further]


def moved_surrogates(tree: Tree, positions: Sequence[int]) -> Any:
    """Return `tree.surrogates` for a tree in which each feature has a new position."""
    if not tree.has("surrogates").any():
        return tree.surrogates
    return [
        own and tuple(part._replace(feature=int(positions[part.feature])) for part in own)
        for own in tree.surrogates
    ]


def surrogate_fault(tree: Tree, node: int) -> str | None:
    """Say what is wrong with a node's surrogates, if anything is."""
    if (own := tree.feature.item(node)) == NONE:
        return "they belong to a numeric or categorical split"
    first = tree.surrogates[node][0]
    if (
        first.feature == own
        and any(branch.upper or branch.categories for branch in first.branches)
        and (first.kind == Kind.NUMERIC or tree.other[tree.shape.children(node)].any())
    ):
        return "the first lists values that the split's own branches take"
    answered, width = not isnan(tree.answer.item(node, 0)), len(tree.features)
    children = tree.shape.child_count.item(node)
    # The split's own branches are checked with all others, unless a surrogate adds to them.
    asked = questions(tree, node) if first.feature == own else tree.surrogates[node]
    for feature, kind, branches, targets in asked:
        if not 0 <= feature < width:
            return f"each must name one of the {width} features"
        if len(targets) != len(branches) or (
            targets and not NO_ANSWER <= min(targets) <= max(targets) < children
        ):
            return "a branch leads to a child that is not there"
        if STAY in targets and not answered:
            return "a branch stays at this node, which has no answer"
        if not (_is_threshold(kind, branches) or _are_sound(kind, branches)):
            return "their branches must not overlap, and one numeric branch must have no cut"
    return None


def _is_threshold(kind: Kind, branches: Sequence[Branch]) -> bool:
    """Recognise what nearly all surrogates are, at a tenth of the cost."""
    if kind != _NUMERIC or len(branches) < 2 or branches[2:] not in ((), (_GAPS,)):
        return False
    low, high = branches[:2] if branches[1] == _ABOVE else branches[1::-1]
    return high == _ABOVE and low[1:] == _ABOVE[1:] and low.upper not in (None, TOP)


def _are_sound(kind: Kind, branches: Sequence[Branch]) -> bool:
    cuts = sorted(cut for branch in branches for cut in branch.cuts)
    values = [value for branch in branches for value in branch.categories]
    others = sum(branch.other for branch in branches)
    if kind == Kind.NUMERIC:
        suited = not values and not others and bool(cuts) and cuts[-1].number == float("inf")
    else:
        suited = kind == Kind.CATEGORICAL and not cuts and others < 2
    return (
        suited
        and len({*cuts}) + len({*values}) == len(cuts) + len(values)
        and sum(branch.missing for branch in branches) < 2
        and all(b.upper or b.categories or b.missing or b.other for b in branches)
    )
