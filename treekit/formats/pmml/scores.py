"""What each `Node` element predicts, and its counts."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, located
from treekit.formats.pmml.document import attribute, choice, grandchildren, number, spelled
from treekit.formats.pmml.inputs import data_type
from treekit.formats.pmml.outline import Outline
from treekit.model.parts import NONE, Output
from treekit.model.values import as_label

_MOST_SHARES = 10**8
_WHOLE: dict[str, Any] = {
    "round": lambda x: np.floor(x + 0.5),
    "ceiling": np.ceil,
    "floor": np.floor,
}


def read_scores(
    model: Element, target: Element | None, outline: Outline
) -> tuple[Output, dict[str, Any]]:
    """Return the output, and the arrays of a `Tree` with an entry for each element."""
    counts = _numbers(outline.elements, "recordCount", outline.name)
    attribute(model, "functionName")
    if choice(model, "functionName", "classification", "regression") == "regression":
        answers = _finished(model, _numbers(outline.elements, "score", outline.name))
        return Output(), {"answer": answers[:, None], **_sizes(counts)}
    texts = [element.get("score") for element in outline.elements]
    named = [entry.get("value") for entry in outline.entries]
    if None in named:
        attribute(outline.entries[named.index(None)], "value")
    classes, position = _classes(target, [*named, *texts])
    answers = np.fromiter(map(position.__getitem__, texts), np.float64, len(texts))
    columns = {"answer": answers[:, None]}
    if named:
        if len(texts) * len(classes) > _MOST_SHARES:
            raise TreekitError("the model has too many classes for its many nodes. Prune it.")
        places = np.fromiter(map(position.__getitem__, named), np.intp, len(named))
        columns["shares"] = _shares(outline, places, len(classes), answers, counts)[:, None]
    return Output(classes), columns | _sizes(counts)


def _numbers(elements: Sequence[Element], key: str, name: Callable[[int], str]) -> Any:
    """Return the numbers in an attribute of some elements, with NaN where it is absent."""
    texts = [element.get(key, "nan") for element in elements]
    if texts.count("nan") == len(texts):
        return np.full(len(texts), np.nan)
    with suppress(ValueError):
        numbers = np.fromiter(map(float, texts), np.float64, len(texts))
        if not np.count_nonzero(np.isinf(numbers)):
            return numbers
    for at, text in enumerate(texts):
        with located(name(at)):
            if text.lower() != "nan" and math.isinf(number(text)):
                break
    raise TreekitError(f"{name(at)}: its {key} is infinite. Correct it.")


def _classes(
    target: Element | None, texts: list[str | None]
) -> tuple[tuple[Any, ...], dict[str | None, float]]:
    """Return the classes, those of the data dictionary first, and the position of each text."""
    values = [] if target is None else target.findall("Value")
    listed = [part.get("value") for part in values if part.get("property", "valid") == "valid"]
    kind = "string" if target is None else data_type(target)
    classes: dict[Any, int] = {}
    position: dict[str | None, float] = {None: np.nan}
    with located("a class"):
        for text in dict.fromkeys([*listed, *texts]):
            if text is not None:
                label = as_label(spelled(text, kind), "a class")
                position[text] = classes.setdefault(label, len(classes))
    if not classes:
        raise TreekitError("no node has a score. Export the model again.")
    return tuple(classes), position


def _shares(outline: Outline, places: Any, width: int, answers: Any, counts: Any) -> Any:
    """Return each node's class shares. Fill in the answers and counts that follow from them."""
    owners = np.array(outline.owners)
    records, probabilities = (
        _numbers(outline.entries, name, lambda at: outline.name(owners[at]))
        for name in ("recordCount", "probability")
    )
    incomplete = np.bincount(owners, np.isnan(probabilities))
    amounts = np.where(incomplete[owners], records, probabilities)
    if np.count_nonzero(amounts >= 0) < len(amounts):
        faulty = outline.name(owners[np.argmin(amounts >= 0)])
        raise TreekitError(f"{faulty}: a ScoreDistribution needs a recordCount of 0 or more.")
    shares = np.zeros((len(answers), width))
    shares[owners, places] = amounts
    with np.errstate(invalid="ignore", over="ignore"):
        shares /= shares.sum(axis=1, keepdims=True)
    # Without a score, the largest entry wins, and the first of those in the file's order.
    if len(unscored := (np.isnan(answers) > np.isnan(shares[:, 0]))[owners].nonzero()[0]):
        ranked = unscored[np.lexsort((-amounts[unscored], owners[unscored]))]
        nodes, firsts = np.unique(owners[ranked], return_index=True)
        answers[nodes] = places[ranked[firsts]]
    totals = np.bincount(owners, records, len(answers))
    # RapidMiner counts 0 records in every inner node. A total of 1 is one of shares.
    np.copyto(counts, totals, where=~(counts > 0) & (totals > 1.5))
    return shares


def _sizes(counts: NDArray[np.float64]) -> dict[str, Any]:
    known = counts[counts == counts]
    # SkLearn2PMML adds up scikit-learn's class shares, and so counts 1 record in every leaf.
    least, most = known.min(initial=1), known.max(initial=1)
    if 1 - 1e-5 <= least <= most <= 1 + 1e-5:
        return {}
    if least < 0 or most > 2**53 or np.count_nonzero(known % 1):
        return {"weight": counts}
    return {"weight": counts, "rows": np.fmax(counts, NONE).astype(np.int64)}


def _finished(model: Element, scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Apply what `Targets` does to a number that the tree has predicted."""
    precision = model.get("mathContext") or model.get("x-mathContext")
    with np.errstate(over="ignore", invalid="ignore"):
        result: Any = scores.astype(np.float32 if precision == "float" else np.float64)
        for target in grandchildren(model, "Targets", "Target"):
            result = result.clip(
                number(target.get("min", "-inf")), number(target.get("max", "inf"))
            )
            result = result * number(target.get("rescaleFactor", "1"))
            result = result + number(target.get("rescaleConstant", "0"))
            if "castInteger" in target.attrib:
                result = _WHOLE[choice(target, "castInteger", *_WHOLE)](result)
    if np.count_nonzero(np.isnan(result) > np.isnan(scores)):
        raise TreekitError("the Targets give no number. Correct them.")
    return result.astype(np.float64)
