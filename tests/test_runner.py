"""Keys, leaks and plugins from other packages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from studies import QUICK, picture, registry, save, scores, study

import benchmark
from benchmark import Runtime, train_network
from benchmark.contracts.source import library_version

FITTED = {"encoder": ["thumbnail", "centred"], "head": "rf:trees=5", "precision": "fp32"}
FROZEN, LEARNT = (
    {"encode thumbnail", "fit thumbnail+rf:trees=5"},
    {"fit centred", "encode centred", "fit centred+rf:trees=5"},
)
HEADS = {"fit thumbnail+rf:trees=5", "fit centred+rf:trees=5"}


def computed(**changes):
    steps = benchmark.run(**FITTED | changes).steps
    return {step for step in steps if "metadata" not in step and "baseline" not in step and "diagnose" not in step}


@pytest.fixture
def table(toys):
    table = study(20)
    assert computed() == FROZEN | LEARNT
    return table


def test_nothing_is_done_twice(table, work):
    board = (work / "leaderboards/study.md").read_bytes()
    os.utime("img/000.png")
    assert benchmark.run(**FITTED).steps == []
    shutil.rmtree(work / "results")
    assert benchmark.run(**FITTED).steps == []
    assert (work / "leaderboards/study.md").read_bytes() == board


def test_an_images_content_is_in_the_key_even_if_its_time_and_size_stay(table):
    Path("img/000.png").unlink()
    save("img/000.bmp", picture(0))
    Path("img/000.bmp").rename("img/000.png")
    assert computed() == set()
    status = os.stat("img/000.png")
    save("new.bmp", picture(999))
    Path("img/000.png").write_bytes(Path("new.bmp").read_bytes())
    os.utime("img/000.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert computed() == FROZEN | LEARNT


def test_labels_splits_and_seeds_are_in_the_keys_of_only_the_steps_that_see_them(table):
    assert computed(seed=1) == LEARNT | HEADS
    table.assign(sick=np.r_[1, table["sick"][1:]]).to_csv("labels.csv", index=False)
    assert computed() == LEARNT | HEADS
    table.assign(split=["val", "val", *table["split"][2:]]).to_csv("labels.csv", index=False)
    assert computed() == LEARNT | HEADS
    table.assign(sick=table["sick"] ^ (table["split"] == "test")).to_csv("labels.csv", index=False)
    assert computed() == set()


def test_parameters_and_precision_are_in_the_key(table):
    assert computed(head="rf:trees=6") == {step.replace("5", "6") for step in HEADS}
    assert computed(encoder="thumbnail:size=5") == {"encode thumbnail", "fit thumbnail:size=5+rf:trees=5"}
    assert computed(precision="bf16") == FROZEN | LEARNT


def test_code_and_versions_are_in_the_key_but_comments_are_not(table, toys, install, monkeypatch):
    first = scores()
    install("toys", toys + "# a remark\n")
    assert computed() == set()
    install("toys", toys.replace("batch.pixels.flatten(1)", "batch.pixels.flatten(1)[:, :2]"))
    assert computed() == FROZEN | LEARNT and scores() != first
    install("toys", toys)
    assert computed() == set() and scores() == first  # the earlier run is the latest again

    install("helper", "A = 1", plugin=False)
    install("toys", toys + "def later():\n    import helper\n")
    computed()
    install("helper", "A = 2", plugin=False)
    assert computed() == FROZEN | LEARNT
    monkeypatch.setattr(
        "benchmark.contracts.source.library_version", lambda name: library_version(name) + "+" * (name == "sklearn")
    )
    assert computed() == HEADS
    monkeypatch.setattr("benchmark.runner.sources.core_version", lambda: "another")
    assert computed() == FROZEN | LEARNT


def test_code_edited_during_a_run_is_not_cached_under_the_old_key(toys, install):
    study(20)
    edit = "open(__file__, 'a').write('EDITED = 1\\n')\n        return batch.pixels.flatten(1)\n"
    install("toys", toys.replace("return batch.pixels.flatten(1)\n", edit, 1))
    (cause,) = benchmark.run("thumbnail", "logreg").failed.values()
    assert "edited during the run" in cause


def test_weights_are_in_the_key(table):
    for _ in range(2):
        torch.save(timm.create_model("resnet10t").state_dict(), "w.pt")
        assert "encode timm resnet10t" in computed(encoder="timm:model=resnet10t,init=w.pt,size=32")
    assert computed(encoder="timm:model=resnet10t,init=w.pt,size=32") == set()


def test_flipping_every_test_label_changes_no_prediction(toys):
    table = study(30)
    tuned = "betavae:backbone=finetune:model=resnet10t,init=scratch,size=32,backbone.epochs=2,epochs=1,latent=4"
    heads = ["logreg:augment=positives,copies=1,tta=1", "mlp:epochs=2,width=8,resample=smote"]
    found = []
    for flip in (False, True):
        table.assign(sick=table["sick"] ^ (flip & (table["split"] == "test"))).to_csv("labels.csv", index=False)
        for folder in ("results", ".bench-cache"):
            shutil.rmtree(folder, ignore_errors=True)
        assert not benchmark.run([tuned, "centred"], heads, ["stacking", "max-auc"]).failed
        found.append((scores(), benchmark.leaderboard().set_index("name")["auroc"]))
    assert found[0][0] == found[1][0]
    assert (found[0][1] + found[1][1]).tolist() == pytest.approx([1] * 10)


def test_an_encoder_cannot_see_labels_while_encoding(bench, toys):
    study(20)
    assert "no 'labels'" in bench("run", "--encoder", "peeker", "--head", "logreg", status=1).err


def test_fit_on_a_part_and_sweeps(bench, toys):
    study(split={"parts": {"a": 0.5, "b": 0.5}})
    bench("run", "--encoder", "centred:fit_on=[a,b]", "--head", "logreg")
    entries = bench("leaderboard", "--format", "json").json["entries"]
    counts = [entry["diagnostics"][0]["trained_on"] for entry in entries if entry["diagnostics"]]
    assert sum(counts) == 72 and min(counts) > 0


def test_dry_run_prints_the_plan_and_what_cannot_work(bench, toys, work):
    study(20)
    plan = bench("run", "--encoder", "thumbnail", "--dry-run").out
    assert "step   encode thumbnail" in plan and "entry  thumbnail+xrt" in plan and "skip   thumbnail+identity" in plan
    assert not (work / "results").exists()
    assert "needs lung masks" in bench("run", "--encoder", "csdae", "--head", "identity", status=2).err
    plan = bench("run", *QUICK, "--encoder", "centred", "--head", "svm", "--ensembler", "mean", "--dry-run").out
    assert "mean does not take the raw scores" in plan


def test_weights_that_cannot_be_had_are_never_replaced(bench):
    study(20)
    said = bench("run", "--encoder", "betavae-xception", "--head", "xrt", status=2).err
    assert "init=scratch" in said and "init=FILE" in said
    assert "'resnet18'" in bench("run", "--encoder", "timm:model=resnet18x,init=scratch", status=2).err


def test_a_broken_package_is_reported_and_a_repeated_name_is_an_error(bench, toys, install):
    install("broken", "import no_such_module")
    listed = bench("list", "encoders")
    assert "thumbnail" in listed.out and "broken" in listed.err and "no_such_module" in listed.err
    install("twin", toys)
    assert "both toys and twin" in bench("list", status=2).err


def test_planning_loads_no_heavy_library():
    study(20)
    code = "import benchmark, sys; benchmark.run('vae', 'xrt', device='cpu', dry_run=True); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "timm", "sklearn", "lightgbm", "numba", "matplotlib"} & set(loaded)


def test_a_study_too_small_for_val_runs_and_says_so(bench, toys):
    table = study(20)
    table.assign(split=table["split"].replace("val", "train")).to_csv("labels.csv", index=False)
    registry({"split": "split"}, split={"val": 1e-9})
    bench("run", *QUICK, "--encoder", "vae:size=16,epochs=1", "--head", "mlp:epochs=1", "--ensembler", "mean")
    assert "No patient fell into val" in Path("leaderboards/study.md").read_text()


class Numbers:
    def __init__(self, values):
        self.values = values

    def __len__(self):
        return len(self.values)

    def take(self, rows):
        return self.values[rows]


def test_training_goes_on_from_its_checkpoint_to_the_same_weights(work, monkeypatch):
    monkeypatch.setattr("benchmark.runner.checkpoint._TIME_SHARE", 1)
    data, epochs = Numbers(torch.arange(66.0).view(33, 2).sin()), []

    def trained(scratch, stop=None):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.BatchNorm1d(2), torch.nn.Dropout(), torch.nn.Linear(2, 1))

        def loss(batch, epoch):
            epochs.append(epoch)
            if epoch == stop:
                raise KeyboardInterrupt
            return network(batch).square().mean()

        train_network(network, loss, data, data, Runtime(scratch=scratch), epochs=4, batch_size=8, lr=0.1, patience=9)
        return [values.tolist() for values in network.state_dict().values()]

    whole = trained(None)
    with pytest.raises(KeyboardInterrupt):
        trained(work, stop=2)
    epochs.clear()
    assert trained(work) == whole and min(epochs) == 2


def test_training_halves_on_a_plateau_and_keeps_the_best_epoch():
    network, runtime = torch.nn.Linear(1, 1, bias=False), Runtime()
    torch.nn.init.zeros_(network.weight)
    train, val = Numbers(torch.ones(4)), Numbers(-torch.ones(4))  # val only gets worse
    options = {"epochs": 9, "batch_size": 4, "lr": 0.1, "patience": 3, "halve_on_plateau": True}
    train_network(network, lambda batch, _: (network.weight - batch).square().mean(), train, val, runtime, **options)
    assert [row["lr"] for row in runtime.history] == [0.1, 0.1, 0.05, 0.025]
    assert network.weight.item() == pytest.approx(0.1)
