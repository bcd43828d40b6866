"""sklearn-evaluation's standard classifier report."""

import sys

import numpy as np
import pandas as pd
from sklearn_evaluation import ClassifierEvaluator

frame = pd.read_csv(sys.argv[1])
scores = frame["y_score"].to_numpy()
evaluator = ClassifierEvaluator(
    y_true=frame["y_true"].to_numpy(),
    y_pred=frame["y_pred"].to_numpy(),
    y_score=np.column_stack([1 - scores, scores]),
    target_names=["0", "1"],
    estimator_name="model",
)
template = """
# Report
{{e.confusion_matrix()}}
{{e.roc()}}
{{e.precision_recall()}}
"""
evaluator.make_report(template).save(sys.argv[2])
