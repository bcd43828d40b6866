"""Each no-skill figure is what scikit-learn measures for a model that does not look at the cases."""

import numpy as np
import pytest
from pytest import approx
from samples import binary, multiclass
from sklearn import metrics as sk

import clfreport


def baselines(**given):
    frame = clfreport.evaluate(**given).metrics().frame
    return frame.set_index("metric").baseline.dropna().to_dict()


def at_random(truth, predicted):
    """Every truth beside every prediction, which is what shuffling gives on average."""
    return np.repeat(truth, len(predicted)), np.tile(predicted, len(truth))


@pytest.mark.parametrize("prevalence", [0.3, 0.8])
def test_two_classes(prevalence):
    y, p, s = binary(120, prevalence=prevalence).to_numpy().T
    shuffled, constant = at_random(y, p), np.full(120, y.mean())
    assert baselines(truth=y, predicted=p, score=s) == approx(
        {
            "f2": sk.fbeta_score(y, np.ones(120), beta=2),
            "gini": 0,
            "likelihood_ratio_positive": sk.class_likelihood_ratios(*shuffled)[0],
            "likelihood_ratio_negative": sk.class_likelihood_ratios(*shuffled)[1],
            "accuracy": max(sk.accuracy_score(y, np.full(120, code)) for code in (0, 1)),
            "precision": sk.precision_score(*shuffled),
            "recall": sk.recall_score(*shuffled),
            "specificity": sk.recall_score(*shuffled, pos_label=0),
            "npv": sk.precision_score(*shuffled, pos_label=0),
            "f1": sk.f1_score(y, np.ones(120)),
            "balanced_accuracy": sk.balanced_accuracy_score(*shuffled),
            "mcc": sk.matthews_corrcoef(*shuffled),
            "kappa": sk.cohen_kappa_score(*shuffled),
            "roc_auc": sk.roc_auc_score(y, constant),
            "average_precision": sk.average_precision_score(y, constant),
            "brier": sk.brier_score_loss(y, constant),
            "log_loss": sk.log_loss(y, constant),
            **dict.fromkeys(["brier_skill", "discrimination", "net_benefit"], 0),
        }
    )


def test_many_classes():
    y, s = multiclass(150, 7)
    shuffled, constant = at_random(y, y), np.tile(np.bincount(y) / 150, (150, 1))
    expected = {
        f"{name}_{average}": getattr(sk, f"{name}_score")(*shuffled, average=average)
        for name in ("precision", "recall", "f1")
        for average in ("macro", "weighted")
    } | {
        "accuracy": sk.accuracy_score(y, constant.argmax(axis=1)),
        "balanced_accuracy": sk.balanced_accuracy_score(*shuffled),
        "mcc": sk.matthews_corrcoef(*shuffled),
        "kappa": sk.cohen_kappa_score(*shuffled),
        **{f"top_{k}_accuracy": sk.top_k_accuracy_score(y, constant, k=k) for k in (2, 3, 5)},
        "roc_auc_macro": sk.roc_auc_score(y, constant, multi_class="ovr"),
        "roc_auc_hand_till": sk.roc_auc_score(y, constant, multi_class="ovo"),
        "brier": ((constant - np.eye(7)[y]) ** 2).sum(axis=1).mean(),
        "log_loss": sk.log_loss(y, constant),
    }
    assert baselines(truth=y, score=s) == approx(expected)
