"""The committed leaderboards, and the reference predictions behind them."""

import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import benchmark
from benchmark.api.project import Project
from benchmark.setups.registry import shipped
from benchmark.store.files import Store

ROOT = Path(__file__).parents[1]
BOARDS = ROOT / "leaderboards"
SETUPS = ["kermany", "nih-5", "nlm-tb", "pneumoniamnist", "shenzhen-to-montgomery"]


@pytest.fixture(autouse=True)
def as_installed(work, monkeypatch):
    monkeypatch.setattr("benchmark.api.boards.shipped", shipped)


def test_every_published_setup_is_checked():
    assert sorted(path.parent.name for path in BOARDS.glob("reference/*/runs")) == SETUPS


@pytest.mark.parametrize("setup", SETUPS)
def test_the_committed_pages_are_what_the_committed_predictions_give(setup):
    page = benchmark.render(setup)
    assert page == (BOARDS / f"{setup}.md").read_text(encoding="utf-8") and "**The data.**" in page
    for path in BOARDS.glob(f"{setup}/*.md"):
        assert benchmark.render(setup, suite=path.stem) == path.read_text(encoding="utf-8")
    assert all((BOARDS / name).is_file() for name in re.findall(r"!\[.*\]\((.*)\)", page))
    row = Path("leaderboards/README.md").read_text(encoding="utf-8").splitlines()[-1]
    assert row in (BOARDS / "README.md").read_text(encoding="utf-8")

    store = Store(BOARDS / "reference" / setup)
    for run in store.runs()[::10]:
        rows = pd.read_parquet(store.predictions_file(run["run_id"])).query("split == 'test'")
        aurocs = [roc_auc_score(label["y_true"], label["score"]) for _, label in rows.groupby("label")]
        assert f"{run['entry']}` | {sum(aurocs) / len(aurocs):.3f} (" in page


@pytest.mark.parametrize("setup", SETUPS)
def test_best_is_the_same_recipe_everywhere_and_the_manual_gives_its_score(setup):
    store = Store(BOARDS / "reference" / setup)
    ids = {run["entry"]: run["run_id"] for run in store.runs()}
    members = Project.open().catalog.suite("best").ensembles["best"].members
    best, *parts = (pd.read_parquet(store.predictions_file(ids[name]))["score"] for name in ("best", *members))
    assert best.tolist() == pytest.approx((sum(parts) / len(parts)).tolist(), abs=1e-6)
    score = re.search(r"`ref/best` \| (.*) \|", (BOARDS / setup / "best.md").read_text(encoding="utf-8"))[1]
    assert f"| `{setup}` | {score} |" in (ROOT / "docs/measurements.md").read_text(encoding="utf-8")


def test_the_readme_shows_the_top_of_a_committed_board():
    shown = re.findall(r"^\| \d+ \| `.*?\) \|", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert len(shown) >= 5 and all(row in (BOARDS / "nlm-tb.md").read_text(encoding="utf-8") for row in shown)


def test_a_users_entry_is_in_view_among_the_references(bench):
    """Even if it comes last."""
    references = Store(BOARDS / "reference/nlm-tb")
    run = next(run for run in references.runs() if run["entry"] == "baseline/prevalence")
    mine = run | {"run_id": "mine", "entry": "my-net+logreg", "role": "entry"}
    Store(Path("results")).write(mine, references.predictions(run["run_id"]))
    in_view = bench("leaderboard").out.partition("<details>")[0]
    assert "Your best entry, `my-net+logreg`, ranks" in in_view and "| `my-net+logreg` | 0.500" in in_view
    assert in_view.count("| `ref/") == 14
