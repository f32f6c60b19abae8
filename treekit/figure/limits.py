"""How much one figure may show. More would take minutes or gigabytes, and nobody could read it."""

from treekit.errors import TreekitError

#: For each kind of output, the most nodes, and what can do more.
_LIMITS = {
    "one figure": (250_000, ""),
    "a paged PDF": (50_000, "Save it as SVG without paginate, or "),
    "matplotlib": (25_000, "Save it as SVG, or "),
    "Graphviz's dot": (10_000, "Leave engine out, or "),
}


class NoRoomError(TreekitError):
    """A figure does not fit its page, however much of it is folded."""


def check_size(nodes: int, output: str = "one figure") -> None:
    """Refuse a figure that has too many nodes for its kind of output."""
    most, instead = _LIMITS[output]
    if nodes > most:
        advice = f"{instead}fold it with page= or max_depth="
        raise TreekitError(
            f"the figure has {nodes:,} nodes, and {output} takes at most {most:,}. "
            f"{advice[0].upper()}{advice[1:]}."
        )
