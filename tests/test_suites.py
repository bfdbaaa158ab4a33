"""The main job, and the papers' suites cut down to seconds."""

from pathlib import Path

import pytest
import trees
import yaml

import benchmark
from benchmark.api.project import Project
from benchmark.runner.entries import from_suite
from benchmark.stats.metrics import NAMES

SUITES = ("crespi2021", "wang2018", "mvmff2024")
BACKBONES = [
    "densenet121",
    "densenet169",
    "densenet201",
    "inception-v3",
    "resnet50",
    "resnet101",
    "vgg19",
    "vgg16-lungs",
]
NET = {"model": "test_resnet", "init": "scratch", "size": 32}
BETAVAE = NET | {"backbone.epochs": 1, "epochs": 1, "crop.size": 32, "decoder_size": 4}
TINY = {
    **dict.fromkeys(BACKBONES, NET),
    **{f"betavae-{name}": BETAVAE for name in (*BACKBONES[:3], "inception-resnet-v2", "xception")},
    **dict.fromkeys(("csdae", "ae"), {"size": 16, "steps": 2}),
    **dict.fromkeys(("rf", "xrt", "gb", "rf-tuned"), {"trees": 5}),
    **dict.fromkeys(("mlp", "softmax"), {"epochs": 2}),
    "lung-unet": {"size": 32, "epochs": 1},
    "vae": {"size": 8, "epochs": 1},
    "feature-betavae": {"decoder_size": 4, "epochs": 1},
}


def entries(bench, setup):
    return {
        entry["name"]: entry for entry in bench("leaderboard", "--setup", setup, "--format", "json").json["entries"]
    }


def test_the_main_job(bench):
    command = ("run", "--encoder", "betavae-xception", "--head", "xrt")
    assert "synthetic phantom" in bench(*command).err
    entry = entries(bench, "phantom")["betavae-xception+xrt"]
    assert 0.75 < entry["auroc"] < 0.98
    (diagnosis,) = entry["diagnostics"]
    assert diagnosis["reconstruction_mae"] < diagnosis["mean_image_mae"]
    board = Path("leaderboards/phantom.md").read_text()
    assert "synthetic" in board[:200] and "init=scratch, size=64" in board
    assert {"loss.png", "reconstructions.png"} == {path.name for path in Path("results/pictures").rglob("*.png")}
    assert "0 steps to run" in bench(*command).err


@pytest.mark.parametrize("name", SUITES)
def test_every_row_of_a_papers_tables_is_an_entry_of_its_suite(name):
    catalog = Project.open().catalog
    suite = catalog.registry.suites[name]
    keys = {entry.key for entry in from_suite(suite, catalog.setup(suite.setup), catalog)}
    assert len(keys) == {"crespi2021": 58, "wang2018": 31, "mvmff2024": 35}[name]
    assert {*suite.curves, *(entry for pair in suite.comparisons for entry in (pair.a, pair.b))} <= keys
    for table in suite.tables:
        assert all(row.entry in keys and len(row.published) in (0, len(table.columns)) for row in table.rows)
        assert all(c.metric in (*NAMES, "dice", "iou") or "mse" in c.metric for c in table.columns)


def test_the_three_suites_run_on_small_trees_of_their_home_data(bench, data):
    Path("registry.yaml").write_text(yaml.safe_dump({"budgets": {"tiny": TINY}}))
    said = bench("run", "--suite", "papers").err
    assert "stanfordmlgroup" in said and "bench data fetch openi" in said

    trees.chexpert(data / "chexpert", patients=1100)
    trees.nlm(data)
    trees.jsrt(data / "jsrt")
    trees.openi(data / "openi", "official")
    outcome = benchmark.run(suite="papers", budget="tiny")
    assert not outcome.failed and not outcome.skipped
    pages = {name: next(Path("leaderboards").glob(f"*/{name}.md")).read_text() for name in SUITES}
    for page in pages.values():
        assert "partial copy" in page and "Smaller settings" in page and "Not run here" not in page
    assert r"\[0.793\]" in pages["crespi2021"] and "| – " not in pages["crespi2021"] + pages["mvmff2024"]
    assert "Confusion matrices" in pages["wang2018"] and r"p > 0.98" in pages["mvmff2024"]
    assert "betavae-xception:latent=100,fit_on=networks+xrt:fit_on=heads@tiny" in entries(bench, "chexpert-5")
    assert "Within source" in Path("leaderboards/triage.md").read_text()
    assert entries(bench, "triage")["vote@tiny"]["metrics"]["uncertain_share"]["ci"]


def test_a_suite_away_from_home_lists_what_cannot_run(data):
    Path("registry.yaml").write_text(yaml.safe_dump({"budgets": {"tiny": TINY}}))
    trees.medmnist(data / "pneumoniamnist/pneumoniamnist.npz")
    assert len(benchmark.run(suite="mvmff2024", setup="pneumoniamnist", budget="tiny").skipped) == 32
    page = Path("leaderboards/pneumoniamnist/mvmff2024.md").read_text()
    assert "The data differ" in page and "views=both needs frontal–lateral pairs" in page
    from_the_store = benchmark.render(suite="mvmff2024")
    assert from_the_store.partition("Not run here")[0] == page.partition("Not run here")[0]


def test_only_both_views_find_what_only_the_lateral_shows(bench, toys):
    bench("run", "--setup", "phantom-pairs", "--encoder", "thumbnail:size=16,views=[frontal,both]", "--head", "logreg")
    found = entries(bench, "phantom-pairs")
    frontal, both = (
        found[f"thumbnail:size=16,views={v}+logreg"]["labels"]["retrocardiac"] for v in ("frontal", "both")
    )
    assert frontal["auroc"] < 0.6 and both["ci"][0] > 0.75


def test_the_kl_term_falls_as_beta_rises(bench, toys):
    encoder = "betavae:backbone=thumbnail:size=16,loss=l2,latent=8,epochs=3,beta=[0.001,0.03,10]"
    bench("run", "--setup", "phantom-triage", "--encoder", encoder, "--head", "logreg")
    kl = [
        entry["diagnostics"][0]["kl"]
        for _, entry in sorted(entries(bench, "phantom-triage").items())
        if entry["diagnostics"]
    ]
    assert kl[0] > 1.2 * kl[1] > 1 > 5 * kl[2]  # a high β leaves next to nothing


def test_the_unet_finds_the_phantoms_lungs(bench):
    bench("run", "--setup", "phantom-triage", "--encoder", "csdae:steps=5", "--head", "identity")
    assert entries(bench, "phantom-triage")["csdae:steps=5+identity"]["diagnostics"][0]["dice"] > 0.9
