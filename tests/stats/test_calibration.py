"""The bands of probability, and the test behind `miscalibrated`."""

import numpy as np
import pytest
from pytest import approx
from samples import codes, finding
from scipy import stats
from scipy.optimize import isotonic_regression
from scipy.special import chdtrc

import clfreport
from clfreport.stats.intervals import chi_squared_p
from clfreport.stats.isotonic import isotonic_rows


def outcomes(said, happens, rows):
    """For each probability given, `rows` cases of which exactly that other share are positive."""
    truth = np.concatenate([np.arange(rows) < round(rows * share) for share in happens])
    return {"truth": truth, "score": np.repeat(said, rows)}


def test_bands_match_a_group_by(frame):
    bands = clfreport.evaluate(frame).calibration().frame
    groups = frame.groupby(np.searchsorted(bands.low, frame.y_score, "right"))
    assert bands.cases.tolist() == groups.size().tolist()
    assert bands.said.tolist() == approx(groups.y_score.mean().tolist())
    assert bands.observed.tolist() == approx(groups.y_true.mean().tolist())
    assert (bands.high > groups.y_score.max().to_numpy()).all()


@pytest.mark.parametrize("positives", range(132, 144))
def test_one_band_is_a_chi_squared_test_at_half_the_level(positives):
    p = stats.chisquare([positives, 400 - positives], [116, 284]).pvalue
    assert ("miscalibrated" in codes(**outcomes([0.29], [positives / 400], 400))) == (p < 0.025)


def test_a_fault_that_no_line_shows_is_found_in_the_bands():
    given = outcomes([0.15, 0.35, 0.55, 0.75], [0.2, 0.2, 0.7, 0.7], 300)
    assert "when it says about 35%, it happens 20% of the time" in finding("miscalibrated", **given)


@pytest.mark.parametrize(
    ("shift", "slope", "is_fault"),
    [
        (0.1, 1, False),
        (0.28, 1, True),
        (-0.28, 1, True),
        (0, 0.9, False),
        (0, 0.77, True),
        (0, 1.15, False),
        (0, 1.3, True),
    ],
)
def test_a_clear_fault_must_also_be_large_enough_to_matter(shift, slope, is_fault):
    logits = np.array([-0.4, 0, 0.4]) if slope != 1 else np.array([-5.0, -4.5, -4])
    given = outcomes(stats.logistic.cdf(logits), stats.logistic.cdf(shift + slope * logits), 60_000)
    assert ("miscalibrated" in codes(**given)) == is_fault


def test_the_band_of_chance_has_binomial_limits():
    section = clfreport.evaluate(**outcomes([0.2, 0.8], [0.2, 0.8], 400)).calibration()
    x, y = section.figure.axes[0].collections[0].get_paths()[0].vertices.T
    for said in (0.2, 0.8):
        edge = y[np.isclose(x, said)]
        assert (edge.min(), edge.max()) == approx(np.array(stats.binom.interval(0.95, 400, said)) / 400, abs=0.008)


def test_weights_add_no_evidence():
    given = outcomes([0.2, 0.6], [0.3, 0.7], 40)
    assert "miscalibrated" not in codes(**given, weight=np.full(80, 100))
    assert "miscalibrated" in codes(**given, count=np.full(80, 100))


@pytest.mark.parametrize("shape", ["noisy", "rising then a fall", "ties"])
def test_isotonic_regression_agrees_with_scipy(shape):
    rng = np.random.default_rng(0)
    shares = {"noisy": rng.random((5, 400)), "ties": rng.integers(2, size=(5, 400)) * 1.0}.get(shape)
    shares = np.append(np.linspace(0.2, 1, 399), 0)[None] if shares is None else shares
    weights = np.append(rng.gamma(1, size=399), 300)
    expected = np.array([isotonic_regression(row, weights=weights).x for row in shares])
    assert isotonic_rows(shares, weights) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("freedom", [1, 2, 7, 16])
def test_the_chi_squared_tail_agrees_with_scipy(freedom):
    points = [0, 0.3, 9, 80, 5000]
    assert [chi_squared_p(freedom, value) for value in points] == approx(list(chdtrc(freedom, points)))
