"""Read a PMML `TreeModel`."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.collector import collection_paused
from treekit.formats.options import ReadOptions
from treekit.formats.pmml.document import parse
from treekit.formats.pmml.expressions import Fields
from treekit.formats.pmml.outline import Outline
from treekit.formats.pmml.predicates import Predicates
from treekit.formats.pmml.schema import Schema
from treekit.formats.pmml.scores import read_scores
from treekit.formats.pmml.unfolding import ALL, ANSWER, Unfolding
from treekit.model.builder import branch_columns
from treekit.model.checks import check_node_marks
from treekit.model.columns import COLUMNS, packed
from treekit.model.parts import NONE
from treekit.model.tree import Tree

_NUMBERS = re.compile(r"(?:(?:0|[1-9][0-9]{0,16}),)++")


@collection_paused()
def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in a PMML text."""
    check_node_marks(text, "<Node")
    root, model = parse(text)
    schema, outline = Schema(root, model), Outline(model)
    output, facts = read_scores(model, schema.target, outline)
    predicates = Predicates(Fields(root, model, schema), outline.predicates)
    scored = (~np.isnan(facts["answer"][:, 0])).tolist()
    unfolding = Unfolding(model, outline, predicates, scored)
    branches, surrogates, *numbers = zip(*unfolding.nodes(), strict=True)
    parent, kind, feature, origin, keeps = (packed(column, "q") for column in numbers)
    origin = np.maximum(origin, 0)
    # An element's counts are of all its copies together.
    is_whole = (keeps == ALL) & (np.bincount(origin, keeps == ALL)[origin] == 1)
    for name, column in facts.items():
        facts[name] = column = column[origin]
        column[keeps < ANSWER if name in ("answer", "shares") else ~is_whole] = COLUMNS[name].blank
    # Where one element became several nodes, its id goes to one that gives its answer.
    claims = (keeps >= ANSWER) * 2 + (feature < 0)
    return Tree(
        features=schema.features(),
        order=schema.order,
        outputs=(output,),
        float32=predicates.float32,
        parent=parent,
        kind=kind,
        feature=feature,
        surrogates=list(surrogates) if any(surrogates) else None,  # type: ignore[arg-type]
        ids=_ids([element.get("id") for element in outline.elements], origin, claims),
        sound_splits=unfolding.is_plain,
        **branch_columns(branches),
        **facts,
    )


def _ids(texts: Sequence[str | None], origin: NDArray[np.intp], claims: NDArray[Any]) -> Any:
    """Return the file's ids, and further ones for nodes that have none of their own."""
    given = [text for text in texts if text is not None]
    if not given or len(set(given)) < len(given):
        return None
    are_numbers = "".join(given).isdecimal() and _NUMBERS.fullmatch(",".join(given) + ",")
    own: Any = np.fromiter(map(int, given), np.int64) if are_numbers else np.array(given, object)
    # A number differs from every id that is text.
    ids = (np.arange(len(origin)) + (own.max() + 1 if are_numbers else 0)).astype(own.dtype)
    # Of an element's nodes, the first with the highest claim is assigned last, and so stays.
    ranked, heirs = (-claims).argsort(kind="stable")[::-1], np.full(len(texts), NONE)
    heirs[origin[ranked]] = ranked
    if len(given) < len(texts):
        heirs = heirs[[text is not None for text in texts]]
    ids[heirs[heirs != NONE]] = own[heirs != NONE]
    return ids
