"""Which fields of a document are the model's inputs, and which is its target."""

from xml.etree.ElementTree import Element

from treekit.errors import TreekitError, listing, show
from treekit.formats.pmml.document import attribute, grandchildren, unsupported
from treekit.formats.pmml.inputs import Input
from treekit.model.parts import ColumnOrder, Feature
from treekit.model.values import as_label


class Schema:
    """A model's fields, in the order of the data dictionary."""

    def __init__(self, root: Element, model: Element) -> None:
        declared = _by_name(grandchildren(root, "DataDictionary", "DataField"))
        used = _by_name(grandchildren(model, "MiningSchema", "MiningField"))
        if unknown := [name for name in used if name not in declared]:
            raise TreekitError(f"the DataDictionary lacks {show(unknown[0])}. Add that field.")
        roles = {name: part.get("usageType", "active") for name, part in used.items()}
        targets = [name for name, role in roles.items() if role in ("target", "predicted")]
        if len(targets) > 1:
            raise unsupported(f"a model with several targets ({listing(targets)})")
        self.target = declared[targets[0]] if targets else None
        # Producers drop and reorder columns, so only a file that says so gives their order.
        notes = grandchildren(root, "DataDictionary", "Extension")
        values = {(note.get("extender"), note.get("name")): note.get("value") for note in notes}
        stated = values.get(("treekit", "order"))
        self.order: ColumnOrder = stated if stated in ("partial", "complete") else "unknown"  # type: ignore[assignment]
        self._names = [
            name
            for name in declared
            if roles.get(name) == "active" or (stated and name not in targets)
        ]
        self._read: dict[str, Input] = {}
        #: Each input's position, and its elements in the dictionary and the mining schema.
        self.active = {
            name: (at, declared[name], used[name])
            for at, name in enumerate(self._names)
            if roles.get(name) == "active"
        }

    def input(self, name: str) -> Input:
        """Read an active field. That is done once, and only if the tree asks about it."""
        if name not in self._read:
            self._read[name] = Input(*self.active[name])
        return self._read[name]

    def features(self) -> tuple[Feature, ...]:
        """Return the tree's features, once its predicates have been read."""
        fills = {
            name: as_label(source.fill, "a replacement")
            for name, source in self._read.items()
            if source.fill is not None
        }
        return tuple(Feature(name, imputed=fills.get(name)) for name in self._names)


def _by_name(fields: list[Element]) -> dict[str, Element]:
    return {field.get("name") or attribute(field, "name"): field for field in fields}
