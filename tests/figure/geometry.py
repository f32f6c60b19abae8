"""Rectangles, and what must hold between those of a scene."""

from itertools import pairwise

import numpy as np

from treekit.figure.scene import BASELINE, LEADING

SLACK = 0.15


def text_box(text):
    left, top = text.x - text.width * text.align, text.baseline - BASELINE * text.size
    return left, top, left + text.width, top + LEADING * text.size


def corners(box):
    return box.x, box.y, box.x + box.width, box.y + box.height


def overlapping(first, second=None, slack=SLACK):
    """The pairs of positions whose rectangles overlap."""
    a = np.reshape(first, (-1, 1, 4))
    b = np.reshape(first if second is None else second, (1, -1, 4))
    meet = np.all(
        np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]) > slack, axis=2
    )
    return np.argwhere(np.triu(meet, 1) if second is None else meet).tolist()


def inside(inner, outer, slack=SLACK):
    return all(
        inner[at] >= outer[at] - slack and inner[at + 2] <= outer[at + 2] + slack for at in (0, 1)
    )


def dots_along(line):
    """Small squares that cover a stroked line."""
    points, steps, found = (
        iter(np.reshape(line.points, (-1, 2))),
        np.linspace(0, 1, 40)[:, None],
        [],
    )
    for command in line.commands:
        controls = [next(points) for _ in range(3 if command == "C" else 1)]
        curve = [found[-1][-1], *controls] if command != "M" else [controls[0][None]]
        while len(curve) > 1:
            curve = [(1 - steps) * one + steps * other for one, other in pairwise(curve)]
        found.append(curve[0])
    centres = np.concatenate(found)
    centres = centres[np.hypot(*(centres - centres[-1]).T) > line.width / 2]  # Its end is square.
    return np.hstack([centres - line.width * 0.35, centres + line.width * 0.35])


def check_scene(scene):
    """Nothing overlaps or leaves the page, text is 8 pt or more, and it fits any box it touches."""
    texts = [*scene.texts, *(line for callout in scene.callouts for line in callout.lines)]
    words = [text_box(text) for text in texts]
    frames = [corners(box) for box in scene.boxes if box.radius == 4 and box.fill]
    frames += [(c.x - c.width / 2, c.y, c.x + c.width / 2, c.y + c.height) for c in scene.callouts]
    shapes = [corners(box) for box in scene.boxes] + frames
    assert min(text.size for text in texts) >= 8
    assert all(inside(box, (0, 0, scene.width, scene.height)) for box in words + shapes)
    assert not [(texts[one].text, texts[other].text) for one, other in overlapping(words)]
    assert not overlapping(frames)
    assert not [
        texts[word].text
        for word, shape in overlapping(words, shapes)
        if not inside(words[word], shapes[shape], 0.5)
    ]
    # Lines end under the discs, which are painted over them.
    on_discs = {
        word
        for word, _ in overlapping(words, [corners(box) for box in scene.boxes if box.radius == 6])
    }
    for line in scene.lines:
        crossed = {word for word, _ in overlapping(words, dots_along(line), 0.3)}
        assert not [texts[word].text for word in crossed - on_discs]
