"""Inputs for the timings. Each study is a folder with a table (path, label, split) and a registry."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import pandas as pd

from benchmark.api.project import Project


def _study(folder, table):
    table.to_csv(folder / "table.csv", index=False)
    dataset = f"{{plugin: table, file: '{folder}/table.csv', image: path, split: split}}"
    (folder / "registry.yaml").write_text(f"setups: {{study: {{dataset: {dataset}, labels: [label]}}}}")
    return folder


def _written(folder, count, draw, kind="png"):
    folder.mkdir()
    paths = [folder / f"{number // 1000}/{number}.{kind}" for number in range(count)]
    for path in paths[::1000]:
        path.parent.mkdir()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda number: cv2.imwrite(str(paths[number]), draw(number)), range(count)))
    return paths


@cache
def real(scratch, setup="nlm-tb"):
    cohort = Project.open().cohort(setup)
    columns = {"path": cohort.images["image"]["path"], "label": cohort.truth[:, 0].astype(int)}
    (scratch / setup).mkdir()
    return _study(scratch / setup, pd.DataFrame(columns | {"split": cohort.samples["split"]}))


@cache
def large(scratch):
    """nlm-tb's images enlarged to 3000 px, with a little noise so that they compress as originals do."""
    table = pd.read_csv(real(scratch) / "table.csv")
    noise = np.random.default_rng(0).integers(0, 4, (3000, 3000), dtype=np.uint8)
    paths = _written(
        scratch / "large",
        len(table),
        lambda n: cv2.add(cv2.resize(cv2.imread(table["path"][n], 0), (3000, 3000)), noise),
    )
    return _study(scratch / "large", table.assign(path=paths))


@cache
def many(scratch, count):
    """32 px of noise, a little brighter in the positives."""
    numbers = np.arange(count)
    paths = _written(
        scratch / str(count), count, lambda n: np.random.default_rng(n).integers(n % 2 * 4, 256, (32, 32), np.uint8)
    )
    split = np.array(["train"] * 8 + ["val", "test"])[numbers // 2 % 10]
    return _study(scratch / str(count), pd.DataFrame({"path": paths, "label": numbers % 2, "split": split}))


@cache
def predictions(scratch, entries, labels, rows):
    """truth.parquet and a file for each entry, with about nine rows a patient as in NIH's test set."""
    folder, random = scratch / f"predictions-{rows}", np.random.default_rng(0)
    folder.mkdir()
    names, ids = [f"label{j}" for j in range(labels)], [f"s{i}" for i in range(rows)]
    truth = random.random((rows, labels)) < np.geomspace(0.25, 0.01, labels)
    table = pd.DataFrame(truth.astype(int), columns=names).assign(id=ids, patient=random.integers(rows // 9, size=rows))
    table.to_parquet(folder / "truth.parquet")
    for entry in range(entries):
        scores = 1 / (1 + np.exp(2 - truth * (1 + entry / entries) - random.normal(size=truth.shape)))
        pd.DataFrame(scores, columns=names).assign(id=ids).to_parquet(folder / f"entry{entry}.parquet")
    return folder


@cache
def shifted(scratch, count):
    """Distinct JPEGs of 224 px: Kermany's, each shifted by a few pixels. Returns their folder, with a table beside."""
    source = pd.read_csv(real(scratch, "kermany") / "table.csv")["path"]
    folder = scratch / f"shifted-{count}"
    paths = _written(
        folder, count, lambda n: np.roll(cv2.imread(source[n % len(source)], 0), n // len(source), axis=1), "jpg"
    )
    pd.DataFrame({"path": paths}).to_csv(folder.with_suffix(".csv"))
    return folder
