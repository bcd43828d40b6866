"""One record a metric. Tables, JSON, `require` and the methods section all read these."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clfreport.stats import decisions as d
from clfreport.stats import losses, multiclass, ranking
from clfreport.stats.estimate import Estimate, attempt
from clfreport.stats.multiclass import macro, weighted


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    meaning: str
    formula: str  # LaTeX
    method: str  # of the interval
    compute: Callable[[Any], Estimate]
    baseline: Callable[[Any], Any] | None = None  # what a model with no skill would get
    is_share: bool = True  # shown as a percentage
    better: int = 1  # +1 if higher is better, -1 if lower, 0 if neither
    topic: str = "main"  # the table that shows it

    def __call__(self, evidence: Any) -> Estimate:
        return attempt(self.compute, evidence)

    def no_skill(self, evidence: Any) -> float | None:
        return None if self.baseline is None else float(self.baseline(evidence))


def _table(*metrics: Metric) -> dict[str, Metric]:
    return {metric.id: metric for metric in metrics}


def _prevalence(e: Any) -> Any:
    """The positive class's share, or each class's."""
    return d.PREVALENCE.of(e.counts)


def _entropy(*shares: float) -> float:
    return -sum(share * np.log(share) for share in shares if share > 0)


def _one_in_k(e: Any) -> float:
    return 1 / np.count_nonzero(e.counts.positives)


WILSON, DIRICHLET, BOOTSTRAP = "Wilson", "Dirichlet draws", "Bootstrap of the counts"
LOG_WALD, NONE = "Wald on the log scale, allowing for one more bad miss", "None"

# fmt: off
BINARY = _table(
    Metric("accuracy", "Accuracy", "How often it is right. Flatters any model when one class is rare.",
           r"\frac{TP+TN}{n}", WILSON, d.ACCURACY, lambda e: max(_prevalence(e), 1 - _prevalence(e))),
    Metric("precision", "Precision", "When it flags a case, how often the case is really positive.",
           r"\frac{TP}{TP+FP}", WILSON, d.PRECISION, _prevalence),
    Metric("recall", "Recall", "The share of the positive cases that it catches.",
           r"\frac{TP}{TP+FN}", WILSON, d.RECALL, lambda e: d.FLAGGED.of(e.counts)),
    Metric("specificity", "Specificity", "The share of the negative cases that it leaves alone.",
           r"\frac{TN}{TN+FP}", WILSON, d.SPECIFICITY, lambda e: 1 - d.FLAGGED.of(e.counts)),
    Metric("npv", "NPV", "When it clears a case, how often the case is really negative.",
           r"\frac{TN}{TN+FN}", WILSON, d.NPV, lambda e: 1 - _prevalence(e)),
    Metric("f1", "F1", "Precision and recall in one number, which is low if either is low.",
           r"\frac{2TP}{2TP+FP+FN}", "Wilson on TP / (TP + FP + FN), transformed", lambda e: e.f1(),
           lambda e: 2 * _prevalence(e) / (1 + _prevalence(e)), is_share=False),
    Metric("balanced_accuracy", "Balanced accuracy", "Accuracy if every class were equally common.",
           r"\frac{\text{recall}+\text{specificity}}{2}", "Wilson intervals combined (MOVER)",
           lambda e: e.balanced_accuracy(), lambda _: 0.5),
    Metric("mcc", "MCC", "How closely the predictions track the truth: 0 is guessing, 1 is perfect.",
           r"\frac{TP \cdot TN-FP \cdot FN}{\sqrt{P \cdot N \cdot (TP+FP)(TN+FN)}}", DIRICHLET,
           lambda e: e.simulate(d.mcc_of), lambda _: 0, is_share=False),
    Metric("kappa", "Cohen’s kappa", "How much of the way it gets from lucky agreement (0) to perfect (1).",
           r"\frac{\text{accuracy}-\text{chance}}{1-\text{chance}}", DIRICHLET,
           lambda e: e.simulate(d.kappa_of), lambda _: 0, is_share=False),
    Metric("roc_auc", "AUC", "The chance that a random positive scores higher than a random negative.",
           r"\Pr(s_+>s_-)+\frac{\Pr(s_+=s_-)}{2}",
           "DeLong on the logit scale; with under 100 in a class, the outer limits of that and Newcombe’s",
           lambda e: ranking.roc_auc(e.steps, e.level), lambda _: 0.5, is_share=False),
    Metric("average_precision", "Average precision", "Precision averaged over every level of recall.",
           r"\sum_t (R_t-R_{t-1}) P_t", "Logit (Boyd, Eng and Page)",
           lambda e: ranking.average_precision(e.steps, e.level), _prevalence, is_share=False),
    Metric("false_positive_rate", "False-positive rate", "The share of the negative cases that it flags.",
           r"\frac{FP}{FP+TN}", WILSON, d.FALSE_POSITIVE_RATE, better=-1, topic="rates"),
    Metric("share_flagged", "Share flagged", "The share of all cases that it flags.",
           r"\frac{TP+FP}{n}", WILSON, d.FLAGGED, better=0, topic="rates"),
    Metric("brier", "Brier score", "The typical squared error of a probability. Lower is better.",
           r"\frac{1}{n}\sum_i (p_i-y_i)^2", LOG_WALD, lambda e: e.brier, lambda e: e.base_rate_brier,
           is_share=False, better=-1, topic="probability"),
    Metric("brier_skill", "Brier skill", "How much of the error of always saying the base rate it removes.",
           r"1-\frac{\text{Brier}}{\text{uncertainty}}", NONE, lambda e: e.brier_skill(), lambda _: 0,
           topic="probability"),
    Metric("miscalibration", "Miscalibration", "The part of the Brier score that recalibrating would remove.",
           r"\text{Brier}-\text{Brier}_{\text{isotonic}}", NONE, lambda e: e.miscalibration(),
           is_share=False, better=-1, topic="probability"),
    Metric("discrimination", "Discrimination", "What telling the classes apart takes off the Brier score.",
           r"\text{uncertainty}-\text{Brier}_{\text{isotonic}}", NONE, lambda e: e.discrimination(), lambda _: 0,
           is_share=False, topic="probability"),
    Metric("uncertainty", "Uncertainty", "The Brier score of always saying the base rate.",
           r"\bar{y}(1-\bar{y})", "Wilson, transformed", lambda e: e.uncertainty(),
           is_share=False, better=0, topic="probability"),
    Metric("log_loss", "Log loss", "An error that punishes confident mistakes hardest. Lower is better.",
           r"-\frac{1}{n}\sum_i \ln p_i(y_i)", LOG_WALD, lambda e: losses.log_loss(e.probabilities, e.level),
           lambda e: _entropy(_prevalence(e), 1 - _prevalence(e)), is_share=False, better=-1, topic="probability"),
    Metric("calibration_slope", "Calibration slope", "1 is ideal. Under 1 it is too sure of itself; over 1, too timid.",
           r"b \text{ in } \text{logit}\,y=a+b\,\text{logit}\,p", "Wald", lambda e: e.calibration.slope,
           is_share=False, better=0, topic="probability"),
    Metric("calibration_intercept", "Calibration intercept", "0 is ideal. Under 0 its numbers run high; over 0, low.",
           r"a \text{ in } \text{logit}\,y=a+\text{logit}\,p", "Wald", lambda e: e.calibration.intercept,
           is_share=False, better=0, topic="probability"),
    Metric("net_benefit", "Net benefit", "Catches a case, less false alarms at the price that the threshold implies.",
           r"\frac{TP}{n}-\frac{FP}{n}\cdot\frac{t}{1-t}", DIRICHLET, lambda e: e.net_benefit(), lambda _: 0,
           is_share=False, topic="decision"),
)
# fmt: on

PER_CLASS = _table(*(BINARY[name] for name in ("precision", "recall", "f1", "specificity", "roc_auc")))


def _averages(base: Metric, per_class: multiclass.Formula) -> list[Metric]:
    name = base.label if base.id == "f1" else base.label.lower()
    common: dict[str, Any] = {"method": BOOTSTRAP, "is_share": base.is_share}
    return [
        Metric(
            f"{base.id}_macro",
            f"Macro {name}",
            f"The classes’ average {name}, a rare class counting as much as a common one.",
            rf"\frac{{1}}{{K}}\sum_k \text{{{name}}}_k",
            compute=lambda e: e.mean_recall(True) if base.id == "recall" else e.bootstrap(macro(per_class)),
            baseline=_one_in_k,
            **common,
        ),
        Metric(
            f"{base.id}_weighted",
            f"Weighted {name}",
            f"The classes’ average {name}, each counting by its number of cases.",
            rf"\sum_k \frac{{n_k}}{{n}} \text{{{name}}}_k",
            compute=lambda e: e.accuracy() if base.id == "recall" else e.bootstrap(weighted(per_class)),
            baseline=lambda e: (_prevalence(e) ** 2).sum(),
            topic="weighted",
            **common,
        ),
    ]


def _top(k: int) -> Metric:
    return Metric(
        f"top_{k}_accuracy",
        f"Top-{k} accuracy",
        f"How often the true class is among its {k} best guesses.",
        rf"\Pr(\text{{rank of }} y \le {k})",
        WILSON,
        lambda e: e.top_k(k),
        lambda e: np.sort(_prevalence(e))[-k:].sum(),
        topic="top",
    )


def _of_top_class(base: Metric) -> Metric:
    return replace(base, compute=lambda e: base.compute(e.top_class))


# fmt: off
MULTICLASS = _table(
    replace(BINARY["accuracy"], formula=r"\frac{1}{n}\sum_k TP_k", compute=lambda e: e.accuracy(),
            baseline=lambda e: _prevalence(e).max()),
    replace(BINARY["balanced_accuracy"], formula=r"\frac{1}{K}\sum_k \text{recall}_k",
            method="Outer limits of MOVER and a bootstrap", compute=lambda e: e.mean_recall(), baseline=_one_in_k),
    *_averages(BINARY["precision"], d.PRECISION.of),
    *_averages(BINARY["recall"], d.RECALL.of),
    *_averages(BINARY["f1"], d.f1_of),
    replace(BINARY["mcc"], formula=r"\frac{\text{cov}(y,\hat{y})}{\sqrt{\text{var}(y)\,\text{var}(\hat{y})}}",
            method=BOOTSTRAP, compute=lambda e: e.bootstrap(multiclass.mcc_of, -1)),
    replace(BINARY["kappa"], method=BOOTSTRAP, compute=lambda e: e.bootstrap(multiclass.kappa_of, -1)),
    *map(_top, (2, 3, 5)),
    Metric("roc_auc_macro", "Macro AUC", "How well the scores tell each class from all the rest, on average.",
           r"\frac{1}{K}\sum_k \text{AUC}_k", "DeLong on the logit scale, widened for small classes",
           lambda e: e.mean_auc(False), lambda _: 0.5, is_share=False),
    Metric("roc_auc_hand_till", "Hand–Till AUC", "How well the scores tell any two classes apart, on average.",
           r"\frac{1}{K(K-1)}\sum_{j \ne k} \text{AUC}_{k|j}", "DeLong on the logit scale, widened for small classes",
           lambda e: e.mean_auc(True), lambda _: 0.5, is_share=False),
    replace(BINARY["brier"], formula=r"\frac{1}{n}\sum_i\sum_k (p_{ik}-y_{ik})^2", compute=lambda e: e.brier(),
            baseline=lambda e: 1 - (_prevalence(e) ** 2).sum()),
    replace(BINARY["log_loss"], compute=lambda e: e.log_loss(), baseline=lambda e: _entropy(*_prevalence(e))),
    _of_top_class(BINARY["calibration_slope"]),
    _of_top_class(BINARY["calibration_intercept"]),
)
# fmt: on
