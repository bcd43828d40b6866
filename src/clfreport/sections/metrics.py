"""The metric table: value, interval, baseline and meaning."""

from clfreport import phrases, wording
from clfreport.page.parts import Content, Fold, Part
from clfreport.results.analysis import Analysis
from clfreport.results.model import MulticlassResult
from clfreport.sections.common import Topic, in_topic, metric_records, metric_table, whose

NO_SKILL = (
    "“No skill” is the best that a model can expect without looking at the cases. For recall and specificity, "
    "it is flagging the same number of cases at random."
)


def _zeros(model: MulticlassResult) -> list[str]:
    c = model.evidence.counts
    kinds = {
        "never predicted": (c.positives > 0) & (c.flagged == 0),
        "predicted but never true": (c.positives == 0) & (c.fp > 0),
    }
    said = [
        f"{wording.counted(n, 'class is', 'classes are')} {kind}"
        for kind, which in kinds.items()
        if (n := int(which.sum()))
    ]
    return (
        [f"{wording.joined(said)}. The macro averages count their undefined precision or recall as 0."] if said else []
    )


def build(analysis: Analysis) -> Content:
    model = analysis.leader
    names = in_topic(model, "main")
    if model.model.scores is None or model.model.kind == "confidence":
        names = [name for name in names if "auc" not in name and name != "average_precision"]
    defined = [name for name in names if model[name].low is not None]
    beaten = [name for name in defined if model[name].parts[1] > (model.baseline(name) or 0)]
    lead = (
        f"{whose(analysis)}It is clearly better than no skill on "
        f"{'all' if len(beaten) == len(defined) else f'{len(beaten)} of the'} {len(defined)} measures"
    )
    if 0 < len(defined) - len(beaten) <= 3:
        lead += f", but not on {wording.joined([phrases.metric_name(model, n) for n in defined if n not in beaten])}"
    parts: list[Part] = [metric_table("", model, names)]
    if isinstance(model, MulticlassResult):
        more = [name for name in in_topic(model, "weighted", "top") if model[name].value is not None]
        parts += [*_zeros(model), Fold("Weighted averages and top guesses", [metric_table("", model, more)])]
    else:
        parts.append(NO_SKILL)
    return Content(lead + ".", parts, lambda: metric_records(analysis.models, model.metrics))


TOPIC = Topic("metrics", "Metrics", build)
