"""Three classes or more, of which each case has one."""

from clfreport.results.comparison import bootstrap_test, brier_test, delong_test, mcnemar_test
from clfreport.results.multiclass import MulticlassResult
from clfreport.results.task import Task
from clfreport.stats.decisions import f1_of
from clfreport.stats.metrics import MULTICLASS
from clfreport.stats.multiclass import macro, mean_recall_of
from clfreport.stats.own_metrics import averaged_over_classes

TASK = Task(
    name="multiclass",
    result=MulticlassResult,
    metrics=MULTICLASS,
    own_statistic=averaged_over_classes,
    auc="roc_auc_macro",
    headline={
        "accuracy": "cases it gets right",
        "balanced_accuracy": "every class alike",
        "f1_macro": "average over classes",
        "roc_auc_macro": "how well it ranks",
        "kappa": "agreement past luck",
    },
    deciding=("accuracy",),
    leaderboard=("accuracy", "balanced_accuracy", "f1_macro", "roc_auc_macro", "brier"),
    tests={
        "roc_auc_macro": delong_test,
        "accuracy": mcnemar_test(),
        "balanced_accuracy": bootstrap_test(mean_recall_of),
        "f1_macro": bootstrap_test(macro(f1_of)),
        "brier": brier_test,
    },
    group_columns=("accuracy", "balanced_accuracy", "f1_macro"),
    group_gaps=("accuracy",),
    group_tests=("accuracy",),
    slice_tests={"accuracy": None},
    voice="sorting",
    sections="summary comparison class_grid class_metrics classes class_roc class_f1 probabilities folds segments",
    other_sections="it is for two classes; the positive option sets one class against the rest",
)
