"""Seeded mixes of the features agree with a plain computation, or are refused for a stated reason."""

import os

import numpy as np
import pandas as pd
from pytest import approx
from scipy.special import expit, softmax
from sklearn import metrics

import clfreport
from clfreport.inputs.formats import table

MIXES = 3 * int(os.environ.get("CLFREPORT_EXAMPLES", 40))
CASES, NAMES = 480, np.array(["ant", "bee", "cat", "dog"])
FEATURES = ("clusters", "folds", "stacked", "weights", "silence", "by", "baseline", "streamed", "unknown")
STATED_REFUSALS = ["has several labels a row, and is too large to hold"]


def cases(rng, task):
    people = np.arange(CASES) // 6
    truth = (
        rng.random((CASES, 4)) < 0.35
        if task == "multilabel"
        else rng.integers(2 if task == "binary" else 4, size=CASES)
    )
    columns = {
        "id": rng.permutation(CASES) + 1000,
        "patient_id": people,
        "fold": people % 4,
        "w": rng.integers(1, 5, CASES) / 2,
    }
    return truth, pd.DataFrame(columns | {"site": rng.choice(["north", "south"], CASES)})


def predictions(rng, task, truth, skill, silence):
    """The columns of a file, and what they say: the classes or labels, the scores, and the rows that have no answer."""
    noise = 0.7 * rng.normal(size=(CASES // 6, 4)).repeat(6, axis=0) + 0.7 * rng.normal(size=(CASES, 4))
    silent = rng.random(CASES) < 0.06 * silence
    if task == "multilabel":
        scores = expit(noise + skill * (2 * truth - 1)).round(6)
        said = scores >= 0.5
        text = [["|".join(NAMES[row]) for row in matrix] for matrix in (truth, said)]
    else:
        width = 2 if task == "binary" else 4
        scores = softmax(noise[:, :width] + skill * np.eye(width)[truth], axis=1).round(6)
        said = scores.argmax(axis=1)
        text = [(np.array(["no", "yes"]) if task == "binary" else NAMES)[codes] for codes in (truth, said)]
    columns = {"y_true": text[0], "y_pred": np.where(silent, "I am sorry but I cannot say what that is", text[1])}
    named = {"yes": scores[:, 1]} if task == "binary" else dict(zip(NAMES, scores.T, strict=True))
    columns |= {f"prob_{name}": np.where(silent, np.nan, values) for name, values in named.items()}
    return pd.DataFrame(columns), said, scores, silent


def with_unknown(columns, truth, known):
    """The truth as a column a label, with blanks."""
    flags = pd.DataFrame(np.where(known, truth, np.nan), columns=NAMES).add_prefix("true_")
    return pd.concat([flags, columns.drop(columns="y_true")], axis=1)


def reference(task, truth, said, scores, silent, weight, known):
    kept = ~silent
    w = {"sample_weight": weight}
    if task == "multilabel":
        right = ((truth == said) | ~known).all(axis=1) & kept
        found = {"f1_micro": metrics.f1_score(truth & known, said & known & kept[:, None], average="micro", **w)}
        aucs = [
            metrics.roc_auc_score(truth[rows, label], scores[rows, label], sample_weight=weight[rows])
            for label, rows in enumerate(known.T & kept)
        ]
        found["roc_auc_macro"] = np.mean(aucs)
    elif task == "binary":
        right = (truth == said) & kept
        found = {"f1": metrics.f1_score(truth, said * kept, **w)}
        found["roc_auc"] = metrics.roc_auc_score(truth[kept], scores[kept, 1], sample_weight=weight[kept])
    else:
        right = (truth == said) & kept
        found = {"f1_macro": metrics.f1_score(truth, np.where(silent, 9, said), labels=range(4), average="macro", **w)}
        found["roc_auc_macro"] = metrics.roc_auc_score(np.eye(4)[truth][kept], scores[kept], sample_weight=weight[kept])
    if task == "ordered":
        furthest = np.where(silent, np.where(truth < 2, 3, 0), said)
        found["kappa_quadratic"] = metrics.cohen_kappa_score(truth, furthest, weights="quadratic", **w)
    return found | {"accuracy": np.average(right, weights=weight)}, right


def standard_error(values, weight, units):
    """Of a weighted mean, by the sandwich formula."""
    terms = pd.Series(weight * (values - np.average(values, weights=weight))).groupby(units).sum()
    return np.sqrt((terms**2).sum()) / weight.sum()


def check(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    task, has = (
        ["binary", "multiclass", "ordered", "multilabel"][seed % 4],
        {name: rng.random() < 0.5 for name in FEATURES},
    )
    truth, shared = cases(rng, task)
    weight = shared.w.to_numpy() if has["weights"] else np.ones(CASES)
    units = shared.patient_id.to_numpy() if has["clusters"] else np.arange(CASES)
    written = shared.drop(columns=[c for c, f in (("patient_id", "clusters"), ("fold", "folds")) if not has[f]])
    known = np.ones((CASES, 4), bool)
    if task == "multilabel" and has["unknown"]:
        known = rng.random(known.shape) < 0.6
        known[~known.any(axis=1)] = True
    files, expected, rights = {}, {}, {}
    for name, skill in {"old": 1.6, "new": 1.2}.items():
        columns, *said = predictions(rng, task, truth, skill, has["silence"])
        if not known.all():
            columns = with_unknown(columns, truth, known)
        files[name] = pd.concat([written, columns], axis=1)
        expected[name], rights[name] = reference(task, truth, *said, weight, known)
    stack = pd.concat([frame.assign(model=name) for name, frame in files.items()])
    (stack if has["stacked"] else files["new"]).sample(frac=1, random_state=seed).to_csv("new.csv", index=False)
    files["old"].to_csv("old.csv", index=False)

    options = {"weight": "w" if has["weights"] else None, "by": "site" if has["by"] else None}
    options |= {"ordered": True, "classes": NAMES} if task == "ordered" else {}
    options |= (
        {"baseline": "old" if has["stacked"] else "old.csv", "require": "accuracy.change>-1"} if has["baseline"] else {}
    )
    if not known.all():  # only the scores are read then, and a row that no model scored would be left out
        options["unanswered"] = "wrong"
    monkeypatch.setattr(table, "MEMORY_BUDGET", 0 if has["streamed"] else 10**9)
    evaluation = clfreport.evaluate("new.csv", **options)
    found, about = evaluation.to_dict(), f"seed {seed}: {task} with {[name for name in has if has[name]]}"

    assert (found["n"], found["clusters"]) == (CASES, CASES // 6 if has["clusters"] else None), about
    assert len(found["models"]) == 1 + (has["stacked"] or has["baseline"]), about
    for position, model in enumerate(found["models"]):
        name = model["name"] if model["name"] in files else "new"
        assert {key: model["metrics"][key]["value"] for key in expected[name]} == approx(expected[name]), about
        accuracy = model["metrics"]["accuracy"]
        width = (accuracy["high"] - accuracy["low"]) / 3.92 / standard_error(rights[name], weight, units)
        assert 0.95 < width < 1.35, about
        parts = {"by": shared.site == "south", "folds": shared.fold == 2}
        for feature, rows in parts.items():
            if has[feature]:
                own = (
                    model["folds"]["each"]["2"]
                    if feature == "folds"
                    else found["segments"]["site"]["south"]["models"][position]["metrics"]
                )
                assert own["accuracy"]["value"] == approx(np.average(rights[name][rows], weights=weight[rows])), about
    if has["baseline"]:
        assert found["focus"] == "new" and found["change"]["paired"], about
        assert found["requirements"][0]["value"] == approx(expected["new"]["accuracy"] - expected["old"]["accuracy"]), (
            about
        )
    assert "sorry" not in str(found) + str([section.content for section in evaluation.sections()]), about


def test_mixes(monkeypatch):
    refusals = []
    for seed in range(MIXES):
        try:
            check(seed, monkeypatch)
        except clfreport.InputError as error:
            refusals.append(f"seed {seed}: {error}")
    assert [text for text in refusals if not any(reason in text for reason in STATED_REFUSALS)] == []
    assert len(refusals) < MIXES / 5
