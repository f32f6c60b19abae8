"""Convert, measure, classify with and draw decision trees, from any representation.

>>> import treekit as tk
>>> fish = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
>>> tk.depth(fish), tk.leaf_count(fish), tk.classify(fish, {"no surfacing": 1, "flippers": 1})
(2, 3, 'yes')
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` for this would delay the command's handling of Ctrl-C.
if TYPE_CHECKING:
    from treekit.api.answers import apply, classify, depth, leaf_count, predict, predict_proba
    from treekit.api.converting import dumps, save, to_dict, to_networkx, to_sklearn
    from treekit.api.deciding import rollback
    from treekit.api.drawing import draw
    from treekit.api.editing import prune, round_thresholds, simplify
    from treekit.api.explaining import evaluate, explain, importances, report, rules
    from treekit.api.learning import gains, grow
    from treekit.api.loading import load, loads
    from treekit.errors import TreekitError
    from treekit.model.forest import Forest
    from treekit.model.tree import Tree

__version__ = "0.1.0"
#: The public names, by the module that is imported when one of them is first used.
_HOMES = {
    "api.answers": "apply classify depth leaf_count predict predict_proba",
    "api.converting": "dumps save to_dict to_networkx to_sklearn",
    "api.deciding": "rollback",
    "api.drawing": "draw",
    "api.editing": "prune round_thresholds simplify",
    "api.explaining": "evaluate explain importances report rules",
    "api.learning": "gains grow",
    "api.loading": "load loads",
    "errors": "TreekitError",
    "model.forest": "Forest",
    "model.tree": "Tree",
}
__all__ = [
    "Forest",
    "Tree",
    "TreekitError",
    "apply",
    "classify",
    "depth",
    "draw",
    "dumps",
    "evaluate",
    "explain",
    "gains",
    "grow",
    "importances",
    "leaf_count",
    "load",
    "loads",
    "predict",
    "predict_proba",
    "prune",
    "report",
    "rollback",
    "round_thresholds",
    "rules",
    "save",
    "simplify",
    "to_dict",
    "to_networkx",
    "to_sklearn",
]


def _public(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"treekit.{module}"), name))
    raise AttributeError(f"module 'treekit' has no attribute {name!r}")


if not TYPE_CHECKING:  # A type checker would take it to mean that any name exists.
    __getattr__ = _public


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
