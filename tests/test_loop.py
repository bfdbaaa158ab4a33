"""The researcher's loop: sweeps, label fractions, `predict` and the cache."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import QUICK, scores, study

import benchmark
from benchmark.api.project import Project
from benchmark.runner.sources import CohortFiles
from benchmark.setups.audit import Audit


def stored(entry):
    rows = benchmark.sql(
        f"SELECT * FROM predictions WHERE entry = '{entry}' AND split = 'test' ORDER BY label, sample_id"
    )
    assert len(rows)
    return rows


def test_a_sweep_shares_its_steps_and_names_the_best_on_val(toys):
    study()
    outcome = benchmark.run("thumbnail", "knn:k=[1,5,25]")
    assert outcome.steps.count("encode thumbnail") == 1
    on_val = benchmark.leaderboard(split="val").query("role == 'entry'")
    assert len(on_val) == 3 and outcome.best == {"study: thumbnail+knn:k=[1,5,25]": on_val["name"].iloc[0]}


def test_label_fractions_nest_by_patient_and_stay_out_of_the_ranking(bench, toys):
    table = study()
    project = Project.open()
    files = CohortFiles(Audit(project.cohort("study"), project.places))
    small, large = (table["patient"][files.fraction(files.train, share, 0)] for share in (0.25, 0.5))
    assert set(small) < set(large) and (len(small), small.nunique(), len(large)) == (18, 9, 36)

    fractions = ("--label-fraction", 0.01, "--label-fraction", 0.5)
    ran = bench("run", *QUICK, "--encoder", "centred", *fractions)
    assert ran.err.count("step   encode thumbnail") == 1 and ran.err.count("step   fit centred\n") == 3
    board = bench("leaderboard", "--format", "json").json
    assert not any("%" in entry["name"] for entry in board["entries"])
    curve = {entry["name"]: entry for entry in board["label_efficiency"]}
    assert (
        curve["centred+logreg@50%"]["diagnostics"][0]["trained_on"] == 36
        and curve["thumbnail+logreg@1%"]["auroc"] == 0.5
    )
    assert Path("leaderboards/study/label-efficiency.png").exists()


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_predict_gives_a_test_image_its_stored_score(bench, toys, precision):
    study()
    deep = "betavae:backbone=timm:model=resnet10t,init=scratch,size=32,crop=template,epochs=1,latent=4,feature=sample"
    benchmark.run([deep, "centred"], "logreg:tta=1", ["mean", "triage-vote"], precision=precision)
    for entry in benchmark.leaderboard().query("role == 'entry'")["name"]:
        rows = stored(entry)[::-5]
        found = pd.read_csv(io.StringIO(bench("predict", entry, *rows["sample_id"]).out))
        assert found["path"].tolist() == rows["sample_id"].tolist()
        assert found["sick"].tolist() == pytest.approx(rows["score"].tolist(), abs=1e-5)
        if entry.startswith("triage"):
            assert (
                found["sick_decision"].tolist()
                == rows["decision"].map({0: "normal", 1: "abnormal", -1: "uncertain"}).tolist()
            )


def test_predict_on_pairs(bench, toys):
    bench("run", *QUICK, "--setup", "phantom-pairs")
    cohort = Project.open().cohort("phantom-pairs")
    row = np.flatnonzero(cohort.samples["split"] == "test")[0]
    pair = [images["path"][row] for images in cohort.images.values()]
    bench("predict", "thumbnail+logreg", *pair, "--out", "out.parquet")
    expected = stored("thumbnail+logreg").groupby("label")["score"].first()
    assert pd.read_parquet("out.parquet").loc[0, expected.index].tolist() == pytest.approx(expected.tolist())
    assert "scores pairs" in bench("predict", "thumbnail+logreg", pair[0], status=2).err


def test_pruning_never_touches_results_and_predict_refits(bench, toys, install, work, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path))  # a folder that holds other things, the results among them
    study()
    bench("run", *QUICK)
    install("toys", toys + "CHANGED = 1\n")
    bench("run", *QUICK)
    results, before = {path: path.read_bytes() for path in work.glob("results/*/*")}, scores()
    assert benchmark.prune_cache() > 0 and benchmark.prune_cache() == 0
    rows = stored("thumbnail+logreg")
    assert "encode" not in bench("predict", "thumbnail+logreg", "img").err

    bench("cache", "prune", "--all")
    assert benchmark.cache_info()["bytes"].sum() == 0 and "total" in bench("cache", "info").out
    assert benchmark.predict("thumbnail+logreg", rows["sample_id"].tolist())["sick"].tolist() == pytest.approx(
        rows["score"].tolist()
    )
    assert {path: path.read_bytes() for path in work.glob("results/*/*")} == results and scores() == before
