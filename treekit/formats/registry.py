"""Which formats there are, and how each is recognised. A format's module loads on first use.

A module has those of these verbs that its format allows:

- `read(text, options)` and `write(model)`, for text, or `read_bytes(data, options)`;
- `from_object(source, options)`, for a Python object;
- `cursor(source, options)`, to classify with an object without loading all of it;
- `size(source)` and `importances(source)`, which give None unless they can do so at a glance;
- `recall(source, options)`, which is `from_object` kept until the object changes;
- `bind(source, rows, options)`, for an object that may have to see the rows itself first.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.files import FilePath
from treekit.formats.options import ReadOptions


class Format(NamedTuple):
    """One row of the registry."""

    name: str
    module: str
    suffixes: tuple[str, ...] = ()
    #: A pattern found in this format's text or bytes. Without one, it cannot be read.
    mark: str | bytes | None = None

    def load(self) -> ModuleType:
        """Import the format's module."""
        return _module(self.module)


#: A file goes to the first row whose mark it has.
FORMATS = (
    Format(
        "pickle",
        "pickles",
        mark=rb"\A(\x80[\x02-\x05]|\(dp?\d*\r?\n|\}q|c[\w.]+\r?\n\w+\r?\n[pq(]|\x78[\x01\x5e\x9c\xda][\x00-\xff]{0,20}[\x00-\x08\x80-\xff]|\x1f\x8b)",
    ),
    Format("skops", "skops", mark=rb"\APK\x03\x04"),
    Format("xgboost-ubjson", "xgboost", mark=rb"\A(binf|\{(L\0{7}|[iU])\x07learner)"),
    Format(
        "xgboost",
        "xgboost",
        mark=r'\A\s*+\{\s*+("version"[^\]]*+\]\s*+,\s*+)?"learner"\s*+:\s*+\{\s*+"[a-z_]++"\s*+:\s*+[\[{]',
    ),
    Format(
        "xgboost-dump",
        "xgboost.dumps",
        mark=r'\A\s*+(booster\[\d+\]|(\[\s*+")?0:(leaf=|\[)|[\["\s]*+\{\s*+\\?"nodeid\\?"\s*+:)',
    ),
    Format(
        "lightgbm",
        "lightgbm",
        mark=r'\A\s*+(tree\s++(version|num_class)=|\{\s*+"name"\s*+:\s*+"tree"\s*+,\s*+"version")',
    ),
    Format("lightgbm", "lightgbm", mark=rb"\Atree\nversion="),
    Format("graphml", "graph.graphml", (".graphml",), r"\A\s*+<(?s:.{0,2000}?)graphml\b"),
    Format("pmml", "pmml", (".pmml",), r"\A\s*+<(?s:.*?)PMML\b"),
    Format("json", "json", (".json",), r'\A\s*+\{(?s:.*?)"format"\s*+:\s*+"treekit"'),
    Format(
        "node-link", "graph.node_link", (), r'\A\s*+\{(?s:.*?)"multigraph"\s*+:\s*+(true|false)'
    ),
    Format("silverdecisions", "silverdecisions", (), r'\A\s*+\{(?s:.*?)"SilverDecisions"\s*+:'),
    Format("dict", "dicts", (".txt", ".dict"), r"\A(\s|#.*+)*+(>>> )?(\w++\s*+=\s*+)?\{"),
    Format("sklearn-dot", "printed.sklearn_dot", mark=r"(?m)^[ \t]*+digraph\b"),
    Format("sklearn-text", "printed.sklearn_text", mark=r"(?m)^[ \t]*+\|-++ "),
    Format("rpart", "printed.rpart", mark=r"(?m)^[#> \t]*+1\) root "),
    Format("spark", "printed.spark", mark=r"(?m)^[ \t]*+(If \(|Predict: )"),
    Format(
        "weka",
        "printed.weka",
        mark=r"(?m)J48 (un)?pruned tree|^(REPTree|RandomTree|Id3) *$"
        r"|: [^:\n]{1,200} \([\d.]++(/[\d.]++)?\)\s*?$",
    ),
    Format("text", "text"),
    Format("sql", "code.sql", (".sql",)),
    Format("python", "code.python", (".py",)),
    Format("javascript", "code.javascript", (".js", ".mjs")),
)
WRITTEN = (
    "json",
    "dict",
    "graphml",
    "node-link",
    "text",
    "pmml",
    "sql",
    "python",
    "javascript",
)
#: A dict without any of these is a nested one.
_TELLING_KEYS = frozenset(
    {"format", "learner", "tree_info", "nodeid", "SilverDecisions", "directed"}
)
#: The module for the objects of each package.
_PACKAGES = {
    "sklearn": "sklearn",
    "networkx": "graph",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
}
_ANSWERING = ("predict", "predict_proba", "decision_function")
_KNOWN = frozenset({*_PACKAGES, "imblearn", "treekit"})


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"treekit.formats.{name}")


def for_content(content: str | bytes, name: str | None = None) -> ModuleType | None:
    """Return the module that reads a text, or that reads bytes which are not text."""
    readable = [row for row in FORMATS if row.mark is not None]
    if name is not None:
        check_choice("format", name, dict.fromkeys(row.name for row in readable))
    for row in readable if name is None else (row for row in readable if row.name == name):
        mark: Any = row.mark
        if isinstance(mark, str) == isinstance(content, str) and (name or re.search(mark, content)):
            return row.load()
    # What is left may be a lone leaf; if not, the dict parser can say where it goes wrong.
    return _module("dicts") if isinstance(content, str) else None


def for_object(source: Any, options: ReadOptions) -> ModuleType:
    """Return the module that reads a Python object."""
    if options.keys is not None or (
        type(source) is dict and source.keys().isdisjoint(_TELLING_KEYS)
    ):
        return _module("dicts")
    if module := for_package(source):
        return module
    if isinstance(source, Mapping):
        if isinstance(source.get("tree_info"), list) and "max_feature_idx" in source:
            return _module("lightgbm")
        if isinstance(source.get("format"), str) and source["format"] == "treekit":
            return _module("json")
        if isinstance(learner := source.get("learner"), Mapping) and "gradient_booster" in learner:
            return _module("xgboost")
        if type(source.get("nodeid")) is int:
            return _module("xgboost.dumps")
        if isinstance(source.get("SilverDecisions"), str):
            return _module("silverdecisions")
        is_graph = isinstance(source.get("directed"), bool) and "nodes" in source
        return _module("graph.node_link" if is_graph else "dicts")
    if isinstance(source, int | float | np.number | np.bool_):
        return _module("dicts")
    if type(source) is list and source and _is_dumped_tree(source[0]):
        return _module("xgboost.dumps")
    raise TreekitError(
        f"{show(source)} is not a tree. Give a nested dict, a fitted scikit-learn, XGBoost or "
        "LightGBM model, a networkx graph, a Tree or a file's path; for node objects, name their "
        "parts in keys."
    )


def for_package(source: Any) -> ModuleType | None:
    """Return the module that reads the objects of another library, if this is one."""
    kind: Any = type(source)
    return _for_type(kind)


@lru_cache(64)
def _for_type(own: type) -> ModuleType | None:
    for kind in () if issubclass(own, Mapping) else own.__mro__:
        if (package := kind.__module__.partition(".")[0]) in _PACKAGES:
            return _module(_PACKAGES[package])
    return None


@lru_cache(64)
def own_method(kind: Any, names: tuple[str, ...] = _ANSWERING) -> str | None:
    """Name a method by which a subclass of a library's model or step may answer unlike it."""
    for name in names:
        owners = [base.__module__.partition(".")[0] for base in kind.__mro__ if name in vars(base)]
        if not set(owners).isdisjoint(_KNOWN) and owners[0] not in _KNOWN:
            return name
    return None


def check_answers_by_trees(model: Any, options: ReadOptions) -> None:
    """Refuse a model whose answers may not be those of its trees."""
    kind: Any = type(model)
    if (method := own_method(kind)) and not options.measuring:
        raise TreekitError(
            f"{kind.__name__} has its own {method}, so its trees may answer differently. To read "
            "just those, give a copy whose __class__ you have set to the library's own."
        )


def _is_dumped_tree(entry: Any) -> bool:
    if isinstance(entry, str):
        return entry.lstrip().startswith(("0:", '{ "nodeid"'))
    return isinstance(entry, Mapping) and "nodeid" in entry


def name_for_path(path: FilePath, others: Mapping[str, str]) -> str:
    """Return the format that a file's suffix stands for, among these and the `others`."""
    names = {suffix: row.name for row in FORMATS for suffix in row.suffixes}
    names |= others
    suffix = Path(path).suffix.lower()
    if suffix not in names:
        raise TreekitError(f"{path}: the suffix names no format. Use one of {listing(names, 30)}.")
    return names[suffix]
