"""Measured parts of a figure, and how they are put together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import Scene


class Block(NamedTuple):
    """Something measured, and the function that adds it to a scene at a top left corner."""

    width: float
    height: float
    place: Callable[[Scene, float, float], None]


def text_block(paragraph: Paragraph, colour: str) -> Block:
    """Make a block of a paragraph."""

    def place(scene: Scene, x: float, y: float) -> None:
        scene.texts += paragraph.at(x, y, colour)

    return Block(paragraph.width, paragraph.height, place)


def stacked(blocks: Sequence[Block], gap: float) -> Block:
    """Put blocks under each other."""
    blocks = [block for block in blocks if block.height]

    def place(scene: Scene, x: float, y: float) -> None:
        for block in blocks:
            block.place(scene, x, y)
            y += block.height + gap

    height = sum(block.height + gap for block in blocks) - gap * bool(blocks)
    return Block(max((block.width for block in blocks), default=0), height, place)


def flowed(blocks: Sequence[Block], width: float, gap: float = 9) -> Block:
    """Put blocks side by side, starting a new line where the next does not fit."""
    corners, x, y, bottom, right = [], 0.0, 0.0, 0.0, 0.0
    for block in blocks:
        if x and x + block.width > width:
            x, y = 0.0, bottom + 3
        corners.append((x, y))
        bottom, right = max(bottom, y + block.height), max(right, x + block.width)
        x += block.width + gap

    def place(scene: Scene, left: float, top: float) -> None:
        for block, (x, y) in zip(blocks, corners, strict=True):
            block.place(scene, left + x, top + y)

    return Block(right, bottom, place)
