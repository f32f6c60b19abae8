"""The categories of one feature, and what written code must know to match values to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from treekit.model.parts import Branch, Feature, Kind
from treekit.model.tree import Tree
from treekit.model.values import Category, is_missing, spelled_number
from treekit.walk.router import Router


class Vocabulary:
    """Lets code turn a value into a token once, and then only compare tokens.

    A value is its own token, with two exceptions. Missing values share one, unless they are in
    `blanks`. Text that spells one of `numbers`, and is not in `spellings`, has that number's
    stand-in.
    """

    def __init__(self, values: Iterable[Category]) -> None:
        listed = dict.fromkeys(values)
        #: Categories that would otherwise be missing values: None, and text that is all spaces.
        self.blanks = [value for value in listed if is_missing(value)]
        #: Some category is how SQL prints a float that is not finite.
        self.names_floats = not {"nan", "-nan", "NaN", "Infinity", "-Infinity"}.isdisjoint(listed)
        #: The listed texts that spell each number.
        self.spellings: dict[float, list[str]] = defaultdict(list)
        for value in listed:
            if isinstance(value, str) and (number := spelled_number(value)) is not None:
                self.spellings[number].append(value)
        #: Each listed number's stand-in: itself, unless some split may tell it from a spelling.
        self.numbers: dict[float, Category] = {}
        for value in listed:
            if isinstance(value, int | float):
                self.numbers[value] = value
                if texts := self.spellings.get(value):
                    self.numbers[value] = max(texts, key=len) + " "

    def spelled_numbers(self) -> list[str]:
        """Return the listed texts that must not be taken for the listed number that they spell."""
        return [text for number in self.numbers for text in self.spellings.get(number, ())]

    def told_apart(self, router: Router) -> tuple[list[Category], set[Category]]:
        """Return the tokens that may not be "any other" to a split, and the aliases among them."""
        listed = dict.fromkeys(_values(router.split.branches))
        if None not in self.blanks:
            listed.pop(None, None)
        tokens = listed | dict.fromkeys(self.blanks)
        aliases: set[Category] = set()
        for value in listed:
            if isinstance(value, int | float) and value in self.spellings:
                tokens |= dict.fromkeys([*self.spellings[value], self.numbers[value]])
            elif isinstance(value, str) and (number := spelled_number(value)) is not None:
                tokens.setdefault(number)
                aliases.add(number)
        return list(tokens), aliases - listed.keys()


def _values(branches: Iterable[Branch]) -> Iterable[Category]:
    for branch in branches:
        yield from branch.categories
        if branch.label:  # A branch also takes the source's own words for it.
            yield branch.label


def _knows_none(feature: Feature, branches: Iterable[Branch]) -> bool:
    """Tell whether a split shows that None is a category, and not just new to an encoder."""
    passed_imputer = feature.gaps and feature.imputed is not None  # It fills NaN alone.
    is_listed = any(None in branch.categories and not branch.other for branch in branches)
    return is_listed or passed_imputer or not feature.exhaustive


def vocabularies(trees: Sequence[Tree], *, has_null: bool) -> dict[int, Vocabulary]:
    """Return the vocabulary of each feature that a split or a surrogate takes as categories.

    A Pipeline that was fitted with NaN takes None for a new category. A language that `has_null`
    holds that NaN as null, which must therefore stay a missing value.
    """
    values: dict[int, list[Category]] = defaultdict(list)
    with_none: set[int] = set()
    for tree in trees:
        for node in (tree.kind == Kind.CATEGORICAL).nonzero()[0].tolist():
            at, branches = tree.feature.item(node), tree.split(node).branches
            values[at] += _values(branches)
            if not has_null or _knows_none(tree.features[at], branches):
                with_none.add(at)
        for surrogates in tree.surrogates[tree.has("surrogates")]:
            for feature, kind, branches, _ in surrogates:
                if kind == Kind.CATEGORICAL:
                    values[feature] += _values(branches)
                    with_none.add(feature)
    return {
        at: Vocabulary(listed if at in with_none else (v for v in listed if v is not None))
        for at, listed in values.items()
    }
