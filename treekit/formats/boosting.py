"""What the readers of XGBoost and LightGBM share: numbers, categories, outputs and gaps."""

import struct
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, listing, show
from treekit.formats.options import ReadOptions
from treekit.model.checks import MAX_FEATURES
from treekit.model.forest import Link
from treekit.model.header import Header
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import Branch, Integers, Kind, Output, Split
from treekit.model.values import Label, as_label
from treekit.tables.names import NameFinder

#: For some features: the categories, in the order of their codes.
Labels = dict[int, tuple[Label, ...]]
#: The most scores that a model may have for each row.
MAX_SCORES = 100_000


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Turn the error that a damaged file causes into a refusal."""
    try:
        with np.errstate(invalid="ignore"):  # A NaN is refused where the trees are checked.
            yield
    except TreekitError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"it lacks {error}" if type(error) is KeyError else str(error)
        raise TreekitError(f"this is not a whole {what} ({cause:.200}). Save it again.") from error


def joined(lists: Iterable[Any], kind: str) -> NDArray[Any]:
    """Return lists as one array, of a type that `struct` names. It takes nothing but numbers."""
    try:
        data = bytearray().join([struct.Struct(f"{len(each)}{kind}").pack(*each) for each in lists])
    except struct.error as error:
        raise ValueError(f"a list has an entry that is not a number of its kind: {error}") from None
    return np.frombuffer(data, kind)


def feature_names(names: Sequence[Any], count: int) -> Sequence[str | None]:
    """Return a name for each feature, or None for each if there are no names."""
    if not 0 <= count <= MAX_FEATURES or len(names) not in (0, count):
        raise ValueError(f"it has {len(names)} names for {count} features")
    return [str(as_label(name, "a feature's name")) for name in names] or [None] * count


def as_labels(categories: Iterable[Any]) -> tuple[Label, ...]:
    """Return a feature's categories."""
    labels = tuple(as_label(category, "a category") for category in categories)
    if len(set(labels)) < len(labels):
        raise TreekitError(f"a category is twice among {listing(labels)}. List each once.")
    return labels


def given_labels(options: ReadOptions, names: Sequence[str | None]) -> Labels:
    """Return the categories that the user gave, by the features' positions."""
    given = options.categories
    if given is None:
        return {}
    if not isinstance(given, Mapping) or any(
        isinstance(each, str | set | frozenset) or not isinstance(each, Iterable)
        for each in given.values()
    ):
        raise TreekitError(f"categories is {show(given)}. Map each feature to a list, in order.")
    known = [f"x{at}" if name is None else name for at, name in enumerate(names)]
    finder, labels = NameFinder(known, list(map(str, given))), {}
    for key, categories in given.items():
        at = key if type(key) is int and 0 <= key < len(known) else finder.find(str(key))
        if at is None:
            raise TreekitError(
                f"categories has {show(key)}, which is no feature. Choose from {listing(known)}."
            )
        labels[at] = as_labels(categories)
    return labels


def code_split(feature: int, codes: Iterable[int], *, go_left: bool, missing_left: bool) -> Split:
    """Return the split that sends some codes one way, and all other numbers the other."""
    listed = tuple(codes)
    branches = [
        Branch(
            categories=listed * (left == go_left),
            missing=left == missing_left,
            other=left != go_left,
        )
        for left in (True, False)
    ]
    return Split(Kind.CATEGORICAL, feature, branches)


def label_split(
    feature: int, labels: Sequence[Any], left: Collection[int], *, missing_left: bool, lenient: bool
) -> Split:
    """Return the split that sends the labels of some codes left.

    If it is `lenient`, an unknown category goes the way of missing values.
    """
    branches = [
        Branch(
            categories=tuple(
                label for code, label in enumerate(labels) if (code in left) == is_left
            ),
            missing=is_left == missing_left,
            other=lenient and is_left == missing_left,
        )
        for is_left in (True, False)
    ]
    return Split(Kind.CATEGORICAL, feature, branches)


def check_codes(header: Header, labels: Labels, features: Any, highest: Any) -> None:
    """Refuse a list of categories that is too short for the highest code of some split."""
    counts = np.full(len(header.features) + 1, np.inf)
    counts[list(labels)] = list(map(len, labels.values()))
    if (beyond := highest >= counts.take(features, mode="clip")).any():
        feature = features[beyond.argmax()]
        raise TreekitError(
            f"{show(header.feature_names[feature])} has {counts[feature]:.0f} categories, but the "
            f"model uses the code {highest[features == feature].max():.0f}. Give all of its "
            "categories, in the order of their codes."
        )


def with_missing(split: Split, numbers: Interval) -> Split:
    """Return a numeric split in which some numbers go the way of missing values."""
    missing, own = split.missing_route(), split.stretches()
    edges = sorted({BOTTOM, *numbers, *(cut for cut, _ in own)})
    painted = [
        (
            high,
            missing
            if numbers.lower <= low < numbers.upper
            else next(at for cut, at in own if low < cut),
        )
        for low, high in pairwise(edges)
    ]
    cuts: dict[int | None, list[Cut]] = {at: [] for at in range(len(split.branches))}
    for (high, at), (_, following) in pairwise([*painted, (TOP, -1)]):
        cuts[at] += [high] * (at != following)
    branches = [
        Branch(own[-1] if own else None, missing=at == missing, also=tuple(own[:-1]))
        for at, own in cuts.items()
    ]
    return split._replace(branches=branches)


def are_rounded(cuts: Any, kind: Integers) -> NDArray[np.bool_]:
    """Tell which cuts lie among the integers that a type of floats does not all hold."""
    sizes = abs(cuts)
    return (sizes >= 2.0 ** (np.finfo(kind).nmant + 1)) & (sizes <= 2.0**64)


def with_integers(header: Header, feature: Any, threshold: Any, kind: Integers) -> Header:
    """Mark the features that have such a threshold, for a source which rounds integers so."""
    if not (large := set(feature[are_rounded(threshold, kind)].tolist())):
        return header
    each = enumerate(header.features)
    marked = tuple(replace(own, integers=kind) if at in large else own for at, own in each)
    return replace(header, features=marked)


def outputs_for(objective: str, link: Link, scores: int, classes: Any) -> tuple[Output, ...]:
    """Return a booster's outputs.

    `classes` has a classifier's labels; True stands for their codes, and False for numbers.
    """
    if not 0 < scores <= MAX_SCORES:
        raise ValueError(f"it has {scores} scores")
    fits = (
        link in ("logistic", "step", "softmax")
        if classes is not False
        else link not in ("step", "softmax")
    )
    if not fits:
        kind = "regressor" if classes is False else "classifier"
        raise TreekitError(
            f"a {kind} with the objective {show(objective)} is not supported. Load its booster."
        )
    if classes is False:
        return (Output(),) * scores
    labels = range(max(scores, 2)) if classes is True else classes
    check_classes(labels)
    return (Output(tuple(as_label(label, "a class") for label in labels)),)


def check_classes(labels: Sized) -> None:
    """Refuse a boosted classifier that has nothing to choose from."""
    if len(labels) < 2:
        raise TreekitError("the model met only one class. Train it on rows of two or more.")


def unknown_objective(objective: object, known: Iterable[str]) -> TreekitError:
    """Return the refusal of an objective."""
    return TreekitError(
        f"the objective {show(objective)} is not supported. Pass as objective one that turns "
        f"scores into answers in the same way: {listing(known, 30)}."
    )


def bytes_at(data: bytes, places: NDArray[np.intp], dtype: Any) -> NDArray[Any]:
    """Return the value of a type that starts at each of some places, aligned or not."""
    size = np.dtype(dtype).itemsize
    return np.ndarray(len(data) - size + 1, dtype, data, strides=(1,))[places]


def pieces(data: bytes, starts: NDArray[np.intp], stops: NDArray[np.intp]) -> list[bytes]:
    """Return many slices."""
    return [data[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]
