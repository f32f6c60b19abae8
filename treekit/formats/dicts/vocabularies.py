"""The words that authors use for the parts of a split. Keys match in any letter case."""

from typing import NamedTuple


def plain_key(key: object) -> object:
    """Reduce a key to its letters, so that feat_idx and featIdx are one word."""
    return key.lower().replace("_", "").replace(" ", "") if isinstance(key, str) else key


#: For each role, the keys that play it. Where a node has several, the first here counts.
ROLES = {
    "feature": (
        "idx spind index featidx featureidx featureindex featurei featureid "
        "splitfeature splitindex "
        "splitvar splitvariable bestfeature feature feat featurename attribute attr column col"
    ),
    "threshold": (
        "spval featval threshold thresh splitvalue splitval splitpoint splitthreshold featurevalue "
        "cutoff cut value val"
    ),
    "left": "left leftchild lefttree leftbranch leftnode leftsubtree",
    "right": "right rightchild righttree rightbranch rightnode rightsubtree",
    "branches": "children branches",
    "answer": (
        "prediction predict predictedclass leafvalue label class classlabel result output "
        "leaf value val"
    ),
    "missing": "missing",
}
KEYS = {role: tuple(words.split()) for role, words in ROLES.items()}

#: Keys known to change no answer.
_NOTES = (
    "id nodeid name depth level gini entropy impurity gain infogain score mse error cost samples "
    "nsamples numsamples size count counts n groups isleaf terminal"
)
METADATA = frozenset(_NOTES.split())


class Pair(NamedTuple):
    """A vocabulary, known by its keys for the feature and the threshold."""

    feature: object
    threshold: object


#: The comparison that goes left, in the vocabularies whose authors all agree on it.
AGREED_LEFT = {Pair("idx", "value"): "<=", Pair("spind", "spval"): ">"}

#: How the two outcomes of a question are written.
YES = frozenset({1, "1", "true", "t", "yes", "y", "是"})
NO = frozenset({0, "0", "false", "f", "no", "n", "否"})
