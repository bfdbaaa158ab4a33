import json
from pathlib import Path

import numpy as np
import pytest
import simulation
from hypothesis import given, strategies as st
from scipy import stats
from sklearn import metrics

from benchmark.stats.bootstrap import Column, draw_counts
from benchmark.stats.delong import delong, holm
from benchmark.stats.metrics import measure
from benchmark.stats.ranks import auroc, best_threshold, within_groups

PROC = json.loads((Path(__file__).parent / "data/proc.json").read_text())
seeds = st.integers(0, 10**6)


def case(seed, count=60):
    random = np.random.default_rng(seed)
    truth = np.r_[0, 1, random.integers(0, 2, count - 2)]
    return truth, np.round(random.random(count) * 0.7 + 0.3 * truth, random.integers(1, 5)), np.arange(count) // 3


def pairs(truth, patients, *entries):
    truth = np.reshape(truth, (len(truth), -1)).astype(float)
    return delong(truth, np.asarray(patients), [np.reshape(e, (-1, *truth.shape)).astype(float) for e in entries])[0]


def measured(truth, *scores, **options):
    patients = np.arange(len(truth))
    scores = np.array(scores, float)[..., None]
    return measure(np.array(truth, float)[:, None], patients, draw_counts(len(truth), 400), scores, **options)


@given(seeds)
def test_every_metric_equals_scikit_learns_in_the_sample_and_in_a_draw(seed):
    truth, scores, patients = case(seed)
    counts = draw_counts(20, 3, seed)
    column, called = Column(truth == 1, patients, counts), scores >= 0.5
    ours = column.ranking(scores) | column.at_threshold(called) | column.calibration(scores)
    assert auroc(truth, scores) == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-12)
    for draw in (0, 2):
        rows = np.repeat(np.arange(60), counts[patients, draw])
        y, s, c = truth[rows], scores[rows], called[rows]
        bins = np.minimum((s * 10).astype(int), 9)
        expected = {
            "auroc": metrics.roc_auc_score(y, s),
            "average_precision": metrics.average_precision_score(y, s),
            "accuracy": metrics.accuracy_score(y, c),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, c),
            "sensitivity": metrics.recall_score(y, c),
            "specificity": metrics.recall_score(y, c, pos_label=0),
            "precision": metrics.precision_score(y, c),
            "npv": metrics.precision_score(y, c, pos_label=0),
            "f1": metrics.f1_score(y, c),
            "negative_f1": metrics.f1_score(y, c, pos_label=0),
            "brier": metrics.brier_score_loss(y, s),
            "calibration_error": sum(
                (bins == b).mean() * abs(s[bins == b].mean() - y[bins == b].mean()) for b in set(bins)
            ),
        }
        assert {name: values[draw] for name, values in ours.items()} == pytest.approx(expected, abs=1e-12)


@given(seeds)
def test_the_threshold_has_the_best_balanced_accuracy(seed):
    truth, scores, _ = case(seed)
    false, true, _ = metrics.roc_curve(truth, scores)
    found = metrics.balanced_accuracy_score(truth, scores >= best_threshold(truth, scores))
    assert found == pytest.approx((1 + (true - false).max()) / 2)


@pytest.mark.parametrize("name", PROC)
def test_delong_equals_proc(name):
    given_ = PROC[name]
    found = pairs(given_["y"], range(len(given_["y"])), given_["a"], given_["b"])
    assert found.diff[0, 1] == pytest.approx(given_["auroc"][0] - given_["auroc"][1], abs=1e-12)
    assert found.z[0, 1] == pytest.approx(given_["z"], abs=1e-9)
    assert found.p[0, 1] == pytest.approx(given_["p"], abs=1e-9)


@given(seeds)
def test_clustered_variance_is_obuchowskis_formula_written_out(seed):
    truth, a, patients = case(seed)
    b = np.random.default_rng(seed + 1).random(60).round(1)
    psi = sum(sign * (np.sign(s[truth == 1, None] - s[truth == 0]) + 1) / 2 for sign, s in ((1, a), (-1, b)))
    m, n = psi.shape
    sick, well = patients[truth == 1], patients[truth == 0]
    v10 = np.array([(psi.mean(axis=1) - psi.mean())[sick == i].sum() for i in range(20)])
    v01 = np.array([(psi.mean(axis=0) - psi.mean())[well == i].sum() for i in range(20)])
    i10, i01 = len(set(sick)), len(set(well))
    s10, s01 = i10 / (i10 - 1) / m * v10 @ v10, i01 / (i01 - 1) / n * v01 @ v01
    variance = s10 / m + s01 / n + 2 * (20 / 19 * v10 @ v01) / (m * n)
    assert pairs(truth, patients, a, b).se[0, 1] ** 2 == pytest.approx(variance)


def test_repeating_each_patients_image_adds_no_evidence():
    truth, a, b = (np.array(PROC["ties"][key]) for key in "yab")
    tripled = pairs(truth.repeat(3), np.arange(200).repeat(3), a.repeat(3), b.repeat(3))
    assert tripled.z[0, 1] == pytest.approx(PROC["ties"]["z"])


def test_the_mean_over_labels_allows_for_their_correlation():
    truth, a, b = (np.column_stack([PROC["ties"][key]] * 2) for key in "yab")
    assert pairs(truth, range(200), a, b).z[0, 1] == pytest.approx(PROC["ties"]["z"])


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_seeds_add_their_variance():
    truth, a, b = (np.array(PROC["no ties"][key]) for key in "yab")
    noise = np.random.default_rng(0).normal(size=120)
    each = [auroc(truth, scores) for scores in (a, b, noise)]
    found = pairs(truth, range(120), [a, b, noise], b)
    assert found.diff[0, 1] == pytest.approx(np.mean(each) - each[1])
    assert found.se[0, 1] ** 2 > np.var(each, ddof=1) / 3
    assert found.p[0, 1] > 2 * stats.norm.sf(abs(found.z[0, 1]))
    several, single = measured(truth, a, b, noise)["auroc"].interval(), measured(truth, b)["auroc"].interval()
    assert several.value == pytest.approx(np.mean(each))
    assert several.high - several.low > 1.5 * (single.high - single.low)
    assert pairs(truth, range(120), [a, a], b).p[0, 1] == pytest.approx(PROC["no ties"]["p"])


def test_degenerate_cases_have_defined_results():
    truth, a, _ = case(0)
    assert pairs(truth, range(60), a, 3 * a + 1).p[0, 1] == 1
    assert pairs(truth, range(60), [a, 1 - a], [a, 1 - a]).p[0, 1] == 1
    assert measured(truth, np.zeros(60))["auroc"].interval() == (0.5, 0.5, 0.5)
    few = np.arange(10) < 2
    assert measured(few, few)["auroc"].interval() == pytest.approx((1, 0.025**0.5, 1))
    assert 0.01 < pairs(few, range(10), few, np.zeros(10)).p[0, 1] < 0.05  # exactly: 2 orders of 45
    lone = np.arange(60) == 0
    assert pairs(lone, range(60), lone + a / 2, a).p[0, 1] > 0.05
    _, low, high = measured(lone, np.r_[0.8, a[1:]])["auroc"].interval()
    assert low < 0.2 and high > 0.95


def test_triage_precision_of_100_percent_keeps_an_exact_lower_bound():
    truth = np.arange(50) < 20
    decisions = np.r_[[1] * 12, [-1] * 18, [0] * 20][None, :, None]
    found = measured(truth, truth, decisions=decisions)
    exact = stats.binomtest(12, 12).proportion_ci()
    assert found["abnormal_precision"].share_interval() == pytest.approx((1, exact.low, 1))
    assert found["uncertain_share"].share_interval().value == 0.36


def test_within_groups_gives_no_credit_for_knowing_the_group():
    groups, truth = np.repeat([0, 1], 10), np.r_[[0] * 9, 1, 0, [1] * 9].astype(float)
    assert auroc(truth, groups) == pytest.approx(0.9)
    assert within_groups(truth[:, None], groups, groups[None, :, None]) == 0.5


@pytest.mark.parametrize("truth", [0.7, 0.97])
def test_intervals_cover(truth):
    ours, _, blind = simulation.coverage((150, 30), truth, 500, draws=300)
    assert 0.925 <= ours <= 0.975 and blind < 0.92


def test_false_alarms_stay_at_their_level():
    ours, blind = simulation.false_alarms((150, 30), 0.8, 1000)
    assert 0.035 <= ours <= 0.07 and blind > 0.09
    ours, blind = simulation.false_alarms((100, 15), 0.7, 120, entries=50)
    assert ours <= 0.06 and blind > 0.1
