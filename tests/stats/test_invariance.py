"""What must not change any metric."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import binary, flat, multiclass, result, values


@pytest.fixture(params=["binary", "multiclass"])
def table(request):
    if request.param == "binary":
        return binary(decimals=2)
    truth, shares = multiclass()
    return pd.DataFrame(shares).add_prefix("prob_").assign(y_true=truth)


def everything(source, **options):
    model = result(source, **options)["models"][0]
    return flat({part: model[part] for part in ("metrics", "per_class", "confusion", "thresholds")})


def test_row_order(table):
    assert everything(table.sample(frac=1, random_state=0)) == approx(everything(table))


def test_column_order(table):
    assert everything(table[table.columns[::-1]]) == approx(everything(table))


def test_a_count_is_as_many_rows(table):
    table["cases"] = np.random.default_rng(0).integers(0, 4, len(table))
    repeated = table.loc[table.index.repeat(table.cases)].drop(columns="cases")
    assert everything(table, count="cases") == approx(everything(repeated))


def test_whole_weights_give_the_values_of_repeats(table):
    table["w"] = np.random.default_rng(0).integers(1, 4, len(table))
    assert values(table, weight="w") == approx(values(table.loc[table.index.repeat(table.w)]))


def test_even_weights_change_no_interval(table):
    def metrics(**options):
        return flat(result(table.assign(w=0.25), **options)["models"][0]["metrics"])

    assert metrics(weight="w") == approx(metrics())


def test_renamed_labels(table):
    names = dict(enumerate(["w", "x", "y", "z"]))
    renamed = table.rename(columns={f"prob_{code}": f"prob_{name}" for code, name in names.items()})
    for column in {"y_true", "y_pred"} & set(table):
        renamed[column] = table[column].map(names)
    assert values(renamed) == approx(values(table))


def test_logits_are_their_probabilities(frame):
    logits = frame.assign(y_score=np.log(frame.y_score / (1 - frame.y_score))).drop(columns="y_pred")
    assert values(logits, score_kind="logit") == approx(values(frame))


def test_a_rising_transform_keeps_the_ranking(frame):
    stretched = values(frame.assign(y_score=np.exp(9 * frame.y_score)))
    defined = {name: value for name, value in stretched.items() if value is not None}
    assert "roc_auc" in defined and "brier" not in defined
    assert defined == approx({name: values(frame)[name] for name in defined})


def test_each_segment_is_its_rows_evaluated_alone(table):
    table["shop"] = np.resize(["a", "b", "c", None], len(table))
    groups = result(table, by="shop")["segments"]["shop"]
    assert list(groups) == ["a", "b", "c", "(missing)"]
    for name, rows in table.groupby(table.shop.fillna("(missing)")):
        alone = result(rows)["models"][0]
        assert groups[name]["n"] == len(rows)
        for part in ("metrics", "confusion", "per_class"):
            assert flat(groups[name]["models"][0][part]) == approx(flat(alone[part]))
