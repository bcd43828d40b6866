"""Make the example predictions in notebooks/data. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clfreport

DATA = Path(__file__).with_name("data")


def out_of_fold(dataset, strength):
    """Each row is scored by a logistic regression that did not see it."""
    model = make_pipeline(StandardScaler(), LogisticRegression(C=strength, max_iter=1000))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, dataset.data, dataset.target, cv=folds, method="predict_proba")
    names = np.asarray(dataset.target_names)
    frame = pd.DataFrame(probabilities, columns=[f"prob_{name}" for name in names])
    frame.insert(0, "actual", names[dataset.target])
    return frame


if __name__ == "__main__":
    examples = {
        "fraud": clfreport.simulated_fraud(),
        "breast_cancer": out_of_fold(load_breast_cancer(), 1).drop(columns="prob_benign"),
        "digits": out_of_fold(load_digits(), 0.5),
    }
    for name, frame in examples.items():
        frame.to_csv(DATA / f"{name}.csv", index=False, float_format="%.5g", lineterminator="\n")
