"""Seeded simulations of how often intervals cover and findings misfire: python benchmarks/simulation.py [SAMPLES]

Exits 1 if an interval covers under 92%, or a false finding passes 5% by more than the simulation's own error.
With the word `clusters`, `labels`, `unknown` or `grades`, it prints the same rates for that kind of rows instead.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.special import expit, logit, ndtr
from simulated import honest_scores, multiclass

import clfreport

SAMPLES = next((int(word) for word in sys.argv[1:] if word.isdigit()), 2_000)
POPULATION = 4_000_000
# Rows, share of positives, and how far apart the classes' signals are.
BINARY = [(60, 1 / 3, 1.5), (200, 0.1, 1.0), (200, 0.1, 2.5), (2_000, 0.01, 2.2), (500, 0.3, 1.5), (5_000, 0.05, 2.0)]
# Rows, classes, separation.
MULTICLASS = [(60, 3, 1.5), (200, 10, 2.5), (1_000, 5, 3.0), (1_000, 50, 3.0)]
# Clusters, the most rows in one, classes, and whether a cluster has one truth.
CLUSTERED = [
    (20, 20, 2, True),
    (60, 20, 2, True),
    (200, 6, 2, False),
    (40, 60, 2, False),
    (40, 20, 4, True),
    (150, 10, 4, False),
]


def clustered_sample(clusters, most, classes, one_truth, rng):
    """Rows of a cluster share most of their noise. The probabilities are honest, and the models equally good."""
    who = np.repeat(np.arange(clusters), rng.integers(1, most + 1, clusters))
    truth = rng.integers(classes, size=clusters)[who] if one_truth else rng.integers(classes, size=len(who))

    def scores():
        noise = 0.8 * rng.normal(size=(clusters, classes))[who] + 0.6 * rng.normal(size=(len(who), classes))
        odds = np.exp(1.2 * (noise + 1.2 * np.eye(classes)[truth]))
        return odds / odds.sum(axis=1, keepdims=True)

    sites = np.array(list("wxyz"))[rng.integers(4, size=clusters)]
    return {"truth": truth, "score": {"a": scores(), "b": scores()}, "cluster": who, "by": sites[who]}


def labelled_sample(rows, labels, rarest, rng):
    """Labels go together, and a case that is hard is hard for every label."""
    shares = np.geomspace(0.4, rarest, labels)
    truth = ndtr(0.5 * rng.normal(size=(rows, 1)) + 0.866 * rng.normal(size=(rows, labels))) < shares

    def scores():
        noise = 0.6 * rng.normal(size=(rows, 1)) * (2 * truth - 1) + 0.8 * rng.normal(size=truth.shape)
        return expit(logit(shares) + 2 * (noise + 2 * (truth - 0.5)))

    return {"truth": truth, "score": {"a": scores(), "b": scores()}, "by": rng.choice(list("wxyz"), rows)}


def hidden(sample, share, rng):
    """Each true label becomes unknown with the same chance. A row with none left is dropped."""
    is_unknown = rng.random(sample["truth"].shape) < share
    rows = ~is_unknown.all(axis=1)
    scores = {name: own[rows] for name, own in sample["score"].items()}
    return {"truth": np.where(is_unknown, -1, sample["truth"])[rows], "score": scores, "by": sample["by"][rows]}


def partly_known_sample(rows, labels, rarest, unknown, rng):
    return hidden(labelled_sample(rows, labels, rarest, rng), unknown, rng)


def graded_sample(rows, grades, blur, rng):
    truth = rng.binomial(grades - 1, 0.5, rows)

    def said():
        return (truth + blur * rng.standard_t(4, rows)).round().clip(0, grades - 1).astype(int)

    arrays = {"truth": truth, "predicted": {"a": said(), "b": said()}, "by": rng.choice(list("wxyz"), rows)}
    return arrays | {"ordered": True, "classes": list(range(grades))}


# Rows, labels, and the share of the rarest.
LABELLED = [(60, 3, 0.2), (200, 6, 0.1), (1_000, 20, 0.02), (200, 20, 0.01), (1_000, 80, 0.003)]
KINDS = {
    "clusters": (clustered_sample, CLUSTERED),
    "labels": (labelled_sample, LABELLED),
    # The same, and the share of the labels that are unknown.
    "unknown": (partly_known_sample, [(*setting, share) for share in (0.3, 0.7) for setting in LABELLED[:4]]),
    # Rows, grades, and the spread of the errors.
    "grades": (graded_sample, [(40, 3, 0.4), (80, 5, 0.6), (300, 5, 0.25), (1_000, 10, 1.0)]),
}
CLAIMS = ("clearly beats", "is weaker where", "a: Its probabilities cannot", "grades too")


def binary_sample(rows, prevalence, separation, rng):
    truth = rng.random(rows) < prevalence
    return {"truth": truth, "score": honest_scores(truth, prevalence, separation, rng)}


def multiclass_sample(rows, classes, separation, rng):
    return dict(zip(("truth", "score"), multiclass(rows, classes, rng, separation), strict=True))


def estimates(result):
    model = result["models"][0]
    found = model["metrics"] | {
        f"{name} at another prevalence": e for name, e in (model["at_prevalence"] or {}).items()
    }
    if result["task"] != "binary":
        found |= {f"{name} of a class": e for name, e in model["per_class"]["0"].items()}
    for pair in result["comparisons"]:
        found |= {f"difference in {name}": e for name, e in pair["metrics"].items()}
    return {name: e for name, e in found.items() if e["low"] is not None and name != "answered"}


def cover(job):
    """For one setting: each interval's coverage, and how often honest probabilities were called miscalibrated."""
    is_binary, (rows, *shape) = job
    rng = np.random.default_rng([rows, *(int(100 * part) for part in shape)])

    def result(size):
        if not is_binary:
            return clfreport.evaluate(**multiclass_sample(size, *shape, rng)).to_dict()
        sample = binary_sample(size, *shape, rng)
        sample["score"] = {"a": sample["score"], "b": honest_scores(sample["truth"], shape[0], 0.8 * shape[1], rng)}
        threshold = max(0.1, shape[0])
        return clfreport.evaluate(**sample, threshold=threshold, prevalence=shape[0] / 2).to_dict()

    truth = estimates(result(POPULATION if is_binary else POPULATION // 4))
    hits, alarms = defaultdict(list), []
    for _ in range(SAMPLES):
        sample = result(rows)
        for name, found in estimates(sample).items():
            if name in truth:
                hits[name].append(found["low"] <= truth[name]["value"] <= found["high"])
        flagged = [f["text"] for f in sample["findings"] if f["code"] == "miscalibrated"]
        alarms.append(any(not text.startswith("b:") for text in flagged))
    return {name: np.mean(covered) for name, covered in hits.items()}, np.mean(alarms)


def true_values(draw, setting, rng):
    def of(population):
        return estimates(clfreport.evaluate(**population | {"cluster": None, "by": None}).to_dict())

    if draw is not partly_known_sample:
        rest = (1, *setting[2:]) if draw is clustered_sample else setting[1:]
        return of(draw(POPULATION // 4, *rest, rng))
    # The target is the value with every label known, except for the metrics that go by a row's known labels.
    population = labelled_sample(POPULATION // 16, *setting[1:3], rng)
    partly = of(hidden(population, setting[3], rng))
    return of(population) | {name: partly[name] for name in ("accuracy", "accuracy_when_answered", "f1_samples")}


def cover_kind(job):
    """For one setting with two equal models: each interval's coverage, and how often each claim was made."""
    draw, setting = job
    rng = np.random.default_rng([int(100 * part) for part in setting])
    truth = true_values(draw, setting, rng)
    hits, claims = defaultdict(list), defaultdict(list)
    for _ in range(SAMPLES):
        evaluation = clfreport.evaluate(**draw(*setting, rng))
        for name, found in estimates(evaluation.to_dict()).items():
            hits[name].append(found["low"] <= (0 if "difference" in name else truth[name]["value"]) <= found["high"])
        for claim in CLAIMS:
            claims[claim].append(claim in str(evaluation))
    return {name: np.mean(flags) for name, flags in (hits | claims).items()}


def print_kind(draw, settings):
    with ProcessPoolExecutor() as pool:
        rates = list(pool.map(cover_kind, [(draw, setting) for setting in settings]))
    print("| Interval or claim | " + " | ".join(map(str, settings)) + " |\n| --- |" + " ---: |" * len(settings))
    for name in dict.fromkeys(name for one in rates for name in one):
        print(f"| {name} | " + " | ".join(f"{one[name]:.1%}" if name in one else "" for one in rates) + " |")


def equal_models(rng, rows, models, labels=False, paired=True):
    def sample():
        return binary_sample(rows, 0.2, 1.5, rng)

    first = sample()
    if paired:
        scores = {f"m{at}": honest_scores(first["truth"], 0.2, 1.5, rng) for at in range(models)}
        given = {"predicted": {name: s >= 0.3 for name, s in scores.items()}} if labels else {"score": scores}
        evaluation = clfreport.evaluate(truth=first["truth"], **given)
    else:
        evaluation = clfreport.evaluate([first, *(sample() for _ in range(models - 1))])
    return "clearly beats" in str(evaluation)


def equal_segments(rng, rows, groups, classes=2):
    sample = binary_sample(rows, 0.2, 1.5, rng) if classes == 2 else multiclass_sample(rows, classes, 2, rng)
    names = np.array([f"g{at}" for at in range(groups)])
    return "is weaker where" in str(clfreport.evaluate(**sample, by=names[rng.integers(groups, size=rows)]))


NULLS = {
    "2 equal models, 100 rows": (equal_models, 100, 2),
    "2 equal models, 2,000 rows": (equal_models, 2_000, 2),
    "6 equal models, 500 rows": (equal_models, 500, 6),
    "2 equal models, labels only, 300 rows": (equal_models, 300, 2, True),
    "2 equal models, different rows, 300 each": (equal_models, 300, 2, False, False),
    "3 equal segments, 300 rows": (equal_segments, 300, 3),
    "5 equal segments, 5,000 rows": (equal_segments, 5_000, 5),
    "40 equal segments, 3,000 rows": (equal_segments, 3_000, 40),
    "10 equal segments, 4 classes, 1,000 rows": (equal_segments, 1_000, 10, 4),
}


def false_verdicts(name):
    trial, *arguments = NULLS[name]
    rng = np.random.default_rng(list(NULLS).index(name))
    return np.mean([trial(rng, *arguments) for _ in range(SAMPLES)])


def main():
    jobs = [(True, setting) for setting in BINARY] + [(False, setting) for setting in MULTICLASS]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(cover, jobs))
        false = dict(zip(NULLS, pool.map(false_verdicts, NULLS), strict=True))
    coverage = defaultdict(list)
    for (is_binary, _), (rates, _) in zip(jobs, results, strict=True):
        for name, rate in rates.items():
            coverage["two" if is_binary else "many", name].append(rate)
    print("| Classes | Interval | Lowest coverage | Highest |\n| --- | --- | ---: | ---: |")
    for (task, name), rates in coverage.items():
        print(f"| {task} | {name} | {min(rates):.1%} | {max(rates):.1%} |")
    false["`miscalibrated` on honest probabilities, worst setting"] = max(alarms for _, alarms in results)
    print("\n| Nothing to find | False verdicts |\n| --- | ---: |")
    for name, rate in false.items():
        print(f"| {name} | {rate:.1%} |")
    allowed = 0.05 + 2 * np.sqrt(0.05 * 0.95 / SAMPLES)
    return int(min(map(min, coverage.values())) < 0.92 or max(false.values()) > allowed)


if __name__ == "__main__":
    kind = next((word for word in sys.argv[1:] if word in KINDS), None)
    sys.exit(print_kind(*KINDS[kind]) if kind else main())
