"""Writing, checking and installing plugins."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import trees
from studies import scores, study

import benchmark
from benchmark import Encoder, Head, Input
from benchmark.api.project import Project

NET = "model=test_resnet,init=scratch,size=32"
SMALL = {
    "timm": NET,
    "finetune": f"{NET},epochs=1",
    "betavae": "backbone=pixels,size=8,epochs=1,feature=sample",
    "concat": "first=pixels,second=metadata",
    "autoencoder": "size=16,steps=2",
    "vae": "size=8,epochs=2,batch_size=8",
    "lung-unet": "epochs=1",
    "template": "size=32",
    "torchxrayvision": "model=densenet121-res224-all,init=scratch",
    "sklearn": "estimator=sklearn.linear_model.SGDClassifier",
    **dict.fromkeys(("rf", "xrt", "gb"), "trees=5"),
    **dict.fromkeys(("mlp", "softmax"), "epochs=2"),
}
# test_adapters.py checks those that need a model's files.
ELSEWHERE = ("transformers", "open-clip", "precomputed")


def failed(plugin, **options):
    found = benchmark.check(plugin, **options)
    assert len(found) >= 5 or not found["passed"].all()
    return dict(found[~found["passed"]][["check", "fix"]].to_numpy())


@pytest.mark.parametrize("kind", ["encoder", "head", "ensembler"])
def test_every_built_in_keeps_the_contract(kind):
    for name in Project.open().catalog.plugins.classes[kind].keys() - set(ELSEWHERE):
        assert failed(f"{name}:{SMALL.get(name, '')}") == {}, name


def test_every_built_in_dataset_keeps_the_contract(data):
    trees.nlm(data, 4)
    trees.chexpert(data / "chexpert")
    trees.openi(data / "openi", "kaggle")
    trees.jsrt(data / "jsrt")
    trees.mimic(data / "mimic")
    trees.nih(data / "nih")
    trees.kermany(data / "kermany")
    trees.medmnist(data / "pneumoniamnist/pneumoniamnist.npz")
    trees.medmnist(data / "chestmnist/chestmnist.npz", 14)
    study(4)
    given = {"table": "file=labels.csv,image=path", "folder": f"path={data}/kermany", "phantom": "patients=5"}
    for name in Project.open().catalog.plugins.classes["dataset"]:
        assert failed(f"{name}:{given.get(name, '')}") == {}, name


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return x - x.mean(0)", "rest of its batch"),
        ("return x.cumsum(0)", "order of the rows"),
        ("return x * 0 + 1", "same features"),
        ("return x / 0", "NaN or infinite"),
        ("return x[:1]", "shape"),
        ("return x.nothing", "faulty.py, line 7"),
        ("return x + random.SystemRandom().random()", "one seed differ"),
        (
            "return x * self.learnt\n    learnt = 1\n    def fit(self, a, b): self.learnt = 2\n"
            "    def __getstate__(self): return {}",
            "saved and loaded",
        ),
    ],
)
def test_check_says_what_to_fix(bench, work, monkeypatch, body, said):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "faulty", raising=False)
    lines = [
        "import random, benchmark",
        "class A(benchmark.Encoder):",
        "    name = 'a'",
        "    def input(self): return benchmark.Input(8)",
    ]
    Path("faulty.py").write_text(
        "\n".join([*lines, "    def encode(self, batch):", "        x = batch.pixels.flatten(1)", f"        {body}"])
    )
    assert said in bench("check", "a", "--plugin", "faulty.py", status=1).out


def test_plugins_from_a_notebook_run_and_follow_their_variables():
    study(20)
    power = 1

    class Powers(Encoder):
        name = "powers"
        size: int = 2

        def input(self):
            return Input(self.size)

        def encode(self, batch):
            return batch.pixels.flatten(1) ** power

    class First(Head):
        name = "first"

        def fit(self, train, val):
            pass

        def predict(self, features):
            return features[:, :1]

    assert "encode powers" in benchmark.run(Powers(size=3), First).steps
    before = scores("powers:size=3+first")
    assert benchmark.run(Powers(size=3), First).steps == []
    power = 2
    benchmark.run(Powers(size=3), First)
    assert scores("powers:size=3+first") == pytest.approx([score**2 for score in before])
    assert isinstance(benchmark.leaderboard(), pd.DataFrame) and failed(Powers) == {}


@pytest.fixture
def shell(tmp_path, work):
    """Runs real commands. pip installs into a folder of the test's own, with no network."""
    site = tmp_path / "installed"
    pip = {"PIP_TARGET": str(site), "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_UPGRADE": "1"}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(script):
        environment = os.environ | pip | {"PATH": path, "PYTHONPATH": str(site)}
        done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + done.stdout
        return done

    return run


def test_a_package_of_each_type_is_created_installed_checked_and_run(bench, shell):
    kinds = ("dataset", "encoder", "head", "ensembler")
    for kind in kinds:
        bench("new", kind, f"my-{kind}")
    assert "already there" in bench("new", "head", "my-head", status=2).err
    shell("pip install " + " ".join(f"./my-{kind}" for kind in kinds))
    assert "4 passed" in shell("python -m pytest -q " + " ".join(f"my-{kind}" for kind in kinds)).stdout
    ran = shell(
        "bench run --setup my-dataset --encoder my-encoder --encoder pixels "
        "--head my-head --head logreg --ensembler my-ensembler"
    )
    assert "my-ensembler(my-encoder+logreg,pixels+logreg)" in ran.stdout
    assert benchmark.leaderboard().set_index("name")["auroc"]["my-encoder+my-head"] > 0.9


def test_the_tutorial(shell):
    text = (Path(__file__).parents[1] / "docs/tutorial.md").read_text()
    plans = []
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            plans.append(shell(block).stderr)
        elif block.startswith("from"):
            assert len(block.splitlines()) <= 15
            Path("edges.py").write_text(block)
        else:
            Path("notebook.py").write_text(block)
            assert "edges" in shell("python notebook.py").stdout
    after_the_edit = plans[1]
    assert re.findall(r"step   (.*)", after_the_edit) == ["encode edges", "fit edges+logreg"]


def test_every_command_has_an_example_and_names_complete(bench):
    from typer.main import get_command

    from benchmark.cli import app
    from benchmark.cli.common import completing

    for name, command in get_command(app).commands.items():
        for words in [[name, inner] for inner in getattr(command, "commands", [])] or [[name]]:
            assert f"Example: bench {' '.join(words)}" in bench(*words, "--help").out
    assert "betavae-xception" in completing("encoder")() and "nlm-tb" in completing("setup")()
