"""Choose a layout that fits the page: roomy, compact, an outline, and only then folded."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from treekit.figure.fonts import Ruler
from treekit.figure.layout.across import across
from treekit.figure.layout.blocks import Block
from treekit.figure.layout.classic import classic
from treekit.figure.layout.decisions import decisions
from treekit.figure.layout.down import down
from treekit.figure.layout.frame import MARGIN, framed
from treekit.figure.layout.outline import ROW, outline, outline_sheet
from treekit.figure.layout.sheet import COMPACT, ROOMY, Density, Sheet
from treekit.figure.limits import NoRoomError, check_size
from treekit.figure.options import Page
from treekit.figure.scene import Scene
from treekit.figure.view.folding import fold, openings
from treekit.figure.view.items import Item
from treekit.figure.view.view import View


class Fitted(NamedTuple):
    """A figure that fits."""

    block: Block
    #: What it shows, and what each of its folds hides.
    root: Item
    hidden: dict[Item, Item]


class Room(NamedTuple):
    """A page's inside, in the points of the layout."""

    width: float
    height: float

    @classmethod
    def of(cls, page: Page) -> "Room":
        """Take the margins off a page."""
        return cls(page.width / page.scale - 2 * MARGIN, page.height / page.scale - 2 * MARGIN)

    def holds(self, block: Block) -> bool:
        """Tell whether a block fits."""
        return block.width <= self.width + 0.1 and block.height <= self.height


def scene_of(block: Block, scale: float = 1) -> Scene:
    """Place a block on a scene of its own size."""
    scene = Scene(
        round(block.width + 2 * MARGIN - 0.1, 2), round(block.height + 2 * MARGIN - 0.005, 2), scale
    )
    block.place(scene, MARGIN, MARGIN)
    return scene


def as_tree(
    view: View,
    ruler: Ruler,
    root: Item,
    density: Density,
    room: Room | None,
    *,
    charts: bool = True,
) -> Block:
    """Measure a figure of boxes and lines."""
    sheet = Sheet(view, ruler, density, charts=charts)
    layout = down if view.options.top_down else across
    body = (decisions if view.analysis else classic if view.is_classic else layout)(sheet, root)
    return framed(sheet, root, body, view.start, room.width if room else None)


def as_outline(view: View, ruler: Ruler, root: Item, room: Room) -> Block:
    """Measure a figure that is an outline."""
    sheet = outline_sheet(view, ruler, room.width)
    return framed(
        sheet, root, outline(sheet, root, room.width), view.words.start_outline, room.width
    )


def fit(view: View, ruler: Ruler, page: Page | None) -> Fitted:
    """Return the fullest figure that fits a page, or the whole tree if there is no page."""
    if page is None or view.options.paginate:
        check_size(len(view.links.shown), "a paged PDF" if page else "one figure")
    root = view.root()
    if page is None:
        return Fitted(as_tree(view, ruler, root, ROOMY, None), root, {})
    room = Room.of(page)
    if may_fit_whole(view, room):
        # The charts were asked for, so the roomy layout is not preferred to them.
        for charts in (True, False)[: 1 + (view.evidence is not None)]:
            for density in (ROOMY, COMPACT):
                shown = view.root(symbols=not density.roomy)
                if room.holds(block := as_tree(view, ruler, shown, density, room, charts=charts)):
                    return Fitted(block, shown, {})
    if not view.can_be_outline:
        return fold_to_fit(
            view, root, room, lambda shown: as_tree(view, ruler, shown, COMPACT, room)
        )
    return fold_to_fit(view, root, room, lambda shown: as_outline(view, ruler, shown, room))


def largest_whole(view: View, ruler: Ruler, width: float, height: float) -> Block:
    """Return the unfolded figure whose type is largest when it is scaled into some room."""
    check_size(len(view.links.shown), "matplotlib")
    room = Room.of(Page(width, height))
    blocks = {as_tree(view, ruler, view.root(), ROOMY, None): 1.0}
    if not view.is_classic:
        blocks[as_tree(view, ruler, view.root(symbols=True), COMPACT, None)] = 0.95
    if view.can_be_outline and not (view.options.direction or view.evidence):
        # An outline is harder to read, so it has to be clearly larger to win.
        blocks[as_outline(view, ruler, view.root(), room._replace(width=max(room.width, 320)))] = (
            0.75
        )
    return max(blocks, key=lambda b: min(width / b.width, height / b.height, 1) * blocks[b])


def may_fit_whole(view: View, room: Room) -> bool:
    """Tell whether it is worth laying all of a tree out."""
    return len(view.links.shown) <= _most_items(room)


def _most_items(room: Room) -> int:
    """Return more items than any layout can get into a room."""
    return int(room.height / ROW * max(2, room.width / 60)) + 1


def fold_to_fit(view: View, root: Item, room: Room, measure: Callable[[Item], Block]) -> Fitted:
    """Open as much of a tree as fits, the most populous branches first."""

    def attempt(steps: int) -> Fitted:
        shown, hidden = fold(root, steps, view)
        for item in hidden:
            item.page = 999 if view.options.paginate else None  # Keeps room for the real number.
        return Fitted(measure(shown), shown, hidden)

    most = sum(1 for _ in islice(openings(root), _most_items(room)))
    if room.holds((whole := attempt(most)).block):
        return whole
    steps = bisect_left(
        range(1, most), True, key=lambda steps: not room.holds(attempt(steps).block)
    )
    if not room.holds((fitted := attempt(steps)).block):
        raise NoRoomError(
            "the page is too small: even folded, the figure needs "
            f"{fitted.block.width + 2 * MARGIN:.0f} by "
            f"{fitted.block.height + 2 * MARGIN:.0f} points at 8 pt type. Give a larger "
            "page (an inch is 72 points), or none."
        )
    return fitted
