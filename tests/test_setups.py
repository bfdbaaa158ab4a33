"""Splits, truth, the registry and the notation for parameters."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from studies import registry, study

import benchmark
from benchmark.api.project import Project
from benchmark.runner.entries import from_grid
from benchmark.setups import splits, truth
from benchmark.setups.schema import Grid, SplitRule
from benchmark.setups.specs import format_spec, parse_spec

names = st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=6), min_size=1, max_size=60)


def assigned(patients, **rule):
    return splits.assign(pd.Series(patients), pd.Series([""] * len(patients)), SplitRule(**rule)).tolist()


@given(names, names, st.integers(0, 99))
def test_a_split_follows_from_the_seed_and_the_patient_alone(patients, others, seed):
    for patient, split in zip(patients, assigned(others + patients, seed=seed)[len(others) :], strict=True):
        draw = int(hashlib.sha256(f"{seed}:{patient}".encode()).hexdigest(), 16) / 2**256
        assert split == ("test" if draw < 0.2 else "val" if draw < 0.3 else "train")


def test_shares_and_parts_come_close():
    patients = pd.Series([f"p{i}" for i in range(20_000)])
    shares = pd.Series(assigned(patients, test=0.3)).value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"train": 0.6, "test": 0.3, "val": 0.1}, abs=0.01)
    parts = splits.assign_parts(patients, SplitRule(parts={"large": 0.9, "small": 0.1}))
    assert (parts == "small").mean() == pytest.approx(0.1, abs=0.01)


def test_shuffling_rows_or_correcting_a_label_moves_nobody():
    table = study()
    registry()

    def where():
        cohort = Project.open().cohort("study")
        return cohort.fingerprint, dict(zip(cohort.samples["id"], cohort.samples["split"], strict=True))

    before = where()
    table.sample(frac=1, random_state=1).to_csv("labels.csv", index=False)
    assert where() == before
    table.assign(sick=np.r_[1, table["sick"][1:]]).to_csv("labels.csv", index=False)
    assert where()[1] == before[1] and where()[0] != before[0]


def test_label_policies():
    raw = pd.DataFrame({"a": [1, 0, -1, np.nan]}, index=list("wxyz"))
    assert truth.resolve(raw, "positive", "negative")[:, 0].tolist() == [1, 0, 1, 0]
    assert truth.resolve(raw, "negative", "drop")[:, 0] == pytest.approx([1, 0, 0, np.nan], nan_ok=True)
    assert truth.resolve(raw, "ignore", "negative")[:, 0] == pytest.approx([1, 0, np.nan, 0], nan_ok=True)
    doubtful = pd.DataFrame({"a": -1.0}, index=map(str, range(2000)))
    smooth = truth.resolve(doubtful, "smooth", "drop")[:, 0]
    assert (smooth.min(), smooth.mean(), smooth.max()) == pytest.approx((0.55, 0.7, 0.85), abs=0.005)
    assert truth.resolve(doubtful[::-1], "smooth", "drop")[::-1, 0].tolist() == smooth.tolist()


def test_the_hierarchy():
    parents = {"pneumonia": "consolidation", "consolidation": "opacity"}
    raw = pd.DataFrame([[1, 0, np.nan], [-1, -1, np.nan], [-1, -1, 1], [-1, np.nan, 1]], columns=[*parents, "opacity"])
    expected = [[1, 1, 1], [0, 0, np.nan], [-1, -1, 1], [0, np.nan, 1]]
    assert truth.apply_hierarchy(raw, parents).to_numpy() == pytest.approx(np.array(expected), nan_ok=True)


values = st.one_of(
    st.integers(), st.booleans(), st.none(), st.floats(allow_nan=False), st.text("ab1., '=:/[", min_size=1)
)


@given(
    st.dictionaries(st.from_regex(r"[a-z][a-z_.]{0,6}", fullmatch=True), values | st.lists(st.integers(), max_size=3))
)
def test_parameters_survive_being_written_and_read(given_):
    assert parse_spec(format_spec("name", given_)) == ("name", given_)


def test_a_list_is_a_sweep_unless_the_parameter_takes_one():
    grid = Grid(encoders=["timm:model=[a,b],mean=[0.1,0.2,0.3],size=[8,9]"], heads=["knn"])
    names = [entry.encoder for entry in from_grid(grid, Project.open().catalog)]
    assert names == [f"timm:model={model},mean=[0.1, 0.2, 0.3],size={size}" for model in "ab" for size in (8, 9)]


def test_parameters_pass_to_inputs():
    build = Project.open().catalog.build
    vae = build("encoder", "betavae-xception:init=scratch,epochs=4,backbone.epochs=2,lr=1e-3")
    assert (vae.epochs, vae.lr, vae.backbone.epochs, vae.backbone.init) == (4, 0.001, 2, "scratch")
    fused = build("encoder", "mvmff:latent=8,backbone=resnet18,second.beta=2")
    assert (fused.first.latent, fused.second.latent, fused.second.beta, fused.first.beta) == (8, 8, 2, 0.001)
    assert fused.first.backbone.model == "resnet18.a1_in1k"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--encoder densnet121", "'densenet121'"),
        ("--encoder resnet18 --head xtr", "'xrt'"),
        ("--encoder betavae-xception:latnet=3", "'latent'"),
        ("--encoder betavae-xception:inti=scratch", "'init'"),
        ("--encoder resnet18 --encoder resnet50 --ensembler maen", "'mean'"),
        ("--encoder resnet18 --setup nlmtb", "'nlm-tb'"),
        ("--suite wang", "'wang2018'"),
        ("--encoder resnet18 --budget cpus", "'cpu'"),
        ("--encoder resnet18:size=big", "valid integer"),
        ("--encoder resnet18:size=0", "greater than or equal to 1"),
        ("--encoder resnet18:size", "parameter=value"),
        ("--encoder timm", "needs the parameter 'model'"),
        ("--encoder resnet18 --setup phantom --device cuda:99", "CUDA devices"),
        ("--head xrt", "--encoder"),
    ],
)
def test_a_wrong_name_gets_one_line_before_any_work(bench, work, arguments, said):
    result = bench("run", *arguments.split(), status=2)
    assert said in result.err and result.err.count("\n") == 1
    assert not list(work.iterdir())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("setups:\n  a:\n    dataset: nih\n    lables: [x]", "Did you mean 'labels'"),
        ("setups:\n  a: {dataset: nih, labels: x}\n  a: {dataset: nih, labels: y}", "line 3: 'a' is given twice"),
        ("setups:\n  a: {dataset: nih, labels: x, split: {test: 0.95}}", "nothing for train"),
        ("setups:\n  ../a: {dataset: nih, labels: x}", "pattern"),
        ("setups:\n  nlm-tb: {dataset: nih, labels: x}", "already taken"),
        ("setups: [", "line"),
        ("encoders: {a: b, b: a}", "built from itself"),
        ("- 1", "top level"),
    ],
)
def test_a_faulty_registry_is_named(bench, text, said):
    Path("registry.yaml").write_text(text)
    assert said in bench("list", status=2).err


def test_everything_built_in_can_be_listed_and_shown(bench):
    listed = bench("list", "--format", "json").json
    assert {"xrt", "rf", "gb", "knn", "logreg"} <= {item["name"] for item in listed["heads"]}
    for name in ("betavae-xception", "timm", "table", "kermany", "crespi2021", "mean"):
        assert bench("show", name).out
    assert bench("show", "xrt", "--format", "json").json["head"]["parameters"]["trees"] == 2000
    assert all(getattr(benchmark, name) is not None for name in benchmark.__all__)
