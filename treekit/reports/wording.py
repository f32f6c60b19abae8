"""Every word that rules, explanations and reports add to those of the figure."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from treekit.figure.view.wording import LANGUAGES, script_of

_MOST_NAMED = 10


class Phrases(NamedTuple):
    """English. Another language replaces each phrase; `{}` marks where a value goes."""

    # Rules
    rule: str = "Rule"
    conditions: str = "If"
    then: str = "Then"
    support: str = "Support"
    confidence: str = "Confidence"
    weighted_confidence: str = "Weighted confidence"
    between_outputs: str = "; "
    test_rows: str = "Test rows"
    test_right: str = "Test right"
    test_average: str = "Test average"
    listed_rules: str = "These are the first {} of {} rules."
    # Explanations
    has_value: str = "{} is {}"
    within: str = "{} ({})"
    goes_with: str = "{}, and goes with {}"
    own_branch: str = "{}, which has its own branch"
    between_reasons: str = "; "
    by_surrogate: str = "{}, as its surrogate {} decides"
    stops: str = "{}, so the tree stops there"
    by_rule: str = "{} (rule {})"
    because: str = "{}, because {}."
    regardless: str = "{}, as for every case."
    # Evaluation
    accuracy: str = "Accuracy {}: right for {} of {}."
    accuracy_in_all: str = "Accuracy {}: all outputs are right for {} of {}."
    baseline: str = "Always answering {} would be right for {}."
    new_classes: str = "Rows of a class that the tree does not know count as wrong: {}."
    r_squared: str = "R² {} on {}."
    mean_r_squared: str = "R² {} on {}, averaged over the outputs."
    typical_error: str = "On average, the answer is off by {}."
    errors: tuple[str, ...] = ("Mean absolute error", "Root mean squared error", "Largest error")
    unanswered: str = "Left out, as the tree has no answer for them: {}."
    actual: str = "Actual"
    corner: str = "Actual ↓ Predicted →"
    total: str = "Total"
    right: str = "Right"
    mistaken_for: str = "Most often taken for (times)"
    # Importances
    feature: str = "Feature"
    importance: str = "Importance"
    # Decision analysis
    decision: str = "Decision"
    after: str = "After"
    choose: str = "Choose"
    either: str = " or "
    expected: str = "Expected {}"
    chance: str = "Chance"
    more: str = "and {} more"
    # Report
    summary: str = "Summary"
    evaluation: str = "Evaluation"
    tree: str = "The tree"
    rules: str = "Rules"
    importances: str = "Feature importance"
    policy: str = "Best policy"
    no_room: str = "The figure is too wide for a page. The web page of this report has it in full."
    about_choices: str = "Each line is a decision that the best policy can lead to."
    outcomes: str = "Outcomes"
    about_outcomes: str = "Each line is a total that the best policy can end in."
    chooses: str = "This tree chooses among {} classes: {}."
    predicts: str = "This tree predicts {2}, choosing among {0} classes: {1}."
    one_class: str = "This tree knows only one class: {}."
    estimates: str = "This tree estimates {}."
    a_number: str = "a number"
    outputs: str = "This tree gives {} answers for each case."
    named_outputs: str = "This tree gives {} answers for each case, in this order: {}."
    size: str = "It has {} and asks at most {}."
    rule_count: str = "1 rule/{} rules"
    question_count: str = "1 question/{} questions"
    uses: str = "It uses 1 feature./It uses {} features."
    uses_some: str = "It uses {} of the {} features."
    trained: str = "It was grown on {}."
    leading: str = "The most important is {} ({})."
    same_rows: str = (
        "These rows have the counts of the training data, so expect new cases to score lower."
    )
    about_confusion: str = "Each line is one actual class in the data supplied."
    about_errors: str = "R² is 1 for perfect answers, and 0 for always answering the average."
    one_rule_each: str = "The rules are numbered as in the figure, and no case meets two of them."
    about_support: str = "Support is a rule's share of the rows."
    about_confidence: str = "Confidence is the share of its rows for which it is right."
    about_weights: str = "Confidence is the share of its rows' weight for which it is right."
    about_test: str = "The test columns count the data supplied."
    about_rounding: str = "Thresholds are rounded, but never past a row of the data supplied."
    largest_rules: str = "These are the {} rules with the most rows, of {}."
    shortest_rules: str = "These are the {} shortest rules, of {}."
    about_importance: str = "Each feature's share of the impurity that the tree's splits remove."
    importance_from_data: str = "It is measured on the data supplied."
    other_features: str = "{} others"


PHRASES = {
    "en": Phrases(),
    "zh": Phrases(
        rule="规则",
        conditions="条件",
        then="结论",
        support="支持度",
        confidence="置信度",
        weighted_confidence="加权置信度",
        between_outputs="；",
        test_rows="测试样本",
        test_right="测试正确率",
        test_average="测试均值",
        listed_rules="此处列出前 {} 条规则，共 {} 条。",
        has_value="{} 为 {}",
        within="{}（{}）",
        goes_with="{}，归入 {}",
        own_branch="{}，走缺失值专用分支",
        between_reasons="；",
        by_surrogate="{}（由替代特征{}决定）",
        stops="{}，判断到此为止",
        by_rule="{}（规则 {}）",
        because="{}，因为 {}。",
        regardless="{}，所有情况都是如此。",
        accuracy="准确率 {0}：{2}中有 {1} 个正确。",
        accuracy_in_all="准确率 {0}：{2}中有 {1} 个的各项结果全部正确。",
        baseline="若一律回答“{}”，准确率为 {}。",
        new_classes="树中没有的类别一律计为错误：{}。",
        r_squared="在 {1}上 R² 为 {0}。",
        mean_r_squared="在 {1}上，各项输出的平均 R² 为 {0}。",
        typical_error="平均误差为 {}。",
        errors=("平均绝对误差", "均方根误差", "最大误差"),
        unanswered="另有 {}没有结论，未计入。",
        actual="实际",
        corner="实际 ↓ 预测 →",
        total="合计",
        right="正确率",
        mistaken_for="最常误判为（次数）",
        feature="特征",
        importance="重要性",
        decision="决策点",
        after="此前经过",
        choose="选择",
        either=" 或 ",
        expected="期望{}",
        chance="概率",
        more="另有 {} 项",
        summary="摘要",
        evaluation="评估",
        tree="树的结构",
        rules="规则",
        importances="特征重要性",
        policy="最优策略",
        chooses="这棵树在 {} 个类别中作出判断：{}。",
        no_room="图太宽，纸面容纳不下；完整的图见本报告的网页版。",
        about_choices="每一行是最优策略可能遇到的一个决策点。",
        outcomes="可能的结果",
        about_outcomes="每一行是最优策略下可能得到的一个总额。",
        predicts="这棵树预测“{2}”，共 {0} 个类别：{1}。",
        one_class="这棵树只有一个类别：{}。",
        estimates="这棵树估计{}。",
        a_number="一个数值",
        outputs="这棵树为每个样本给出 {} 个结果。",
        named_outputs="这棵树为每个样本给出 {} 个结果，依次为：{}。",
        size="共 {}，最多提问 {}。",
        rule_count="{} 条规则",
        question_count="{} 次",
        uses="用到 {} 个特征。",
        uses_some="用到 {1} 个特征中的 {0} 个。",
        trained="训练数据有 {}。",
        leading="最重要的特征是{}，占 {}。",
        same_rows="这些样本的计数与训练数据相同，在新样本上的表现通常会差一些。",
        about_confusion="每一行是所提供数据中的一个实际类别。",
        about_errors="预测完全准确时 R² 为 1，一律回答平均值时为 0。",
        one_rule_each="规则编号与图中一致，任何样本都不会同时符合两条规则。",
        about_support="支持度是该规则覆盖的样本比例。",
        about_confidence="置信度是其中判断正确的比例。",
        about_weights="置信度是其中判断正确的加权比例。",
        about_test="测试各列统计的是所提供的数据。",
        about_rounding="分界值经过舍入，但不会因此改变所提供数据中任何样本的去向。",
        largest_rules="此处列出样本最多的 {} 条规则，共 {} 条。",
        shortest_rules="此处列出最短的 {} 条规则，共 {} 条。",
        about_importance="各特征在树的划分所减少的不纯度中所占的比例。",
        importance_from_data="数值根据所提供的数据计算。",
        other_features="其余 {} 个",
    ),
}


def first_few(names: Sequence[str], language: str) -> str:
    """List names in a sentence."""
    rest = [PHRASES[language].more.format(f"{len(names) - _MOST_NAMED:,}")]
    return LANGUAGES[language].comma.join(
        [*names[:_MOST_NAMED], *rest * (len(names) > _MOST_NAMED)]
    )


def language_of(features: Iterable[str], classes: Any) -> str:
    """Return "zh" for a model with Chinese names, or else "en"."""
    words = [*features, *(() if classes is None else classes)]
    return "zh" if script_of(" ".join(map(str, words))) == "zh" else "en"
