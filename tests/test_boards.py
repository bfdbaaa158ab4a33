"""Boards, their formats, `compare`, `import` and `publish`."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trees
from markdown_it import MarkdownIt
from sklearn.metrics import roc_auc_score
from studies import QUICK, picture, save, study, write_predictions

import benchmark
from benchmark.store.files import Store

OWN_TRUTH = ("import", "--setup", "mine", "--truth", "truth.csv", "--id", "id")


def board(bench, *options):
    return bench("leaderboard", "--format", "json", *options).json


def named(bench, *options):
    return {entry["name"]: entry for entry in board(bench, *options)["entries"]}


@pytest.fixture
def predictions():
    return write_predictions(np.random.default_rng(0))


def test_imported_scores_rank_as_scikit_learn_says(bench, predictions):
    truth, frames = predictions
    (1 / (1 + np.exp(-frames["good"].set_index("id")))).to_parquet("same.parquet")
    frames["fair"].to_csv("fair.csv", index=False, sep=";", decimal=",")
    bench(*OWN_TRUTH, "--patient", "who", "good.csv", "fair.csv", "same.parquet")
    found = named(bench)
    assert [(name, entry["rank"], entry["rank_range"]) for name, entry in found.items()] == [
        ("good", 1, [1, 2]),
        ("same", 1, [1, 2]),
        ("fair", 3, [3, 3]),
    ]
    for name, frame in frames.items():
        expected = {label: roc_auc_score(truth[label], frame[label]) for label in "ab"}
        assert {label: each["auroc"] for label, each in found[name]["labels"].items()} == pytest.approx(
            expected, abs=1e-12
        )
        assert found[name]["ci"][0] < found[name]["auroc"] == pytest.approx(np.mean(list(expected.values())))
    assert set(found["good"]["metrics"]) == {"average_precision"} and "brier" in found["same"]["metrics"]
    page = Path("leaderboards/mine.md").read_text()
    assert "not distinguishable from `same`" in page and "equal" not in page and "baseline" not in page
    assert "mine.md" in Path("leaderboards/README.md").read_text()

    assert benchmark.compare("good", "same")["mean"] == {
        "diff": 0,
        "z": 0,
        "p": 1,
        "se": 0,
        "ci": [0, 0],
        "detectable": 0,
    }
    test = bench("compare", "fair", "good", "--format", "json").json["mean"]
    assert test["diff"] == pytest.approx(found["fair"]["gap"]) and test["z"] < -2
    assert test["detectable"] == pytest.approx(2.8016 * test["diff"] / test["z"], rel=1e-4)
    assert "good is better than fair" in bench("compare", "fair", "good").out
    assert "Did you mean 'good'" in bench("compare", "fair", "god", status=2).err


def test_a_truth_file_saved_another_way_is_the_same_exam(bench, predictions):
    bench(*OWN_TRUTH, "--patient", "who", "good.csv")
    predictions[0].astype({"who": float}).rename(columns=str.upper).iloc[::-1, ::-1].to_csv("truth.csv", index=False)
    bench(*OWN_TRUTH, "--patient", "who", "fair.csv")
    assert list(named(bench)) == ["good", "fair"]


def test_the_same_predictions_give_the_same_bytes(bench, toys):
    pages = []
    for _ in range(2):
        for folder in ("results", ".bench-cache", "leaderboards"):
            shutil.rmtree(folder, ignore_errors=True)
        study(20)
        bench("run", *QUICK)
        pages.append([Path(f"leaderboards/study{end}").read_bytes() for end in (".md", "/forest.png", "/roc.png")])
    assert pages[0] == pages[1]


def test_awkward_labels_are_stated_and_nothing_is_nan(bench, predictions):
    truth, frames = predictions
    truth.assign(none=0, lone=(truth.index == 0).astype(int)).to_csv("truth.csv", index=False)
    frames["good"].assign(none=0.1, lone=frames["good"]["b"]).to_csv("good.csv", index=False)
    frames["good"].assign(a=1, b=1, none=1, lone=1).to_csv("flat.csv", index=False)
    bench(*OWN_TRUTH, "good.csv", "flat.csv")
    found = board(bench)
    good, flat = found["entries"]
    assert found["one_class_labels"] == ["none"] and found["labels"]["lone"]["few"]
    assert good["auroc"] == pytest.approx(np.mean([each["auroc"] for each in good["labels"].values()]))
    assert flat["auroc"] == 0.5 and "null" not in json.dumps([good["labels"], good["p"], flat["p"], flat["gap_ci"]])
    page = Path("leaderboards/mine.md").read_text()
    assert "one class in test: `none`" in page and "single patient" in page and "nan" not in page.lower()
    assert "taken as independent" in page


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda f: f[2:], "2 missing: s0000, s0001"),
        (lambda f: pd.concat([f, f[:1].assign(id="other")]), "1 extra: other (row 302)"),
        (lambda f: pd.concat([f, f[5:6]]), "1 repeated: s0005 (row 302)"),
        (lambda f: f.assign(a=["", *f["a"][1:]]), "row 2: column 'a' has no score"),
        (lambda f: f.assign(a=["high", *f["a"][1:]]), "row 2: column 'a': 'high' is not a number"),
        (lambda f: f.assign(a=["1,234", *[999] * 299]), "decimals or thousands"),
        (lambda f: f.set_axis(["id", "x", "y"], axis=1), "No label"),
    ],
)
def test_a_faulty_file_is_refused_and_nothing_is_stored(bench, predictions, change, said):
    change(predictions[1]["fair"]).to_csv("fair.csv", index=False)
    assert said in bench(*OWN_TRUTH, "good.csv", "fair.csv", status=2).err
    assert not Path("results").exists()


def test_import_onto_a_setup_needs_no_images_and_brings_the_baselines(bench):
    table = study().query("split != 'train'")
    shutil.rmtree("img")
    table.assign(sick=table["sick"] + table.index / 100)[["path", "sick"]].to_csv("theirs.csv", index=False)
    table.query("split == 'test'")[["path", "sick"]].to_csv("tested.csv", index=False)
    bench("import", "--setup", "study", "theirs.csv", "tested.csv")
    found = named(bench)
    assert set(found) == {"theirs", "tested", "baseline/prevalence", "baseline/metadata"}
    assert "sensitivity" in found["theirs"]["metrics"] and "sensitivity" not in found["tested"]["metrics"]
    assert "tested" not in named(bench, "--split", "val")


def test_seeds_make_one_row_unless_their_code_differs(bench, toys, install):
    study()
    command = ("run", "--encoder", "thumbnail", "--head", "xrt:trees=3")
    bench(*command, "--seed", 0, "--seed", 1, "--seed", 2)
    for split in ("test", "val"):
        rows = benchmark.sql(f"SELECT * FROM predictions WHERE split = '{split}' AND entry LIKE 'thumb%'")
        each = [roc_auc_score(seed["y_true"], seed["score"]) for _, seed in rows.groupby("seed")]
        entry = named(bench, "--split", split)["thumbnail+xrt:trees=3"]
        assert entry["seeds"] == [0, 1, 2] and entry["auroc"] == pytest.approx(np.mean(each)) and len(set(each)) > 1
    assert "single seed" not in board(bench)["verdict"]
    install("toys", toys + "CHANGED = 1\n")
    bench(*command, "--seed", 1)
    assert named(bench)["thumbnail+xrt:trees=3"]["seeds"] == [1] and "single seed" in board(bench)["verdict"]
    assert "earlier versions included: 2." in Path("leaderboards/study.md").read_text()


def test_only_equal_fingerprints_share_a_board(bench, toys):
    table = study()
    bench("run", *QUICK)
    table[:-2].to_csv("labels.csv", index=False)
    bench("run", "--encoder", "thumbnail", "--head", "knn")
    assert "thumbnail+logreg" not in named(bench) and board(bench)["other_fingerprint"] == ["thumbnail+logreg"]
    assert "other splits" in bench("compare", "thumbnail+knn", "thumbnail+logreg", status=2).err


def test_overlapping_pretraining_follows_lineage_and_cannot_lead(bench, toys, data):
    trees.medmnist(data / "pneumoniamnist/pneumoniamnist.npz")
    bench(
        "run", *QUICK, "--encoder", "thumbnail:size=1", "--encoder", "vae:size=8,epochs=1", "--setup", "pneumoniamnist"
    )
    best = board(bench)["entries"][0]
    assert (best["name"], best["pretraining"]) == ("thumbnail+logreg", "undeclared")
    Path("registry.yaml").write_text("pretraining: {thumbnail+logreg: [Kermany], thumbnail: [nih]}")
    statuses = {name: entry["pretraining"] for name, entry in named(bench).items()}
    assert statuses.pop("thumbnail+logreg") == "overlapping" and set(statuses.values()) == {"clean"}
    assert (
        board(bench)["leader"] != "thumbnail+logreg" and "overlapping data: thumbnail+logreg" in board(bench)["verdict"]
    )


def test_a_score_that_only_knows_the_source_is_exposed(bench, toys):
    table = study(150)
    table["site"] = np.where((table["sick"] == 1) ^ (table.index // 2 % 7 == 0), "north", "south")
    table.loc[table.index[table["split"] == "test"][:2], "site"] = "TINYCLINIC"
    table.to_csv("labels.csv", index=False)
    Path("registry.yaml").write_text(
        Path("registry.yaml").read_text().replace("split: split", "split: split\n      site: site")
    )
    bench("run", "--encoder", "metadata", "--head", "gb:trees=5")
    entry = named(bench)["metadata+gb:trees=5"]
    assert entry["auroc"] > 0.75 and entry["within_source_auroc"] == 0.5 and entry["beats_metadata"] is False
    page = Path("leaderboards/study.md").read_text()
    assert "not shown to beat metadata" in page and "Groups withheld" in page and "TINYCLINIC" not in page


def test_published_predictions_rank_beside_a_users_first_run(bench, toys, data, work, tmp_path, monkeypatch):
    trees.nlm(data, 40)
    bench("run", *QUICK, "--setup", "nlm-tb")
    bench("publish", "--setup", "nlm-tb", "--note", "Shrunk to 16 px.")
    files = {path: path.read_bytes() for path in work.glob("leaderboards/reference/*/*/*")}
    bench("publish")
    assert len(files) == 6 and {path: path.read_bytes() for path in work.glob("leaderboards/reference/*/*/*")} == files
    published = named(bench)["thumbnail+logreg"]
    shutil.move(work / "leaderboards", tmp_path / "shipped/leaderboards")
    monkeypatch.chdir(tmp_path)
    assert named(bench, "--setup", "nlm-tb")["ref/thumbnail+logreg"]["ci"] == published["ci"]
    assert not any("logreg" in step for step in benchmark.run("thumbnail", "knn", setup="nlm-tb").steps)
    assert set(named(bench)) == {"ref/thumbnail+logreg", "thumbnail+knn", "baseline/metadata", "baseline/prevalence"}
    assert "Shrunk to 16 px." in Path("leaderboards/nlm-tb.md").read_text()[:400]
    assert 0 < benchmark.compare("thumbnail+knn", "ref/thumbnail+logreg")["mean"]["p"] <= 1

    save(next(data.rglob("CXR_png/*.png")), picture(12345))
    benchmark.run("thumbnail", "knn", setup="nlm-tb")
    assert [entry["name"] for entry in board(bench)["other_images"]] == ["ref/thumbnail+logreg"]
    above, apart = Path("leaderboards/nlm-tb.md").read_text().split("On another copy")
    assert "--head logreg --setup nlm-tb" in apart and "Shrunk" in apart and "Shrunk" not in above
    assert "different copies" in bench("compare", "thumbnail+knn", "ref/thumbnail+logreg", status=2).err


def test_publishing_again_replaces_an_entry_and_keeps_the_others(toys, data, install):
    trees.nlm(data, 40)
    benchmark.run("thumbnail", ["logreg", "knn"], setup="nlm-tb")
    before = {run["entry"]: run["run_id"] for run in Store(benchmark.publish()).runs()}
    shutil.rmtree("results")
    install("toys", toys + "CHANGED = 1\n")
    benchmark.run("thumbnail", "knn", setup="nlm-tb")
    folder = benchmark.publish()
    after = {run["entry"]: run["run_id"] for run in Store(folder).runs()}
    assert [name for name in before if after[name] != before[name]] == ["thumbnail+knn"]
    assert len(list(folder.glob("*/*"))) == 8


def test_gated_data_is_not_published(bench, toys, data):
    trees.chexpert(data / "chexpert")
    bench("run", *QUICK, "--setup", "chexpert-5")
    assert "gated data" in bench("publish", status=2).err and not Path("leaderboards/reference").exists()


def test_sql(bench, predictions, work, monkeypatch):
    assert bench("sql", "SELECT * FROM predictions", "--format", "json").json == []
    bench(*OWN_TRUTH, "good.csv")
    (work / "a[1]*").mkdir()
    shutil.move("results", "a[1]*")
    monkeypatch.chdir("a[1]*")
    (row,) = bench("sql", "SELECT * FROM predictions ORDER BY label, sample_id LIMIT 1", "--format", "json").json
    assert list(row)[:9] == ["setup", "entry", "seed", "split", "sample_id", "patient_id", "label", "y_true", "score"]
    assert row["score"] == predictions[1]["good"]["a"][0]
    assert bench("sql", "SELECT sum(seed + 1) AS n, 'nan'::DOUBLE AS x FROM runs", "--format", "json").json == [
        {"n": 1, "x": None}
    ]
    assert "nowhere" in bench("sql", "SELECT * FROM nowhere", status=2).err

    (damaged,) = Path("results/predictions").glob("*.parquet")
    damaged.write_bytes(damaged.read_bytes()[:500])
    for command in (("sql", "SELECT 1"), ("leaderboard", "--format", "json")):
        assert damaged.name in bench(*command, status=2).err


def test_results_stored_in_format_1_open_whole(bench):
    shutil.copytree(Path(__file__).parent / "data/format-1", "results")
    totals = benchmark.sql("SELECT count(*), sum(score), count(decision) FROM predictions")
    assert totals.iloc[0].tolist() == pytest.approx([80, 40.09580289640054, 16])
    assert [entry["auroc"] for entry in board(bench)["entries"]] == [1, 1, 0.8125, 0.5, 0.5]
    assert "## Triage" in bench("leaderboard").out


HOSTILE = ("=1+1|<img src=x onerror=alert(1)>", "[a](b) *c* `d` $e_{^$ \\input{f}&%")


@pytest.fixture
def hostile(bench):
    write_predictions(np.random.default_rng(0), entries=(*HOSTILE, "plain"), labels=("<b>x</b>|y", "$_z"))
    bench(*OWN_TRUTH, *(f"{name}.csv" for name in (*HOSTILE, "plain")))


def test_names_stay_text_in_every_format(bench, hostile):
    rendered = MarkdownIt().enable("table").render(bench("leaderboard").out)
    for page in (rendered, bench("leaderboard", "--format", "html").out):
        assert "<td>=1+1|&lt;img src=x onerror=alert(1)&gt;</td>" in page.replace("<code>", "").replace("</code>", "")
        assert not any(markup in page for markup in ("<img src=x", "<b>x", "<em>", 'href="b"'))
    rows = list(csv.DictReader(io.StringIO(bench("leaderboard", "--format", "csv").out)))
    assert rows[0]["name"] == "'" + HOSTILE[0] and float(rows[1]["gap"]) < 0
    latex = bench("leaderboard", "--format", "latex").out
    assert r"\$e\_\{\textasciicircum{}\$ \textbackslash{}input\{f\}\&\%" in latex and r"\input" not in latex


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_html_sorts_and_compares_in_a_browser(bench, hostile, work):
    clicks = """<script>
      const heading = document.querySelectorAll("th button")[2];
      heading.click();
      const order = [...heading.closest("table").tBodies[0].rows].map(row => row.cells[0].textContent).join("");
      const sides = document.getElementById("compare");
      sides.a.selectedIndex = 2; sides.b.selectedIndex = 0; sides.dispatchEvent(new Event("change"));
      document.body.textContent = `order ${order}; ${sides.result.textContent}`;
    </script>"""
    page = bench("leaderboard", "--format", "html").out
    assert "http" not in page.replace("base64,", "\n").split("<script>")[-1] and 'src="http' not in page
    (work / "page.html").write_text(page + clicks)
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    flags = [f"--{flag}" for flag in ("headless", "dump-dom", f"user-data-dir={work}/browser", *quiet.split())]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.run(
        ["chromium", *flags, (work / "page.html").as_uri()], capture_output=True, text=True, timeout=90
    )
    gap = benchmark.compare("plain", HOSTILE[0])["mean"]["diff"]
    assert f"order 321; B is better. A − B in AUROC: −{-gap:.3f}" in shown.stdout
