"""Two classes, of which one is to be detected."""

from clfreport.results.binary import BinaryResult
from clfreport.results.comparison import Test, bootstrap_test, brier_test, delong_test, mcnemar_test
from clfreport.results.task import Task
from clfreport.stats.decisions import PRECISION, Formula, balanced_accuracy_of, f1_of
from clfreport.stats.metrics import BINARY
from clfreport.stats.own_metrics import of_two_classes


def _of_positive_class(formula: Formula) -> Test:
    return bootstrap_test(lambda counts: formula(counts.at((..., 1))))


TASK = Task(
    name="binary",
    result=BinaryResult,
    metrics=BINARY,
    own_statistic=of_two_classes,
    auc="roc_auc",
    headline={
        "recall": "positives caught",
        "precision": "alerts that are right",
        "f1": "both in one number",
        "roc_auc": "how well it ranks",
        "balanced_accuracy": "both classes alike",
    },
    deciding=("roc_auc", "balanced_accuracy", "accuracy"),  # accuracy would reward flagging nothing
    leaderboard=("roc_auc", "recall", "precision", "f1", "balanced_accuracy", "brier"),
    tests={
        "roc_auc": delong_test,
        "accuracy": mcnemar_test(),
        "recall": mcnemar_test(1),
        "specificity": mcnemar_test(0),
        "balanced_accuracy": _of_positive_class(balanced_accuracy_of),
        "precision": _of_positive_class(PRECISION.of),
        "f1": _of_positive_class(f1_of),
        "brier": brier_test,
    },
    group_columns=("roc_auc", "recall", "precision", "false_positive_rate", "share_flagged"),
    group_gaps=("recall", "false_positive_rate", "share_flagged"),
    group_tests=("roc_auc", "recall", "specificity"),
    slice_tests={"recall": 1, "specificity": 0},
    voice="detection",
    sections="summary comparison four_cells metrics roc f1 probabilities thresholds gains prevalence folds segments",
    other_sections="there are only two classes",
)
