"""Write the parts of a PMML document that declare a tree's fields."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from treekit.errors import TreekitError, listing, show
from treekit.formats.pmml.conditions import quoted, written_questions
from treekit.model.parts import Kind
from treekit.model.surrogates import Surrogate
from treekit.model.tree import Tree
from treekit.model.values import typed
from treekit.walk.router import Router

_MOST_INTEGER = 2**31 - 1
_GAPS = {
    "string": '<Value value="" property="missing"/>',
    "double": '<Value value="NaN" property="missing"/>',
}


class Dictionary:
    """The fields of one tree, each with the one type that PMML allows it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        #: Each feature's name, quoted.
        self.fields = [quoted(name) for name in tree.feature_names]
        target = "prediction"
        while target in tree.feature_names:
            target += "_"
        self._target = quoted(target)
        self._numeric = set(tree.feature[tree.kind == Kind.NUMERIC].tolist())
        self._categories: dict[int, dict[Any, Any]] = defaultdict(dict)
        special = (tree.kind == Kind.CATEGORICAL) | tree.has("surrogates")
        if filled := [at for at, own in enumerate(tree.features) if own.default is not None]:
            special |= np.isin(tree.feature, filled)
        for node in special.nonzero()[0].tolist():
            for question in written_questions(tree, node):
                self._collect(question)

    def _collect(self, question: Surrogate) -> None:
        feature, name = question.feature, show(self._tree.feature_names[question.feature])
        if question.kind == Kind.NUMERIC:
            self._numeric.add(feature)
        else:
            known = self._categories[feature]
            known |= {typed(v): v for b in question.branches for v in b.categories if v is not None}
        routed = question.split.missing_route()
        if routed is None and not any(None in branch.categories for branch in question.branches):
            return
        if any(None in b.categories and not b.missing for b in question.branches):
            raise TreekitError(
                f"the tree tells None from NaN in {name}, which PMML cannot. Use JSON."
            )
        default = self._tree.features[feature].default
        if default is not None and (
            Router(question.split, float32=self._tree.float32).route(default) != routed
        ):
            raise TreekitError(
                f"the tree tells an absent {name} from a missing one, which PMML cannot. Use JSON, "
                "or load the Pipeline with fold=False."
            )

    def data(self) -> str:
        """Return the `DataDictionary`."""
        tree = self._tree
        lines = [f'<DataDictionary numberOfFields="{len(self.fields) + 1}">']
        if tree.order != "unknown":
            lines.append(f' <Extension extender="treekit" name="order" value="{tree.order}"/>')
        lines += map(self._input, range(len(self.fields)))
        classes = tree.outputs[0].classes
        if classes is None:
            lines.append(_field(self._target, "continuous", "double"))
        else:
            kind = _data_type(classes, "the classes")
            lines.append(_field(self._target, "categorical", kind, _values(classes)))
        return "\n".join([*lines, "</DataDictionary>"])

    def _input(self, feature: int) -> str:
        if feature in self._categories:
            values = self._categories[feature].values()
            name = f"the values of {show(self._tree.feature_names[feature])}"
            kind = _data_type([0.0, *values] if feature in self._numeric else values, name)
            if feature not in self._numeric:
                gap = "" if "" in values else _GAPS.get(kind, "")
                return _field(self.fields[feature], "categorical", kind, _values(values) + gap)
        return _field(self.fields[feature], "continuous", "double", _GAPS["double"])

    def schema(self) -> str:
        """Return the `MiningSchema`. A feature that no split asks about need not be given."""
        lines = ["<MiningSchema>", f' <MiningField name={self._target} usageType="target"/>']
        for at in sorted({*self._numeric, *self._categories}):
            unlisted = ' invalidValueTreatment="asIs"' * (at not in self._numeric)
            lines.append(f" <MiningField name={self.fields[at]}{unlisted}/>")
        return "\n".join([*lines, "</MiningSchema>"])

    def probabilities(self) -> str:
        """Return the `Output` with each class's probability."""
        lines, taken = ["<Output>"], set(self.fields)
        for label in self._tree.outputs[0].classes or ():
            name = f'"probability({quoted(label)[1:-1]})"'
            while name in taken:
                name = f'{name[:-1]}_"'
            lines.append(
                f' <OutputField name={name} optype="continuous" dataType="double" '
                f'feature="probability" value={quoted(label)}/>'
            )
        return "\n".join([*lines, "</Output>"])


def _field(name: str, optype: str, kind: str, content: str = "") -> str:
    return f' <DataField name={name} optype="{optype}" dataType="{kind}">{content}</DataField>'


def _values(listed: Collection[Any]) -> str:
    return "".join([f"<Value value={quoted(value)}/>" for value in listed])


def _data_type(values: Collection[Any], what: str) -> str:
    types = set(map(type, values))
    if types <= {str} or types == {bool}:
        return "boolean" if bool in types else "string"
    if types == {int} and max(map(abs, values)) <= _MOST_INTEGER:
        return "integer"
    if types <= {int, float} and all(abs(v) < 2**53 for v in values if type(v) is int):
        return "double"
    raise TreekitError(
        f"{what} ({listing(values)}) fit no one type, which a PMML field needs. Make them all "
        "text, all numbers below 2**53 or all True and False, or use JSON."
    )
