"""What acting on the scores gains: lift, and the decision curve."""

from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.options import ScoreKind
from clfreport.plots import decision
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point, Table
from clfreport.stats.decisions import FLAGGED, PREVALENCE, RECALL, net_benefit_of
from clfreport.stats.intervals import logit
from clfreport.stats.thresholds import without_a_model
from clfreport.text import numbers, phrases
from clfreport.text.phrases import whose

TOPS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5])
DECILES = np.arange(1, 11) / 10
MANY_RISKS = 0.5  # standard errors more, since the best of many risks is partly the luckiest
RISKS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 96) / 100])


def _decision_curve(model: BinaryResult) -> Beside:
    tally, c = model.evidence.scores, model.counts
    counts = tally.counts(logit(RISKS) if tally.kind is ScoreKind.LOGIT else RISKS)
    own = net_benefit_of(counts, RISKS)
    lazy = without_a_model(c)
    flag_all = net_benefit_of(lazy["everything"].at(...), RISKS)
    prevalence = float(PREVALENCE.of(c))
    margins = [model.clearness((RISKS, 1 - RISKS), counts, rival) for rival in lazy.values()]
    is_clear = np.minimum(*margins) > model.confidence.z + MANY_RISKS
    ahead = np.flatnonzero(is_clear & (own > np.maximum(flag_all, 0) + 0.01 * prevalence))
    longest = max(np.split(ahead, np.flatnonzero(np.diff(ahead) > 1) + 1), key=len)
    title = "At no level of risk does it clearly beat flagging everything or nothing"
    if len(longest):
        lowest, highest = map(numbers.rate, RISKS[longest[[0, -1]]])
        title = f"It clearly beats flagging everything or nothing at risks from {lowest} to {highest}"
    chart = Chart(
        title,
        "Decision curve: net benefit of the model, of flagging everything and of flagging nothing, against the risk"
        " threshold.",
        partial(decision.net_benefit, risks=RISKS, model=own * 1000, flag_all=flag_all * 1000, top=prevalence * 1000),
        Layout(height=2.7, legend_rows=2),
    )
    text = (
        "Pick the risk at which you would act: 10% means that one catch is worth nine false alarms. Net catches "
        "are catches less false alarms at that price. The highest line there is the best policy."
    )
    return Beside(chart, [Point("How to read it", text)])


def _by_decile(model: BinaryResult) -> Table:
    c = model.counts
    found = model.evidence.steps.caught_in_top(DECILES)
    shares = np.diff(found, prepend=0)
    rows = [
        [
            {0: "1 (highest)", 9: "10 (lowest)"}.get(at, str(at + 1)),
            wording.count(share * c.positives),
            numbers.rate(min(1, 10 * share * c.positives / c.total)),
            f"{10 * share:.1f}×",
            numbers.rate(found[at].round(12)),
        ]
        for at, share in enumerate(shares.round(12).clip(0))
    ]
    header = ["Decile", "Positives", "Share positive", "Lift", "Found so far"]
    return Table(f"By decile of score, each of {wording.counted(c.total / 10, 'case')}", header, rows)


def build(analysis: Analysis[BinaryResult]) -> Content:
    model = analysis.focus
    steps, prevalence = model.evidence.steps, float(PREVALENCE.of(model.counts))
    found = steps.caught_in_top(TOPS)
    at = min(int(TOPS.searchsorted(max(0.05, prevalence))), len(TOPS) - 1)
    _, counts = common.curve_counts(steps, 150)
    top, share, lift = f"{TOPS[at]:.0%}", numbers.rate(found[at]), found / TOPS
    times = [f"{factor:.1f}" if factor < 10 else f"{factor:.0f}" for factor in lift]
    reviewed, caught = FLAGGED.of(counts), RECALL.of(counts)
    chart = Chart(
        f"The top {top} holds {times[at]} times its share of the positives",
        f"Gains curve: positives found against cases reviewed. The top {top} holds {share} of them.",
        partial(decision.gains, reviewed=reviewed, caught=caught, prevalence=prevalence, point=(TOPS[at], found[at])),
        Layout(height=2.7, legend_rows=2),
    )
    rows = [[f"Top {t:.0%}", numbers.rate(f), f"{factor}×"] for t, f, factor in zip(TOPS, found, times, strict=True)]
    header = ["Reviewed", "Positives found", "Lift over random"]
    parts: list[Part] = [
        Beside(chart, [Table("If there is time to review only some cases", header, rows)]),
        _by_decile(model),
    ]
    if model.model.kind is not ScoreKind.RANKING:
        parts.append(Fold("Is acting on it worthwhile? The decision curve", [_decision_curve(model)]))
    lead = f"{whose(analysis)}The top {top} of cases by score holds {share} of the {phrases.positive(model)} cases."
    lead += "" if model.ranks_well else " That could be luck."
    tops = np.union1d(TOPS, DECILES)
    frame = {"reviewed": tops, "found": steps.caught_in_top(tops), "lift": steps.caught_in_top(tops) / tops}
    return Content(lead, parts, lambda: frame)


TOPIC = common.Topic(
    "gains",
    "What does it gain?",
    build,
    common.needs_ranking,
    uses_scores=True,
    folded=lambda analysis: "" if analysis.options.max_flagged else "Gains and lift",
)
