"""Times cxr-bench beside its rivals, and by itself: python perf/run.py [PART...] [--repeats N]

Needs the `perf` extra, Linux, nlm-tb and kermany under $BENCH_DATA, and ImageNet weights.
Both sides use a GPU if there is one.
"""

import argparse
import json
import shutil
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from measuring import bench, fresh, once, rival, row, side_by_side

from benchmark import Labels, Members, Samples
from benchmark.api.project import Project
from benchmark.runner.device import resolve_hardware

JOB = ["run", "--encoder", "densenet121", "--encoder", "resnet50", "--head", "logreg", "--head", "knn", "--head", "xrt"]
ON_GPU = resolve_hardware("auto", "auto").family == "cuda"


def embedding(scratch, repeats):
    if not ON_GPU:
        rival(scratch, "embed.py", "export")
    for count in (6000, 100_000) if ON_GPU else (3000, 10_000):
        images = inputs.shifted(scratch, count)
        side_by_side(
            f"Embedding {count:,} images, DenseNet121",
            partial(once, scratch, bench, "embed", "--encoder", "densenet121", "--out", "out.parquet", images),
            partial(once, scratch, rival, "embed.py", "timm" if ON_GPU else "onnx", images.with_suffix(".csv")),
            repeats,
        )


def job(scratch, repeats):
    for name, study in (("nlm-tb", inputs.real(scratch)), ("the same as PNGs of 3000 px", inputs.large(scratch))):
        folders = [fresh(scratch, study / "registry.yaml") for _ in range(repeats)]
        first = folders[0]
        _, theirs = side_by_side(
            f"Whole job, cold: {name}",
            lambda folders=folders: bench(folders.pop(), *JOB),
            lambda study=study: rival(fresh(scratch), "job.py", study / "table.csv"),
            repeats,
        )
        row("The same, repeated", f"{bench(first, *JOB).seconds:.2f} s")
        if name == "nlm-tb":
            aurocs = []
            for precision in ("auto", "fp32"):
                bench(first, *JOB, "--precision", precision)
                entries = json.loads(bench(first, "leaderboard", "--format", "json").output)["entries"]
                aurocs.append(pd.Series({e["name"]: e["auroc"] for e in entries if e["role"] == "entry"}))
            row(
                "Mean AUROC: auto, fp32, rival",
                *(f"{a.mean():.4f}" for a in aurocs),
                f"{np.mean([float(line.split()[2]) for line in theirs.output.splitlines()]):.4f}",
            )
            row("Each entry, auto minus fp32", *(f"{name} {gap:+.4f}" for name, gap in (aurocs[0] - aurocs[1]).items()))
    row("bench --help", f"{min(bench(scratch, '--help').seconds for _ in range(3)):.2f} s")


def _trained(name, encoder, kind, epochs, study, scratch, repeats):
    side_by_side(
        name,
        lambda: bench(fresh(scratch, study / "registry.yaml"), "run", "--encoder", encoder, "--head", "knn"),
        partial(once, scratch, rival, "train.py", kind, study / "table.csv", epochs),
        repeats,
    )


def training(scratch, repeats):
    name, encoder = "β-VAEs of latent 100 and 200, 10 epochs", "betavae:backbone=densenet121,latent=[100,200]"
    _trained(name, encoder, "betavae", 10, inputs.real(scratch), scratch, repeats)


def finetuning(scratch, repeats):
    """On a GPU only."""
    if ON_GPU:
        name, encoder = "Fine-tuning DenseNet121, 5 epochs", "finetune:model=densenet121.ra_in1k,epochs=5,patience=null"
        _trained(name, encoder, "finetune", 5, inputs.real(scratch, "kermany"), scratch, repeats)


def _imported(scratch, *size):
    source, folder = inputs.predictions(scratch, *size), fresh(scratch)
    truth = ("--truth", source / "truth.parquet", "--id", "id", "--patient", "patient")
    return folder, source, bench(folder, "import", "--setup", "ranked", *truth, *source.glob("entry*"))


def ranking(scratch, repeats):
    folder, source, importing = _imported(scratch, 60, 14, 25_596)

    def theirs():
        timing = rival(folder, "ranking.py", source / "truth.parquet", source / "entry0.parquet", 3)
        return replace(timing, seconds=float(timing.output) * 60 * 14)

    name = "Ranking 60 × 14 × 25,596 (rival: 3 columns, scaled)"
    side_by_side(name, lambda: bench(folder, "leaderboard", "--format", "json"), theirs, repeats)
    for name, (place, _, timing) in {
        "small": _imported(scratch, 4, 2, 900),
        "large": (folder, source, importing),
    }.items():
        shutil.rmtree(place / "leaderboards")
        row(f"import with its board, {name}", f"{timing.seconds:.1f} s")
        row(f"full board, {name}", f"{bench(place, 'leaderboard').seconds:.1f} s")


def scale(scratch, repeats):
    for count in (22_000, 224_000):
        study = inputs.many(scratch, count)
        folder = fresh(scratch, study / "registry.yaml")
        command = ("run", "--encoder", "timm:model=test_resnet,init=scratch,size=32", "--head", "logreg")
        for name, arguments in {
            "run, cold": command,
            "run, repeated": command,
            "data check": ("data", "check"),
        }.items():
            timing = bench(folder, *arguments)
            row(f"{count:,} images: {name}", f"{timing.seconds:.1f} s", f"{timing.memory:.1f} GB")


def heads(scratch, repeats):
    catalog, random = Project.open().catalog, np.random.default_rng(0)
    for kind, names in (
        ("head", "logreg svm knn xrt rf gb mlp softmax"),
        ("ensembler", "mean entropy stacking max-auc triage-vote"),
    ):
        for name in names.split():
            seconds = []
            for count in (100, 500, 5000):  # the first only loads libraries
                features = random.normal(size=(count, 100)).astype(np.float32)
                labels = Labels.from_truth(("a",), (features[:, :1] + random.normal(size=(count, 1)) > 0.5) * 1.0)
                plugin, start = catalog.build(kind, name), time.perf_counter()
                if kind == "head":
                    rows = np.arange(count)
                    plugin.fit(*(Samples(features, labels).take(part) for part in (rows[rows % 8 > 0], rows[::8])))
                    plugin.predict(features[: count // 4])
                else:
                    members = Members(1 / (1 + np.exp(-features.T[:5, :, None])), np.full((5, 1), 0.5))
                    plugin.fit(members, labels)
                    plugin.predict(members)
                seconds.append(f"{time.perf_counter() - start:.2f} s")
            row(f"{kind} {name}: 500 and 5,000 rows", *seconds[1:])


def commands(scratch, repeats):
    study = inputs.real(scratch)
    folder, paths = fresh(scratch, study / "registry.yaml"), pd.read_csv(study / "table.csv")["path"]
    row("data check, cold: 800 images", f"{bench(folder, 'data', 'check').seconds:.1f} s")
    bench(folder, "run", "--encoder", "resnet18", "--head", "logreg")
    for command in (("predict", "resnet18+logreg"), ("embed", "--encoder", "resnet18", "--out", "out.parquet")):
        row(
            f"{command[0]}, resnet18: 1 and 800 images",
            *(f"{bench(folder, *command, *paths[:n]).seconds:.1f} s" for n in (1, 800)),
        )


def networks(scratch, repeats):
    """One epoch or 50 steps of each, on nlm-tb."""
    folder = fresh(scratch)
    encoders = {
        "lung-unet": "autoencoder:size=8,steps=1,crop=lung-unet,crop.size={},crop.epochs=1",
        "autoencoder": "autoencoder:size={},steps=50",
        "vae": "vae:size={},epochs=1",
    }
    for name, sizes in {"lung-unet": (64, 128), "autoencoder": (128, 512), "vae": (64, 224)}.items():
        command = ("run", "--setup", "nlm-tb", "--head", "knn", "--encoder")
        seconds = [bench(folder, *command, encoders[name].format(size)).seconds for size in sizes]
        row(f"run with {name} at {sizes[0]} and {sizes[1]} px", *(f"{value:.1f} s" for value in seconds))


if __name__ == "__main__":
    every = (embedding, job, training, finetuning, ranking, scale, heads, commands, networks)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    row("Work", "Ours", "Rival", "Ratio", "Our memory", "Rival's")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts or parts:
            parts[name](Path(scratch), options.repeats)
