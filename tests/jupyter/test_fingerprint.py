"""An evaluation's fingerprint changes with its data and options, and with nothing else."""

import numpy as np
import pytest
from samples import DATA, binary, stacked

import clfreport
from clfreport.jupyter.fingerprint import fingerprint_of


def fingerprint(source, **options):
    return fingerprint_of(clfreport.evaluate(source, **options)._analysis, options.get("metrics", {}))


def label_sets():
    return {"y_true": [["a", "b"], ["b"], ["c"]] * 20, "y_pred": [["a"], ["b", "c"], ["c"]] * 20}


def grouped():
    return binary().assign(shop=np.resize(["x", "y"], 300), w=np.resize([1, 2, 3], 300))


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (binary, {}),
        (label_sets, {}),
        (grouped, {"by": "shop", "weight": "w"}),
        (lambda: stacked("arm", id="patient_id"), {"model": "arm"}),
        (lambda: DATA / "digits.csv", {}),
        (lambda: DATA / "fraud.csv", {"by": "auto", "min_recall": 0.8}),
    ],
)
def test_the_same_input_gives_the_same_fingerprint(make, options):
    assert fingerprint(make(), **options) == fingerprint(make(), **options)
    assert fingerprint(make(), **options) != fingerprint(make(), **options, confidence_level=0.9)


@pytest.mark.parametrize(("column", "value"), [("y_true", 1), ("y_score", 0.123), ("shop", "x"), ("w", 9)])
def test_one_changed_cell_gives_another(column, value):
    changed = grouped()
    changed.loc[changed.index[changed[column] != value][70], column] = value
    assert fingerprint(changed, by="shop", weight="w") != fingerprint(grouped(), by="shop", weight="w")


def test_a_metric_of_ones_own_counts_by_what_it_computes(frame):
    def priced(price):
        return fingerprint(frame, metrics={"profit": lambda tp, fp, fn, tn: price * tp - fp})

    assert priced(5) == priced(5) != priced(6)
