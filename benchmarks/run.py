"""Print every speed ratio beside its target: python benchmarks/run.py [GROUP ...]

Linux or macOS. It needs scikit-learn, openpyxl, about 12 GB of disk in benchmarks/.work, and 25 minutes.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.csv
import simulated
from measure import SCRIPTS, output, peer, race, seconds
from sklearn import metrics

import clfreport

PEER_SCRIPTS = Path(__file__).resolve().with_name("peers")
TEMPLATE = Path(__file__).resolve().parents[1] / "templates" / "report.ipynb"
SIZES = (10_000, 1_000_000, 10_000_000)


def show(what, ours, theirs, target="", unit="s", inverse=False):
    ratio = ours / theirs if inverse else theirs / ours
    print(f"| {what} | {ours:,.2f} {unit} | {theirs:,.2f} {unit} | {ratio:.2f}x | {target} |", flush=True)


def command(path, *flags):
    return [[SCRIPTS / "clfreport", path, "-o", "ours.html", *flags]]


def papermill(notebook, path):
    return [SCRIPTS / "papermill", notebook, "run.ipynb", "-p", "predictions_path", path]


def repeats(rows):
    return 5 if rows < 10_000_000 else 2


def notebook():
    """Plain papermill on the template, against a notebook written by hand and then nbconvert."""
    for rows, target in zip(SIZES, (2, 2.5, 8), strict=True):
        path = simulated.file(rows)
        export = [SCRIPTS / "jupyter", "nbconvert", "--to", "html", "--no-input", "run.ipynb"]
        by_hand = papermill(PEER_SCRIPTS / "by_hand.ipynb", path)
        sides = [papermill(TEMPLATE, path)], [by_hand, export], [[*by_hand, "-p", "lean", "True"], export]
        ours, *others = race(sides, repeats(rows))
        for name, theirs in zip(("hand-written", "leaner"), others, strict=True):
            show(f"papermill against a {name} notebook, {rows:,} rows", ours[0], theirs[0], f"≥ {target}x")


def against(name, targets):
    script = PEER_SCRIPTS / f"with_{name.replace('-', '_')}.py"
    for rows, target in zip(SIZES, targets, strict=True):
        path = simulated.file(rows)
        turns = 1 if name == "evidently" and rows == SIZES[-1] else repeats(rows)
        ours, theirs = race([command(path), [[peer(name), script, path, "theirs.html"]]], turns)
        show(f"Command against {name}, {rows:,} rows", ours.seconds, theirs.seconds, f"≥ {target}x")
    show("Its peak memory", ours.megabytes, theirs.megabytes, "≥ 2x" * (name != "evidently"), "MB")


def in_memory():
    """AUC, average precision, Brier, log loss and the matrix. Ours include their intervals."""
    for shape, prevalence in (("plain", 0.05), ("balanced", 0.5)):
        data = simulated.binary(SIZES[-1], prevalence=prevalence)
        truth, score = data["y_true"], data["y_score"]

        def ours(truth=truth, score=score):
            evaluation = clfreport.evaluate(truth=truth, score=score)
            for name in ("roc_auc", "average_precision", "brier", "log_loss", "accuracy"):
                evaluation.metric(name)

        def theirs(truth=truth, score=score):
            metrics.roc_auc_score(truth, score)
            metrics.average_precision_score(truth, score)
            metrics.brier_score_loss(truth, score)
            metrics.log_loss(truth, score)
            metrics.confusion_matrix(truth, score >= 0.5)

        path = simulated.file(SIZES[-1], "parquet", shape)
        rapid = float(output(peer("rapidstats"), PEER_SCRIPTS / "with_rapidstats.py", path))
        what, own = f"10,000,000 rows in memory, {prevalence:.0%} positive", seconds(ours)
        show(f"Five metrics against scikit-learn, {what}", own, seconds(theirs, 1), "≥ 15x")
        show(f"Five metrics against rapidstats, {what}", own, rapid, "≥ 2x")


def many_classes():
    """All of to_dict(), against scikit-learn's values alone. It is spared Hand-Till past 10 classes."""

    def theirs(truth, shares):
        predicted = shares.argmax(axis=1)
        metrics.confusion_matrix(truth, predicted)
        metrics.classification_report(truth, predicted, output_dict=True, zero_division=0)
        for call in (metrics.balanced_accuracy_score, metrics.matthews_corrcoef, metrics.cohen_kappa_score):
            call(truth, predicted)
        metrics.roc_auc_score(truth, shares, multi_class="ovr", average=None)
        if shares.shape[1] <= 10:
            metrics.roc_auc_score(truth, shares, multi_class="ovo")
        metrics.top_k_accuracy_score(truth, shares, k=5)
        metrics.log_loss(truth, shares)
        metrics.brier_score_loss(truth, shares)

    def ours(truth, shares):
        clfreport.evaluate(truth=truth, score=shares).to_dict()

    for rows, classes in ((1_000_000, 10), (50_000, 1_000)):
        data = simulated.multiclass(rows, classes, np.random.default_rng(0))
        times = seconds(partial(ours, *data)), seconds(partial(theirs, *data), 1)
        show(f"{classes:,} classes against scikit-learn, {rows:,} rows", *times, "≥ 5x")


def loading():
    path = simulated.file(SIZES[-1])
    times = seconds(partial(clfreport.evaluate, path), 7), seconds(partial(pyarrow.csv.read_csv, path), 7)
    show("Loading and checking 10,000,000 rows of CSV, over pyarrow's read", *times, "≤ 1.5x", inverse=True)


def shapes():
    """Other kinds of input, over the plain report on a CSV of as many rows."""
    million = SIZES[1]
    kinds = [(million, "csv", "two models, 20 segments", "--by", "shop"), (million, "csv", "weights", "--weight", "w")]
    kinds += [
        (million, "csv", shape) for shape in ("text labels", "50 more columns", "heavy ties", "ids", "10 classes")
    ]
    kinds += [(million, "parquet", "plain"), (million, "jsonl", "plain"), (100_000, "xlsx", "plain")]
    kinds += [(SIZES[-1], "csv", "balanced"), (SIZES[-1], "csv", "weights", "--weight", "w")]
    for rows, suffix, shape, *flags in kinds:
        ours, plain = race([command(simulated.file(rows, suffix, shape), *flags), command(simulated.file(rows))], 2)
        target = "≤ 2x" * ("segments" in shape)
        show(f"{rows:,} rows, {suffix}, {shape}, over plain CSV", ours[0], plain[0], target, inverse=True)


FEATURES = {  # each one's options, and the most that it may take over the plain report
    "50,000 clusters": ({}, 2),
    "five stacked models": ({}, 2),
    "five repeats": ({}, 2),
    "ten labels": ({}, 4),
    "20 columns to search": ({"by": "auto"}, 4),
    "30 models": ({}, 8),
    "lists of 1,000 labels": ({}, None),
    "amounts and splits": ({"cost_false_negative": "amount", "tune_on": "split=val"}, None),
    "five grades": ({"ordered": True}, None),
}
TOO_WIDE_TO_HOLD = ("30 models", "20 columns to search")  # at ten million rows
API = "import clfreport, sys; clfreport.evaluate(sys.argv[1], **eval(sys.argv[2])).report().save('ours.html')"


def interfaces(path, options):
    """The command, papermill and the API."""
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]
    parameters = [word for name, value in options.items() for word in ("-p", name, str(value))]
    api = [sys.executable, "-c", API, path, repr(options)]
    return command(path, *flags), [[*papermill(TEMPLATE, path), *parameters]], [api]


def features():
    """Each through each interface, over the plain report of as many rows; and its growth with ten times the rows."""
    print("\n| Feature | 10,000 rows | 1,000,000 rows | Target | Memory | 10x rows: time, memory |\n|" + " --- |" * 6)
    plain = {rows: race(interfaces(simulated.file(rows), {}), 3) for rows in SIZES[:2]}
    for shape, (options, target) in FEATURES.items():
        costs = {rows: race(interfaces(simulated.file(rows, shape=shape), options), 2) for rows in plain}
        ratios = [
            " / ".join(f"{a.seconds / b.seconds:.1f}x" for a, b in zip(costs[n], plain[n], strict=True)) for n in plain
        ]
        sizes = (100_000, SIZES[1]) if shape in TOO_WIDE_TO_HOLD else SIZES[1:]
        small, large = race([interfaces(simulated.file(rows, shape=shape), options)[0] for rows in sizes], 1)
        growth = f"{large.seconds / small.seconds:.1f}x, {large.megabytes / small.megabytes:.1f}x"
        memory = f"{costs[SIZES[1]][0].megabytes:,.0f} MB"
        print("|", " | ".join([shape, *ratios, f"≤ {target}x" if target else "", memory, growth]), "|", flush=True)


def scale():
    large, small = race([command(simulated.parts(10)), command(simulated.parts(1))], 2)
    show("100,000,000 rows of Parquet, over 10,000,000", large.seconds, small.seconds, "≤ 12x", inverse=True)
    show("Its peak memory", large.megabytes, small.megabytes, "under 2,000 MB", "MB", inverse=True)


GROUPS = {
    "notebook": notebook,
    "sklearn-evaluation": partial(against, "sklearn-evaluation", (2, 2.5, 6)),
    "evidently": partial(against, "evidently", (2, 4, 20)),
    "in-memory": in_memory,
    "many-classes": many_classes,
    "loading": loading,
    "shapes": shapes,
    "scale": scale,
    "features": features,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        raise SystemExit(f"No group {unknown.pop()}. The groups are {', '.join(GROUPS)}.")
    print("| Measure | clfreport | Other | Ratio | Target |\n| --- | ---: | ---: | ---: | --- |")
    for group in sys.argv[1:] or GROUPS:
        GROUPS[group]()
