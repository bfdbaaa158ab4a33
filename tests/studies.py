"""Writes small studies and images for tests."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import yaml
from PIL import Image
from pydicom.dataset import FileMetaDataset

import benchmark

QUICK = ("--encoder", "thumbnail", "--head", "logreg")


def picture(seed, sick=False, size=16):
    pixels = np.random.default_rng(seed).integers(0, 180, (size, size), dtype=np.uint8)
    pixels[: size // 2, : size // 2] += np.uint8(14 * sick)
    return pixels


def save(path, pixels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def dicom(pixels, **tags):
    data = pydicom.Dataset()
    data.file_meta = FileMetaDataset()
    data.SOPClassUID, data.SOPInstanceUID = pydicom.uid.ComputedRadiographyImageStorage, "1.2.3"
    data.set_pixel_data(pixels, tags.pop("photometric", "MONOCHROME2"), tags.pop("bits", pixels.itemsize * 8))
    for name, value in tags.items():
        setattr(data, name, value)
    return data


def save_dicom(path, pixels, **tags):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    dicom(pixels, **tags).save_as(path, enforce_file_format=True)


def registry(dataset=None, name="study", **setup):
    columns = {"plugin": "table", "file": "labels.csv", "image": "path", "patient": "patient"} | (dataset or {})
    setup = {"dataset": {key: value for key, value in columns.items() if value}, "labels": ["sick"]} | setup
    Path("registry.yaml").write_text(yaml.safe_dump({"setups": {name: setup}}))


def study(patients=60, **setup):
    """Two images a patient, with the user's own split. Returns the table."""
    rows = []
    for number in range(2 * patients):
        patient = number // 2
        split = ("train", "train", "train", "val", "test")[patient // 2 % 5]
        rows.append({"path": f"img/{number:03d}.png", "patient": f"{patient:03d}", "sick": patient % 2, "split": split})
        save(rows[-1]["path"], picture(number, patient % 2))
    table = pd.DataFrame(rows)
    table.to_csv("labels.csv", index=False)
    registry({"split": "split"}, **setup)
    return table


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def scores(entry=None):
    where = f"WHERE entry = '{entry}'" if entry else ""
    return benchmark.sql(f"SELECT score FROM predictions {where} ORDER BY entry, seed, label, sample_id")[
        "score"
    ].tolist()


def write_predictions(random, count=300, entries=("good", "fair"), labels=("a", "b")):
    """truth.csv, and a file of scores for each entry, the best first."""
    truth = pd.DataFrame({"id": [f"s{i:04d}" for i in range(count)], "who": np.arange(count) // 2})
    for label in labels:
        truth[label] = (random.random(count) < 0.35).astype(int)
    truth.to_csv("truth.csv", index=False)
    frames = {}
    for place, name in enumerate(entries):
        columns = {label: truth[label] * 2 / (1 + place) + random.normal(size=count) for label in labels}
        frames[name] = pd.DataFrame({"id": truth["id"], **columns})
        frames[name].sample(frac=1, random_state=place).to_csv(f"{name}.csv", index=False)
    return truth, frames
