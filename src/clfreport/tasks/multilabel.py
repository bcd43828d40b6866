"""Any number of labels a case."""

from clfreport.results.comparison import delta_test, mcnemar_test
from clfreport.results.multilabel import MultilabelResult
from clfreport.results.task import Task
from clfreport.stats.metrics import MULTILABEL
from clfreport.stats.multilabel import unseen_variance
from clfreport.stats.own_metrics import averaged_over_labels

POOLED = ("f1_micro", "recall_micro", "precision_micro", "hamming_loss")

TASK = Task(
    name="multilabel",
    result=MultilabelResult,
    metrics=MULTILABEL,
    own_statistic=averaged_over_labels,
    auc="roc_auc_macro",
    headline={
        "recall_micro": "true labels found",
        "precision_micro": "given labels that are right",
        "f1_macro": "every label alike",
        "accuracy": "whole set right",
    },
    deciding=("f1_micro", "accuracy"),
    leaderboard=("f1_micro", "f1_macro", "recall_micro", "precision_micro", "accuracy", "roc_auc_macro"),
    tests={
        "accuracy": mcnemar_test(),
        **{name: delta_test(name) for name in POOLED},
        **{name: delta_test(name, unseen_variance) for name in ("f1_macro", "roc_auc_macro")},
    },
    group_columns=("f1_micro", "recall_micro", "precision_micro", "accuracy"),
    group_gaps=("recall_micro", "precision_micro"),
    group_tests=("f1_micro",),
    slice_tests={"accuracy": None},
    voice="tagging",
    sections="summary comparison label_grid label_metrics labels class_roc class_f1 label_thresholds folds segments",
    other_sections="it is for one label at a time, which the positive option gives",
    noun="label",
    nouns="labels",
)
