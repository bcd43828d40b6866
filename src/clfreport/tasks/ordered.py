"""Many classes that are grades, so that some errors are worse than others."""

from dataclasses import replace

from clfreport.results.comparison import delta_test, distance_test
from clfreport.stats.metrics import ORDERED
from clfreport.tasks import multiclass

TASK = replace(
    multiclass.TASK,
    metrics=ORDERED,
    headline={
        "accuracy": "exactly right",
        "within_one": "right or nearly",
        "kappa_quadratic": "agreement past luck",
        "balanced_accuracy": "every grade alike",
    },
    deciding=("kappa_quadratic", "accuracy"),
    leaderboard=("kappa_quadratic", "accuracy", "within_one", "mean_absolute_error", "f1_macro"),
    tests={
        "kappa_quadratic": delta_test("kappa_quadratic"),
        "within_one": delta_test("within_one"),
        "mean_absolute_error": distance_test,
        **multiclass.TASK.tests,
    },
    group_columns=("accuracy", "within_one", "kappa_quadratic"),
    group_tests=("accuracy", "within_one"),
    voice="grading",
    sections=multiclass.TASK.sections.replace("class_grid", "grade_grid"),
)
