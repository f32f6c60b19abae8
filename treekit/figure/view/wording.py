"""Every word that a figure adds to the user's own, in each language."""

import re
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Words:
    """English. Another language replaces each phrase; `{}` marks where a value goes."""

    # Branches
    up_to: str = "up to {}"
    under: str = "under {}"
    over: str = "over {}"
    at_least: str = "{} or more"
    starting_at: str = "from {}"
    whole_up_to: str = "up to {}"
    between: str = "{}, {}"
    whole_between: str = "{} to {}"
    any_number: str = "any value"
    never: str = "never"
    detour: str = "only by a surrogate"
    comma: str = ", "
    either: str = "{} or {}"
    any_other: str = "any other"
    any_except: str = "any except {}"
    and_more: str = "{} + {} more"
    missing: str = "missing"
    or_missing: str = "or missing"
    condition: str = "{}: {}"
    stop: str = ". "
    # Rows
    noun: str = "row/rows"
    count_heading: str = "Rows"
    prediction: str = "Prediction"
    outcomes: str = "Outcomes"
    output: str = "Output {}"
    numbered_class: str = "class {}"
    no_answer: str = "no answer"
    close_call: str = "close call"
    few_cases: str = "few cases"
    runner_up: str = "then {}"
    more_rules: str = "1 more rule/{} more rules"
    more_branches: str = "{} other answers"
    see_page: str = "see page {}"
    # Captions
    figure: str = "Decision tree"
    description: str = "Rules: {}. Depth: {}."
    average: str = "average {}"
    median: str = "median {}"
    start_left: str = "Start at the left and follow the answers."
    start_top: str = "Start at the top and follow the answers."
    start_outline: str = "Read down, following the lines that are true."
    same_answer: str = "Every case gets the same answer."
    showing: str = "Showing {} of {} rules; the rest are folded."
    all_folded: str = "All {} rules are folded into groups."
    mostly: str = "most: {}"
    rules_where: str = "{}, where {}"
    page: str = "Page {} of {}"
    path: str = "{} → rule {}, {}."
    path_stop: str = "{} → no line fits; the answer there is {}."
    path_share: str = "That is right for {1} of the {0} like it ({2})."
    # Legend and notes
    thicker: str = "Thicker line = more {}."
    bars: str = "Bars: actual outcomes."
    percents: str = "%: share that matches the prediction."
    dots: str = "Dot: the prediction. Tick: the overall average."
    dots_median: str = "Dot: the prediction. Tick: the overall median."
    dots_alone: str = "Dot: the prediction."
    band: str = "Band: the middle half of the actual values."
    predicted: str = "predicted class"
    second: str = "runner-up"
    others: str = "other classes"
    charts: str = "Charts: the values that reach each question; ▲ marks the cut."
    scatters: str = (
        "Charts: the outcome against each question's values; ▲ marks the cut, lines the averages."
    )
    no_charts: str = "The charts of the data do not fit this page."
    missing_note: str = "* Where the value is missing, follow this line."
    missing_count: str = "Missing {}: {}."
    imputed: str = "The model takes a missing {} as {}."
    taken_as: str = "missing (taken as {})"
    surrogates: str = "Where no line takes a value, surrogate questions (not shown) choose one."
    stops: str = "A case may stop at a question, and get the answer there."
    stopped: str = "Counted in no rule, as no line takes them: {}."
    rounded: str = "The thresholds were read from a printout, and may be rounded."
    training: str = "All figures describe the training data."
    supplied: str = "All figures describe the data supplied."
    old_averages: str = "Counts describe the data supplied, and averages the training data."
    charts_supplied: str = "Counts describe the training data, and any charts the data supplied."
    weighted: str = "Shares and line widths are weighted."
    # Other rows beside the training data
    data_heading: str = "Data supplied"
    training_heading: str = "Training"
    mean: str = "Average"
    in_training: str = "training: {}"
    the_data: str = "the data supplied"
    named_data: str = "All figures describe {}."
    compared: str = "Figures that are not marked as training describe {}."
    training_weighted: str = "The training shares are weighted."
    # Decision analysis
    clause: str = ", "
    decision: str = "Decision"
    chance: str = "Chance"
    end: str = "End"
    payoff: str = "Payoff"
    cost: str = "Cost"
    likelihood: str = "Chance under best policy"
    best: str = "Best choice: {}."
    tied: str = "Equally good: {}."
    expected: str = "Expected {}: {}."
    no_loss: str = "Chance of not losing money: {}."
    no_loss_tied: str = "Chance of not losing money, taking the first of equal options: {}."
    followed: str = "Best policy"
    rejected: str = "Rejected"
    node_values: str = (
        "Bold numbers: the expected total {} there, counting every amount on the way."
    )
    likelihoods: str = "At the ends, %: the chance of ending there under the best policy."
    more_ends: str = "1 more end/{} more ends"
    more_ways: str = "{} other branches"
    showing_ends: str = "Showing {} of {} ends; the rest are folded."
    all_ends_folded: str = "All {} ends are folded into groups."
    ends_description: str = "Ends: {}. Depth: {}."

    @property
    def or_missing_noted(self) -> str:
        """The form of `or_missing` that points to `missing_note`."""
        return f"{self.or_missing}*"

    def folded(self, rules: int) -> str:
        """Name a fold by the number of rules in it."""
        return by_number(self.more_rules, rules).format(f"{rules:,}")


CHINESE = Words(
    up_to="不超过 {}",
    under="小于 {}",
    over="大于 {}",
    at_least="{} 及以上",
    starting_at="不小于 {}",
    whole_up_to="{} 及以下",
    between="{}，{}",
    whole_between="{} 至 {}",
    any_number="任意值",
    never="不会出现",
    detour="仅经替代特征到达",
    comma="、",
    either="{}或{}",
    any_other="其他",
    any_except="{}以外",
    and_more="{}及另外 {} 项",
    missing="缺失",
    or_missing="或缺失",
    condition="{}：{}",
    stop="。",
    noun="个样本",
    count_heading="样本数",
    prediction="预测",
    outcomes="实际分布",
    output="输出 {}",
    numbered_class="类别 {}",
    no_answer="无结论",
    close_call="难分高下",
    few_cases="样本较少",
    runner_up="其次 {}",
    more_rules="另有 {} 条规则",
    more_branches="其余 {} 个分支",
    see_page="见第 {} 页",
    figure="决策树",
    description="共 {} 条规则，深度 {}。",
    average="平均 {}",
    median="中位数 {}",
    start_left="从左侧开始，沿符合的分支向右看。",
    start_top="从顶端开始，沿符合的分支向下看。",
    start_outline="自上而下，沿符合的条件逐层看。",
    same_answer="所有情况的结论都相同。",
    showing="已显示 {} 条规则，共 {} 条，其余已折叠。",
    all_folded="{} 条规则均已分组折叠。",
    mostly="最多：{}",
    rules_where="{}，条件为 {}",
    page="第 {} 页，共 {} 页",
    path="{} → 规则 {}：{}。",
    path_stop="{} → 没有符合的分支，取该处的结论：{}。",
    path_share="同类的 {}中，有 {} 个（{}）确实如此。",
    thicker="线越粗，数量越多。",
    bars="色条：实际结果。",
    percents="%：与预测一致的比例。",
    dots="圆点：预测值。竖线：总体平均值。",
    dots_median="圆点：预测值。竖线：总体中位数。",
    dots_alone="圆点：预测值。",
    band="色带：居中一半的实际值。",
    predicted="预测的类别",
    second="次多的类别",
    others="其他类别",
    charts="小图：到达该问题的取值分布，▲ 为分界点。",
    scatters="小图：结果与该问题取值的关系，▲ 为分界点，横线为平均值。",
    no_charts="本页容纳不下数据分布图。",
    missing_note="* 取值缺失时走这一分支。",
    missing_count="{}缺失 {}。",
    imputed="模型将缺失的{}视为 {}。",
    taken_as="缺失（视为 {}）",
    surrogates="没有分支符合时，由替代特征（图中未画出）决定走向。",
    stops="样本可能停在某个问题处，并取该处的结论。",
    stopped="另有 {}没有符合的分支，未计入任何规则。",
    rounded="分界值取自打印结果，可能经过舍入。",
    training="图中数字均来自训练数据。",
    supplied="图中数字均来自所提供的数据。",
    old_averages="数量来自所提供的数据，平均值来自训练数据。",
    charts_supplied="数量来自训练数据，小图来自所提供的数据。",
    weighted="比例和线宽均已加权。",
    data_heading="所提供的数据",
    training_heading="训练数据",
    mean="平均值",
    in_training="训练：{}",
    the_data="所提供的数据",
    named_data="图中数字均来自{}。",
    compared="未标明“训练”的数字均来自{}。",
    training_weighted="训练数据的比例已加权。",
    clause="，",
    decision="决策点",
    chance="机会点",
    end="结果点",
    payoff="收益",
    cost="成本",
    likelihood="最优策略下的概率",
    best="最优选择：{}。",
    tied="同样最优：{}。",
    expected="期望{}：{}。",
    no_loss="不亏损的概率：{}。",
    no_loss_tied="并列时取第一项，不亏损的概率：{}。",
    followed="最优策略",
    rejected="舍弃的方案",
    node_values="粗体数字：到达该点时的期望总{}，已计入沿途各项金额。",
    likelihoods="结果点旁的百分比：最优策略下出现该结果的概率。",
    more_ends="另有 {} 个结果",
    more_ways="其余 {} 个分支",
    showing_ends="已显示 {} 个结果，共 {} 个，其余已折叠。",
    all_ends_folded="{} 个结果均已分组折叠。",
    ends_description="共 {} 个结果，深度 {}。",
)
LANGUAGES = {"en": Words(), "zh": CHINESE}


def with_symbols(words: Words) -> Words:
    """Return the words with signs for the comparisons."""
    return replace(
        words,
        up_to="≤ {}",
        under="< {}",
        over="> {}",
        at_least="≥ {}",
        starting_at="≥ {}",
        whole_up_to="≤ {}",
        between="{}, {}",
    )


def for_decisions(words: Words) -> Words:
    """Return the words for a tree that has ends where others have rules."""
    return replace(
        words,
        more_rules=words.more_ends,
        more_branches=words.more_ways,
        showing=words.showing_ends,
        all_folded=words.all_ends_folded,
        description=words.ends_description,
    )


def script_of(text: str) -> str | None:
    """Return "ja", "ko" or "zh" for text in that script. They draw some ideographs differently.

    >>> script_of("纹理"), script_of("天気は"), script_of("날씨"), script_of("age")
    ('zh', 'ja', 'ko', None)
    """
    if text.isascii():
        return None
    scripts = {"ja": "[\u3041-\u30fa]", "ko": "[\uac00-\ud7a3]", "zh": "[\u3400-\u9fff]"}
    return next((name for name, letters in scripts.items() if re.search(letters, text)), None)


def by_number(forms: str, count: float) -> str:
    """Choose from "singular/plural".

    >>> by_number("person/people", 1), by_number("person/people", 2), by_number("fish", 1)
    ('person', 'people', 'fish')
    """
    one, _, many = forms.partition("/")
    return (one or many) if count == 1 else (many or one)


def visible(text: object) -> str:
    """Return a user's label with control characters spelled out. Line breaks stay."""
    text = str(text)
    if text.isprintable():
        return text if text.strip() else f'"{text}"'
    text = re.sub("[\t\u00a0]", " ", re.sub("\r\n?|[\u2028\u2029]", "\n", text))
    text = text.replace("\ufeff", "")  # matplotlib cannot put a byte-order mark in a PDF.
    text = re.sub(
        "[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]",
        lambda found: ascii(found[0])[1:-1],
        text,
    )
    return text.strip("\n") if text.strip() else ascii(text)
