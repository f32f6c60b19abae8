"""LightGBM: live models, and the text that `save_model` writes, which needs no library."""

from collections.abc import Mapping
from typing import Any

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats.boosting import expecting, outputs_for, unknown_objective
from treekit.formats.lightgbm.text import ModelText
from treekit.formats.lightgbm.trees import read_stack
from treekit.formats.options import ReadOptions
from treekit.formats.registry import check_answers_by_trees
from treekit.model.forest import Forest, Link

_BY_LINK: dict[Link, str] = {
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg custom",
    "logistic": "binary multiclassova cross_entropy xentropy",
    "softmax": "multiclass",
    "exp": "poisson gamma tweedie",
    "softplus": "cross_entropy_lambda xentlambda",
}
_LINKS = {name: link for link, names in _BY_LINK.items() for name in names.split()}
_NO_DUMP = (
    "LightGBM's dump_model is not supported, as it changes infinite thresholds. Give the model "
    "itself, or the file that save_model writes."
)


def read(text: str, options: ReadOptions, classes: Any = None) -> Forest:
    """Return the forest in a model's text. For `classes`, see `outputs_for`."""
    if text.lstrip().startswith("{"):
        raise TreekitError(_NO_DUMP)
    return read_bytes(text.encode(errors="replace"), options._replace(encoding="utf-8"), classes)


@collection_paused()
def read_bytes(data: bytes, options: ReadOptions, classes: Any = None) -> Forest:
    """The same for a file as LightGBM wrote it, most of which is digits that need no decoding."""
    with expecting("LightGBM model"):
        model = ModelText(data, options.encoding)
        stack = read_stack(model, options)
        scores = int(model.header.get("num_tree_per_iteration") or model.header["num_class"])
        combining = _combining(model, options, scores, classes)
        if len(stack) % scores:
            raise ValueError(f"it has {len(stack)} trees for {scores} classes")
        return Forest(
            features=stack.header.features,
            order="complete",
            trees=stack,
            combine="sum",
            base=(0.0,) * scores,
            groups=tuple(range(scores)) * (len(stack) // scores),
            ties="rounded",
            **combining,
        )


def _combining(model: ModelText, options: ReadOptions, scores: int, classes: Any) -> dict[str, Any]:
    objective, *words = (options.objective or model.header.get("objective") or "custom").split()
    if objective not in _LINKS:
        raise unknown_objective(objective, _LINKS)
    link = "signed_square" if "sqrt" in words else _LINKS[objective]
    if classes is None:
        classes = objective in ("binary", "multiclass", "multiclassova")
    outputs = outputs_for(objective, link, scores, classes)
    scale = float(dict(word.split(":") for word in words if ":" in word).get("sigmoid", 1))
    if "average_output" in model.header:
        scale /= model.tree_count / scores
    return {"outputs": outputs, "link": link, "scale": scale}


def from_object(source: Any, options: ReadOptions) -> Forest:
    """Return the forest in a booster or an estimator, up to its best iteration."""
    if isinstance(source, Mapping):
        raise TreekitError(_NO_DUMP)
    if type(source).__name__ == "CVBooster":
        raise TreekitError("a CVBooster holds several models. Give one of its boosters.")
    check_answers_by_trees(source, options)
    if hasattr(source, "model_to_string") and hasattr(source, "num_trees"):
        return read(source.model_to_string(), options)
    if not hasattr(source, "__sklearn_is_fitted__"):
        raise TreekitError(
            f"a {type(source).__name__} is no model. Give a Booster or an estimator."
        )
    if not source.__sklearn_is_fitted__():
        raise TreekitError(
            f"this {type(source).__name__} is not fitted. Call its fit method first."
        )
    if source.get_params().get("pred_early_stop"):
        raise TreekitError(
            "with pred_early_stop, the model leaves out some trees for some rows. Set it to False."
        )
    return read(source.booster_.model_to_string(), options, getattr(source, "classes_", False))
