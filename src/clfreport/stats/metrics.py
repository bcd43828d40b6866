"""One record a metric. Tables, JSON, `require` and the methods section all read these."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.stats import binary, grades, multiclass, multilabel, ranking
from clfreport.stats import decisions as d
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Evidence, Statistic
from clfreport.stats.multiclass import Multiclass, bootstrapped, macro, weighted
from clfreport.stats.multilabel import Multilabel
from clfreport.stats.thresholds import Costs


@dataclass(frozen=True)
class Metric[Known: Evidence]:
    id: str
    label: str
    meaning: str
    formula: str  # LaTeX
    statistic: Statistic[Known]
    baseline: Callable[[Known], float] | None = None  # what a model with no skill would get
    is_share: bool = True  # shown as a percentage
    better: int = 1  # +1 if higher is better, -1 if lower, 0 if neither
    topic: str = "main"  # the table that shows it
    also: str = ""  # its name in another trade

    @property
    def needs_scores(self) -> bool:
        return self.topic in ("ranking", "top", "probability", "decision", "rare_scores")


def _table[Known: Evidence](*metrics: Metric[Known]) -> dict[str, Metric]:
    return {metric.id: metric for metric in metrics}


def _shares(evidence: Multiclass) -> Floats:
    return d.PREVALENCE.of(evidence.counts)


def _entropy(*shares: float) -> float:
    return -sum(share * np.log(share) for share in shares if share > 0)


def _one_in_k(evidence: Multiclass) -> float:
    return 1 / np.count_nonzero(evidence.counts.positives)


_prevalence = d.PREVALENCE.value
_ACCURACY: Statistic[Multiclass] = d.ACCURACY.statistic.on(lambda e: e.two_class)

# fmt: off
BINARY = _table(
    Metric("accuracy", "Accuracy", "How often it is right. Flatters any model when one class is rare.",
           r"\frac{TP+TN}{n}", d.ACCURACY.statistic, lambda e: max(_prevalence(e), 1 - _prevalence(e))),
    Metric("precision", "Precision", "When it flags a case, how often the case is really positive.",
           r"\frac{TP}{TP+FP}", d.PRECISION.statistic, _prevalence, also="PPV"),
    Metric("recall", "Recall", "The share of the positive cases that it catches.",
           r"\frac{TP}{TP+FN}", d.RECALL.statistic, d.FLAGGED.value, also="sensitivity"),
    Metric("specificity", "Specificity", "The share of the negative cases that it leaves alone.",
           r"\frac{TN}{TN+FP}", d.SPECIFICITY.statistic, lambda e: 1 - d.FLAGGED.value(e)),
    Metric("npv", "NPV", "When it clears a case, how often the case is really negative.",
           r"\frac{TN}{TN+FN}", d.NPV.statistic, lambda e: 1 - _prevalence(e)),
    Metric("f1", "F1", "Precision and recall in one number, which is low if either is low.",
           r"\frac{2TP}{2TP+FP+FN}", d.F1, lambda e: d.jaccard_to_f1(_prevalence(e)), is_share=False),
    Metric("balanced_accuracy", "Balanced accuracy", "Accuracy if every class were equally common.",
           r"\frac{\text{recall}+\text{specificity}}{2}", d.BALANCED_ACCURACY, lambda _: 0.5),
    Metric("mcc", "MCC", "How closely the predictions track the truth: 0 is guessing, 1 is perfect.",
           r"\frac{TP \cdot TN-FP \cdot FN}{\sqrt{P \cdot N \cdot (TP+FP)(TN+FN)}}", d.drawn(d.mcc_of),
           lambda _: 0, is_share=False),
    Metric("kappa", "Cohen’s kappa", "How much of the way it gets from lucky agreement (0) to perfect (1).",
           r"\frac{\text{accuracy}-\text{chance}}{1-\text{chance}}", d.drawn(d.kappa_of), lambda _: 0, is_share=False),
    Metric("roc_auc", "AUC", "The chance that a random positive scores higher than a random negative.",
           r"\Pr(s_+>s_-)+\frac{\Pr(s_+=s_-)}{2}", ranking.AUC, lambda _: 0.5, is_share=False, topic="ranking"),
    Metric("average_precision", "Average precision", "Precision averaged over every level of recall.",
           r"\sum_t (R_t-R_{t-1}) P_t", ranking.AVERAGE_PRECISION, _prevalence, is_share=False, topic="ranking"),
    Metric("f2", "F2", "Like F1, but recall counts for more than precision.",
           r"\frac{5TP}{5TP+4FN+FP}", d.drawn(d.f2_of), lambda e: 5 * _prevalence(e) / (4 * _prevalence(e) + 1),
           is_share=False, topic="rare"),
    Metric("likelihood_ratio_positive", "Positive likelihood ratio", "How many times an alert multiplies the odds.",
           r"\frac{\text{recall}}{1-\text{specificity}}", d.likelihood_ratio("tp", "fp"), lambda _: 1,
           is_share=False, topic="rare"),
    Metric("likelihood_ratio_negative", "Negative likelihood ratio", "The same for an all-clear. Lower is better.",
           r"\frac{1-\text{recall}}{\text{specificity}}", d.likelihood_ratio("fn", "tn"), lambda _: 1,
           is_share=False, better=-1, topic="rare"),
    Metric("gini", "Gini", "AUC on a scale where chance is 0.",
           r"2\,\text{AUC}-1", ranking.GINI, lambda _: 0, is_share=False, topic="rare_scores"),
    Metric("ks", "KS", "The widest gap, at any threshold, between the shares of the two classes flagged.",
           r"\max_t \left|R_t-\text{FPR}_t\right|", Statistic(ranking.ks), is_share=False, topic="rare_scores"),
    Metric("answered", "Answered", "The share of the cases that it gives a usable answer to.",
           r"\frac{\text{answered}}{n}", d.ANSWERED.statistic, topic="answers"),
    Metric("accuracy_when_answered", "Accuracy when it answers", "Flatters a model that skips the hard cases.",
           r"\frac{\text{right}}{\text{answered}}", d.ACCURACY_WHEN_ANSWERED.statistic, topic="answers"),
    Metric("false_positive_rate", "False-positive rate", "The share of the negative cases that it flags.",
           r"\frac{FP}{FP+TN}", d.FALSE_POSITIVE_RATE.statistic, better=-1, topic="rates"),
    Metric("share_flagged", "Share flagged", "The share of all cases that it flags.",
           r"\frac{TP+FP}{n}", d.FLAGGED.statistic, better=0, topic="rates"),
    Metric("brier", "Brier score", "The typical squared error of a probability. Lower is better.",
           r"\frac{1}{n}\sum_i (p_i-y_i)^2", binary.BRIER, lambda e: e.base_rate_brier,
           is_share=False, better=-1, topic="probability"),
    Metric("brier_skill", "Brier skill", "How much of the error of always saying the base rate it removes.",
           r"1-\frac{\text{Brier}}{\text{uncertainty}}", Statistic(Binary.brier_skill), lambda _: 0,
           topic="probability"),
    Metric("miscalibration", "Miscalibration", "The part of the Brier score that recalibrating would remove.",
           r"\text{Brier}-\text{Brier}_{\text{isotonic}}", Statistic(Binary.miscalibration),
           is_share=False, better=-1, topic="probability"),
    Metric("discrimination", "Discrimination", "What telling the classes apart takes off the Brier score.",
           r"\text{uncertainty}-\text{Brier}_{\text{isotonic}}", Statistic(Binary.discrimination), lambda _: 0,
           is_share=False, topic="probability"),
    Metric("uncertainty", "Uncertainty", "The Brier score of always saying the base rate.",
           r"\bar{y}(1-\bar{y})", binary.UNCERTAINTY, is_share=False, better=0, topic="probability"),
    Metric("log_loss", "Log loss", "An error that punishes confident mistakes hardest. Lower is better.",
           r"-\frac{1}{n}\sum_i \ln p_i(y_i)", binary.LOG_LOSS, lambda e: _entropy(_prevalence(e), 1 - _prevalence(e)),
           is_share=False, better=-1, topic="probability"),
    Metric("calibration_slope", "Calibration slope", "1 is ideal. Under 1 it is too sure of itself; over 1, too timid.",
           r"b \text{ in } \text{logit}\,y=a+b\,\text{logit}\,p", binary.SLOPE,
           is_share=False, better=0, topic="probability"),
    Metric("calibration_intercept", "Calibration intercept", "0 is ideal. Under 0 its numbers run high; over 0, low.",
           r"a \text{ in } \text{logit}\,y=a+\text{logit}\,p", binary.INTERCEPT,
           is_share=False, better=0, topic="probability"),
    Metric("observed_expected", "Observed over expected", "1 is ideal. Over 1, there are more positives than it says.",
           r"\frac{\sum_i y_i}{\sum_i p_i}", binary.OBSERVED_EXPECTED, is_share=False, better=0, topic="probability"),
    Metric("net_benefit", "Net benefit", "Catches a case, less false alarms at the price that the threshold implies.",
           r"\frac{TP}{n}-\frac{FP}{n}\cdot\frac{t}{1-t}", binary.NET_BENEFIT, lambda _: 0,
           is_share=False, topic="decision"),
)
PER_CLASS = _table(*(BINARY[name] for name in ("precision", "recall", "f1", "specificity", "roc_auc")))


def _averages(base: Metric, name: str, even: Statistic[Multiclass], by_size: Statistic[Multiclass]) -> list[Metric]:
    return [
        Metric(f"{base.id}_macro", f"Macro {name}",
               f"The classes’ average {name}, a rare class counting as much as a common one.",
               rf"\frac{{1}}{{K}}\sum_k \text{{{name}}}_k", even, _one_in_k, base.is_share),
        Metric(f"{base.id}_weighted", f"Weighted {name}",
               f"The classes’ average {name}, each counting by its number of cases.",
               rf"\sum_k \frac{{n_k}}{{n}} \text{{{name}}}_k", by_size, lambda e: (_shares(e) ** 2).sum(),
               base.is_share, topic="weighted"),
    ]


def _bootstraps(per_class: Formula) -> list[Statistic[Multiclass]]:
    return [bootstrapped(macro(per_class), by_class=True), bootstrapped(weighted(per_class))]


def _top(k: int) -> Metric[Multiclass]:
    return Metric(f"top_{k}_accuracy", f"Top-{k} accuracy", f"How often the true class is among its {k} best guesses.",
                  rf"\Pr(\text{{rank of }} y \le {k})", multiclass.top_k_accuracy(k),
                  lambda e: np.sort(_shares(e))[-k:].sum(), topic="top")


def _of_top_class(name: str) -> Metric[Multiclass]:
    return replace(BINARY[name], statistic=BINARY[name].statistic.on(lambda e: e.two_class))


MULTICLASS = _table(
    replace(BINARY["accuracy"], formula=r"\frac{1}{n}\sum_k TP_k", statistic=_ACCURACY,
            baseline=lambda e: _shares(e).max()),
    replace(BINARY["balanced_accuracy"], formula=r"\frac{1}{K}\sum_k \text{recall}_k",
            statistic=multiclass.mean_recall(lambda c: c.positives), baseline=_one_in_k),
    *_averages(BINARY["precision"], "precision", *_bootstraps(d.PRECISION.of)),
    *_averages(BINARY["recall"], "recall", multiclass.mean_recall(lambda c: c.positives + c.fp), _ACCURACY),
    *_averages(BINARY["f1"], "F1", *_bootstraps(d.f1_of)),
    replace(BINARY["mcc"], formula=r"\frac{\text{cov}(y,\hat{y})}{\sqrt{\text{var}(y)\,\text{var}(\hat{y})}}",
            statistic=bootstrapped(multiclass.mcc_of, -1)),
    replace(BINARY["kappa"], statistic=bootstrapped(multiclass.kappa_of, -1)),
    *map(_top, (2, 3, 5)),
    Metric("roc_auc_macro", "Macro AUC", "How well the scores tell each class from all the rest, on average.",
           r"\frac{1}{K}\sum_k \text{AUC}_k", multiclass.MACRO_AUC,
           lambda _: 0.5, is_share=False, topic="ranking"),
    Metric("roc_auc_hand_till", "Hand–Till AUC", "How well the scores tell any two classes apart, on average.",
           r"\frac{1}{K(K-1)}\sum_{j \ne k} \text{AUC}_{k|j}", multiclass.HAND_TILL_AUC,
           lambda _: 0.5, is_share=False, topic="ranking"),
    replace(BINARY["brier"], formula=r"\frac{1}{n}\sum_i\sum_k (p_{ik}-y_{ik})^2", statistic=multiclass.BRIER,
            baseline=lambda e: 1 - (_shares(e) ** 2).sum()),
    replace(BINARY["log_loss"], statistic=multiclass.LOG_LOSS, baseline=lambda e: _entropy(*_shares(e))),
    *map(_of_top_class, ("calibration_slope", "calibration_intercept", "answered", "accuracy_when_answered")),
)

ORDERED = _table(
    Metric("kappa_quadratic", "Quadratic kappa", "Agreement past luck, where a miss counts by its distance squared.",
           r"1-\frac{\sum_{jk} (j-k)^2 O_{jk}}{\sum_{jk} (j-k)^2 E_{jk}}", grades.QUADRATIC_KAPPA, lambda _: 0,
           is_share=False),
    Metric("within_one", "Within one grade", "How often it is right, or off by only one grade.",
           r"\Pr(|\hat{y}-y| \le 1)", grades.WITHIN_ONE, lambda e: 1 - grades.of_one_answer(e, lambda off: off > 1)),
    Metric("mean_absolute_error", "Mean error", "How many grades off it is, on average. Lower is better.",
           r"\frac{1}{n}\sum_i |\hat{y}_i-y_i|", grades.MEAN_DISTANCE, lambda e: grades.of_one_answer(e, abs),
           is_share=False, better=-1),
) | MULTICLASS


def _label_shares(evidence: Multilabel) -> Floats:
    counts = evidence.counts
    return d.PREVALENCE.of(counts)[counts.positives + counts.fp > 0] if counts.positives.any() else np.zeros(1)


def _of_whole_set(name: str) -> Metric[Multilabel]:
    return replace(MULTICLASS[name], statistic=MULTICLASS[name].statistic.on(lambda e: e.exact), baseline=None)


MULTILABEL = _table(
    Metric("recall_micro", "Recall", "The share of all the true labels that it finds.",
           r"\frac{\sum_k TP_k}{\sum_k TP_k+FN_k}", multilabel.RECALL, multilabel.recall_without_skill,
           also="micro"),
    Metric("precision_micro", "Precision", "The share of the labels that it gives that are right.",
           r"\frac{\sum_k TP_k}{\sum_k TP_k+FP_k}", multilabel.PRECISION, lambda e: _label_shares(e).max(),
           also="micro"),
    Metric("f1_micro", "Micro F1", "Those two in one number. Common labels count most.",
           r"\frac{2\sum_k TP_k}{\sum_k 2TP_k+FP_k+FN_k}", multilabel.MICRO_F1, multilabel.micro_f1_without_skill,
           is_share=False),
    replace(MULTICLASS["f1_macro"], meaning="The labels’ average F1, a rare label counting as much as a common one.",
            statistic=multilabel.MACRO_F1, baseline=lambda e: d.jaccard_to_f1(_label_shares(e)).mean()),
    Metric("f1_samples", "Samples F1", "The cases’ average F1, which is 1 where both sets are empty.",
           r"\frac{1}{n}\sum_i \frac{2|y_i \cap \hat{y}_i|}{|y_i|+|\hat{y}_i|}", multilabel.SAMPLES_F1,
           multilabel.samples_f1_without_skill, is_share=False),
    replace(_of_whole_set("accuracy"), label="Exact match", meaning="How often the whole set of labels is right.",
            formula=r"\Pr(\hat{y}=y)", baseline=multilabel.exact_match_without_skill),
    Metric("hamming_loss", "Hamming loss",
           "The share of yes/no answers that are wrong. Giving no labels does well at it when they are rare.",
           r"\frac{\sum_k FP_k+FN_k}{nK}", multilabel.HAMMING, multilabel.hamming_without_skill, better=-1),
    replace(BINARY["balanced_accuracy"], statistic=multilabel.BALANCED_ACCURACY,
            meaning="The mean of recall and specificity, averaged over the labels by their cases.",
            formula=r"\sum_k \frac{P_k}{P} \cdot \frac{\text{recall}_k+\text{specificity}_k}{2}"),
    replace(MULTICLASS["roc_auc_macro"], statistic=multilabel.MACRO_AUC,
            meaning="How well the scores tell the cases that have a label from the rest, on average."),
    Metric("average_precision_macro", "Macro average precision", "Each label’s average precision, averaged.",
           r"\frac{1}{K}\sum_k \text{AP}_k", multilabel.MACRO_AVERAGE_PRECISION,
           multilabel.average_precision_without_skill, is_share=False, topic="ranking"),
    *map(_of_whole_set, ("answered", "accuracy_when_answered")),
)


def _flattered(name: str) -> Metric[Multilabel]:
    metric = MULTILABEL[name]
    return replace(metric, label=f"{metric.label} (known)",
                   meaning=f"{metric.meaning} Only a case’s known labels are checked, which flatters it.")


# The same statistics, as they are described where some labels are unknown.
PARTLY_KNOWN = _table(
    *map(_flattered, ("f1_samples", "accuracy", "accuracy_when_answered")),
    replace(MULTILABEL["hamming_loss"], formula=r"\frac{\sum_k FP_k+FN_k}{\sum_k P_k+N_k}"),
)
# fmt: on
BUILT_IN = MULTILABEL | ORDERED | BINARY


COST = "cost_per_case"
ALIASES = {
    "recall": "sensitivity tpr hit_rate",
    "precision": "ppv",
    "specificity": "tnr",
    "false_positive_rate": "fpr",
    "roc_auc": "auc auroc c_statistic",
    "average_precision": "ap auprc pr_auc",
    "f1": "f1_score",
    "f1_macro": "macro_f1",
    "accuracy": "acc exact_match subset_accuracy",
    "f1_micro": "micro_f1",
    "kappa_quadratic": "qwk",
    "mean_absolute_error": "mae",
}


def metric_id(name: str) -> str:
    name = name.lower()
    return next((id for id, aliases in ALIASES.items() if name in aliases.split()), name)


def cost_metric(costs: Costs, by_row: bool) -> Metric[Binary]:
    def without_a_model(evidence: Binary) -> float:
        return min(costs.without_a_model(evidence.priced.counts).values()) / evidence.counts.total

    statistic: Statistic = d.drawn(lambda counts: costs.of(counts) / counts.total)
    return Metric(
        COST,
        "Cost per case",
        "What its errors cost at the prices given. Lower is better.",
        r"\frac{\sum_{FP} c_i+\sum_{FN} c_i}{n}" if by_row else r"\frac{c_{FP} FP+c_{FN} FN}{n}",
        binary.COST_BY_ROW if by_row else statistic,
        without_a_model,
        is_share=False,
        better=-1,
        topic="own",
    )
