"""What a figure says about decisions, chances and payoffs."""

import math

from treekit.edit.amounts import amount_text, chance_text
from treekit.edit.policy import Rollback, branch_name
from treekit.edit.rollback import solve
from treekit.figure.view.colours import Theme
from treekit.figure.view.items import Item
from treekit.figure.view.wording import Words, visible
from treekit.model.parts import Kind
from treekit.model.tree import Tree
from treekit.threads import cached_property

_TIES_NAMED = 3


def no_loss_sentence(result: Rollback, words: Words) -> str:
    """Give the chance of not losing, which may differ between options of equal value."""
    form = words.no_loss_tied if result.has_ties else words.no_loss
    return form.format(chance_text(result.chance_of_no_loss))


class Analysis:
    """The texts of a solved tree, by node."""

    def __init__(self, tree: Tree, words: Words, theme: Theme, unit: str) -> None:
        self._tree, self._words, self.solution = tree, words, tree.derived(solve)
        self.kinds: list[Kind] = tree.kind.tolist()
        blue, orange, green = theme.classes[:3]
        self.colours = {Kind.DECISION: blue, Kind.CHANCE: orange, Kind.LEAF: green}
        self.kind_names = {
            Kind.DECISION: words.decision,
            Kind.CHANCE: words.chance,
            Kind.LEAF: words.end,
        }
        heading = words.payoff if tree.goal == "max" else words.cost
        self._unit = f" ({visible(unit)})" if unit else ""
        #: What the amounts are, with their unit.
        self.heading = heading + self._unit
        self._noun = heading.lower()

    def name(self, node: int) -> str:
        """Return a node's own name, if it has one."""
        return visible(text) if (text := self._tree.text[node]) else ""

    def label(self, node: int) -> str:
        """Return the name of the option or outcome that leads to a node."""
        return visible(text) if (text := self._tree.label[node]) else ""

    def terms(self, node: int) -> str:
        """Return the probability and the payoff on the branch that leads to a node."""
        probability, payoff = self._tree.probability.item(node), self._tree.payoff.item(node)
        parts = [chance_text(probability)] if probability == probability else []
        if payoff and payoff == payoff:
            parts.append("+" * (payoff > 0 and self._tree.goal == "max") + amount_text(payoff))
        return self._words.clause.join(parts)

    def value(self, node: int) -> str:
        """Return a node's expected value, which at an end is the total on its path."""
        return amount_text(self.solution.value[node])

    def chance(self, item: Item) -> str:
        """Return the chance of coming to an item, if the best policy can lead there."""
        followed = [node for node in item.pooled or (item.node,) if self.solution.followed[node]]
        total = min(math.fsum(self.solution.chance[node] for node in followed), 1)
        return chance_text(total) if followed else ""

    def is_rejected(self, item: Item) -> bool:
        """Tell whether the branch to an item, or each that it stands for, is a worse option."""
        return all(self.solution.rejected[node] for node in item.pooled or (item.node,))

    def pooled_terms(self, item: Item) -> str:
        """Return the probability of all the branches in a fold of several, if they have any."""
        total = math.fsum(self._tree.probability.item(node) for node in item.pooled)
        return chance_text(min(total, 1)) if total == total else ""

    def write(self, item: Item) -> None:
        """Word an item for those who show it as they would a question or a rule."""
        node = item.node
        if item.children:
            item.question = self.name(node) or self.kind_names[self.kinds[node]]
        item.branch = self._words.clause.join(filter(None, (self.label(node), self.terms(node))))
        item.marked = self.solution.followed[node]

    @cached_property
    def summary(self) -> list[str]:
        """Say what to do first, and what that is worth."""
        tree, words, result = self._tree, self._words, Rollback(self._tree)
        parts = [words.expected.format(self._noun + self._unit, self.value(0))]
        if self.kinds[0] == Kind.DECISION:
            best = [at for at in tree.shape.children(0) if not self.solution.rejected[at]]
            names = [visible(branch_name(tree, at)[:100]) for at in best[:_TIES_NAMED]]
            names += ["…"] * (len(best) > _TIES_NAMED)
            parts.insert(
                0, (words.tied if best[1:] else words.best).format(words.comma.join(names))
            )
        if tree.goal == "max":
            parts.append(no_loss_sentence(result, words))
        return parts

    def explanation(self) -> str:
        """Explain the numbers at the nodes."""
        return self._words.node_values.format(self._noun)
