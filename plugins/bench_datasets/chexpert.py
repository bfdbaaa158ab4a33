import re
from pathlib import Path

import pandas as pd

from bench_datasets.layout import optional, required
from benchmark import Dataset, Manifest, Table, find_files, parse_age, parse_label, parse_sex, parse_view, read_table

FINDINGS = (
    *("No Finding", "Enlarged Cardiomediastinum", "Cardiomegaly", "Lung Opacity", "Lung Lesion", "Edema"),
    *("Consolidation", "Pneumonia", "Atelectasis", "Pneumothorax", "Pleural Effusion", "Pleural Other"),
    *("Fracture", "Support Devices"),
)
PARENTS = {
    "Cardiomegaly": "Enlarged Cardiomediastinum",
    **dict.fromkeys(("Edema", "Consolidation", "Atelectasis", "Lung Lesion"), "Lung Opacity"),
    "Pneumonia": "Consolidation",
}
_IMAGE = re.compile(r"(patient\d+)[/\\](study\d+)[/\\](view\d+_(frontal|lateral))(\.\w+)$")


class CheXpert(Dataset):
    """223,648 images from Stanford with 14 labels, and CheXlocalize's test set (Irvin et al. 2019)."""

    name = "chexpert"
    access = "gated"
    homepage = "https://stanfordmlgroup.github.io/competitions/chexpert/"
    expects = (
        "train.csv, valid.csv and the patient folders (for the test set, CheXlocalize's test_labels.csv and test/)"
    )
    parents = PARENTS

    train_table: str = "train.csv"  # or train_cheXbert.csv, train_visualCheXbert.csv

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        # Listing 190,000 study folders would take far longer than reading the table.
        found = find_files(folder, (".csv",), stop_at=r"patient\d+")
        homes: dict[str, list[str]] = {}
        for path in found:
            homes.setdefault(path.name, []).append(str(path))
        found = [path for path in found if not path.name.startswith("patient")]
        files = {
            "train": required(found, self.train_table),
            "val": optional(found, "valid.csv"),
            "test": optional(found, "test_labels.csv"),
        }
        tables = {split: read_table(path, ["Path", *FINDINGS]) for split, path in files.items() if path}
        images = [_images(table, homes).assign(split=split) for split, table in tables.items()]
        return Manifest(pd.concat(images), pd.concat(map(findings, tables.values())))


def findings(table: Table) -> pd.DataFrame:
    return pd.DataFrame({name: table.parse(name, parse_label) for name in FINDINGS})


def _images(table: Table, homes: dict[str, list[str]]) -> pd.DataFrame:
    """Publishers' copies differ in all that comes before `patient…`, so paths are resolved from there on."""
    rows, faults, fallback = [], [], str(table.path.parent)
    for row, text in zip(table.cells.index.tolist(), table["Path"].tolist(), strict=True):
        if not (match := _IMAGE.search(text)):
            faults.append((row, f"{text!r} is not of the form …/patientN/studyN/viewN_frontal.jpg"))
            continue
        patient, study, view, side, extension = match.groups()
        paths = [f"{home}/{study}/{view}{extension}" for home in homes.get(patient) or [f"{fallback}/{patient}"]]
        path = next((path for path in paths[:-1] if Path(path).exists()), paths[-1])
        rows.append((f"chexpert/{patient}/{study}/{view}", path, f"chexpert/{patient}", study, side))
    table.refuse(faults)
    images = pd.DataFrame(rows, columns=["id", "path", "patient", "study", "view"], index=table.cells.index)
    table.refuse_repeats(images["id"], "the image")
    if "AP/PA" in table:
        beam = table.parse("AP/PA", parse_view)
        images["view"] = images["view"].mask((images["view"] == "frontal") & beam.isin(["AP", "PA"]), beam)
    for name, parser in (("age", parse_age), ("sex", parse_sex)):
        if name in table:
            images[name] = table.parse(name, parser)
    return images
