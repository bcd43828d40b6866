"""Each claim that a report can make, on simulated cases where it would be false. A trial is true if it is made."""

import numpy as np
from samples import scores_for
from scipy.special import expit, logit, ndtr

import clfreport


def sound(rng, rows, prevalence=0.3, separation=1.5):
    truth = (rng.random(rows) < prevalence) * 1
    return {"truth": truth, "score": scores_for(truth, rng, separation, prevalence)}


def noise(rng, rows, prevalence=0.3):
    return {"truth": (rng.random(rows) < prevalence) * 1, "score": expit(logit(prevalence) + rng.normal(size=rows))}


def run(arrays, **options):
    return clfreport.evaluate(**arrays, **options)


def advice(arrays, **options):
    return [one["code"] for one in run(arrays, **options).to_dict()["advice"]]


def true_rates(threshold, prevalence=0.3, separation=1.5):
    cut = (logit(threshold) - logit(prevalence)) / separation + separation / 2
    caught, alarms = prevalence * ndtr(separation - cut), (1 - prevalence) * ndtr(-cut)
    return {"recall": caught / prevalence, "precision": caught / (caught + alarms)}


def assured_misses(rng, rows, name, target):
    found = run(sound(rng, rows), **{f"min_{name}": target}).to_dict()["models"][0]["thresholds"][f"min_{name}"]
    return found["assured"]["threshold"] is not None and true_rates(found["assured"]["threshold"])[name] < target


def noise_has_skill(rng, rows):
    return "is not clearly" not in run(noise(rng, rows)).metrics().content.lead


def raw_noise_goes_unflagged(rng, rows):
    return "is not clearly" not in run(noise(rng, rows), score_kind="ranking").metrics().content.lead


def noise_has_lift(rng, rows):
    return "could be luck" not in run(noise(rng, rows)).gains().content.lead


def noise_has_net_benefit(rng, rows):
    return run(noise(rng, rows)).gains().charts[1].title.startswith("It clearly beats")


def noise_has_a_saving(rng, rows):
    return "change_threshold" in advice(noise(rng, rows), cost_false_negative=3)


def the_cheapest_threshold_has_a_saving(rng, rows):
    return "change_threshold" in advice(sound(rng, rows), cost_false_negative=4, threshold=0.2)


def the_best_threshold_has_a_better_f1(rng, rows):
    cuts = np.linspace(0.05, 0.95, 181)
    rates = true_rates(cuts)
    best = cuts[np.argmin(1 / rates["recall"] + 1 / rates["precision"])]
    return "could give" in run(sound(rng, rows), threshold=best).f1_contour().charts[0].title


def a_sound_model_is_not_to_be_relied_on(rng, rows):
    return "do_not_rely" in advice(sound(rng, rows, separation=0.8), cost_false_negative=7 / 3, threshold=0.3)


def assured_recall_is_missed(rng, rows):
    return assured_misses(rng, rows, "recall", 0.9)


def assured_precision_is_missed(rng, rows):
    return assured_misses(rng, rows, "precision", 0.7)


def one_of_two_equal_models_is_cheaper(rng, rows):
    truth = sound(rng, rows)["truth"]
    scores = {name: scores_for(truth, rng) for name in "ab"}
    return "clearly beats" in run({"truth": truth, "score": scores}, cost_false_negative=5).to_dict()["verdict"]


def unequal_models_are_alike(rng, rows):
    """Their AUCs are 0.856 and 0.845."""
    truth, shared = (rng.random(rows) < 0.5) * 1, rng.normal(size=rows)
    scores = {name: 0.99 * shared + 0.141 * rng.normal(size=rows) + d * truth for name, d in (("a", 1.5), ("b", 1.435))}
    return "are alike" in run({"truth": truth, "score": scores}).to_dict()["verdict"]


def probabilities_that_are_off_are_close(rng, rows):
    arrays = sound(rng, rows)
    return "are close" in run(arrays | {"score": expit(logit(arrays["score"]) + 0.26)}).calibration().content.lead


def _with_features(rng, rows, strength):
    """The best possible model of eight features, half of which matter."""
    features = {f"x{at}": rng.normal(size=rows) for at in range(5)} | {
        f"k{at}": rng.integers(3, size=rows) for at in range(3)
    }
    risk = expit(-1.5 + strength * (features["x0"] + features["x1"] / 2 + features["x2"] / 2 + features["k0"] - 1))
    return features | {"y_true": (rng.random(rows) < risk) * 1, "y_prob": risk}


def a_sound_model_has_a_weak_slice(rng, rows):
    return bool(clfreport.evaluate(_with_features(rng, 10 * rows, 1.2), by="auto").to_dict()["slices"])


def an_equal_model_has_changed(rng, rows):
    verdict = run(sound(rng, rows), baseline=run(sound(rng, rows))).summary().content.lead
    return "is not clearly different" not in verdict


def assured_specificity_is_missed(rng, rows):
    found = run(sound(rng, rows), min_specificity=0.9).to_dict()["models"][0]["thresholds"]["min_specificity"]
    cut = found["assured"]["threshold"]
    return cut is not None and ndtr((logit(cut) - logit(0.3)) / 1.5 + 0.75) < 0.9


def the_cost_of_amounts_is_outside_its_interval(rng, rows):
    found = run(sound(rng, rows), cost_false_negative=rng.lognormal(0, 1, rows), cost_false_positive=0).metric(
        "cost_per_case"
    )
    return not found.low <= 0.3 * (1 - true_rates(0.5)["recall"]) * np.exp(0.5) <= found.high


def the_cheapest_threshold_for_amounts_has_a_saving(rng, rows):
    amounts = 4 * rng.lognormal(-0.5, 1, rows)
    return "change_threshold" in advice(sound(rng, rows), cost_false_negative=amounts, threshold=0.2)


def _two_base_rates(rng, rows, labels):
    first, second = sound(rng, rows, 0.45), sound(rng, rows, 0.15)
    truth, score = (np.concatenate([first[part], second[part]]) for part in first)
    given = {"predicted": (score >= 0.5) * 1} if labels else {"score": score}
    return "watch_group" in advice({"truth": truth, **given}, by=np.repeat(["a", "b"], rows))


def a_rarer_outcome_is_a_weak_group(rng, rows):
    return _two_base_rates(rng, rows, labels=False)


def a_rarer_outcome_is_a_weak_group_without_scores(rng, rows):
    return _two_base_rates(rng, rows, labels=True)


def an_auc_near_1_is_outside_its_interval(rng, rows):
    found = run(sound(rng, rows, 0.5, 4.0)).metric("auc")
    return not found.low <= ndtr(4 / 2**0.5) <= found.high


def a_difference_with_15_positives_is_outside_its_interval(rng, rows):
    truth = (np.arange(rows) < 15) * 1
    scores = {name: rng.normal(d * truth) for name, d in (("a", 2.6), ("b", 1.8))}
    found = run({"truth": truth, "score": scores}).to_dict()["comparisons"][0]["metrics"]["roc_auc"]
    return not found["low"] <= ndtr(2.6 / 2**0.5) - ndtr(1.8 / 2**0.5) <= found["high"]


def the_best_thresholds_of_labels_can_be_bettered(rng, rows):
    truth = (rng.random((rows, 5)) < 0.3) * 1
    return "change_threshold" in advice({"truth": truth, "score": scores_for(truth, rng)}, threshold=0.34)


def noisy_labels_have_skill(rng, rows):
    shares = np.geomspace(0.5, 0.02, 8)
    arrays = {"truth": rng.random((rows, 8)) < shares, "predicted": rng.random((rows, 8)) < shares}
    return "is not clearly" not in run(arrays).metrics().content.lead


TRIALS = [
    a_sound_model_has_a_weak_slice,
    an_equal_model_has_changed,
    assured_specificity_is_missed,
    the_cost_of_amounts_is_outside_its_interval,
    the_cheapest_threshold_for_amounts_has_a_saving,
    the_best_thresholds_of_labels_can_be_bettered,
    noisy_labels_have_skill,
    noise_has_skill,
    raw_noise_goes_unflagged,
    noise_has_lift,
    noise_has_net_benefit,
    noise_has_a_saving,
    the_cheapest_threshold_has_a_saving,
    the_best_threshold_has_a_better_f1,
    a_sound_model_is_not_to_be_relied_on,
    assured_recall_is_missed,
    assured_precision_is_missed,
    one_of_two_equal_models_is_cheaper,
    unequal_models_are_alike,
    probabilities_that_are_off_are_close,
    a_rarer_outcome_is_a_weak_group,
    a_rarer_outcome_is_a_weak_group_without_scores,
    an_auc_near_1_is_outside_its_interval,
    a_difference_with_15_positives_is_outside_its_interval,
]


def rate(trial, rows, samples):
    return np.mean([trial(np.random.default_rng([rows, seed]), rows) for seed in range(samples)])


if __name__ == "__main__":
    for trial in TRIALS:
        print(trial.__name__, *(f"{rate(trial, rows, 400):.1%}" for rows in (100, 400, 2_000)))
