from pathlib import Path

import pandas as pd

from bench_datasets.layout import by_name, optional, required
from benchmark import IMAGE_SUFFIXES, Dataset, Manifest, find_files, fold, parse_age, parse_sex, parse_view, read_table

FINDINGS = (
    *("Atelectasis", "Cardiomegaly", "Effusion", "Infiltration", "Mass", "Nodule", "Pneumonia", "Pneumothorax"),
    *("Consolidation", "Edema", "Emphysema", "Fibrosis", "Pleural_Thickening", "Hernia"),
)


class NIH(Dataset):
    """ChestX-ray14: 112,120 frontal images with 14 labels mined from reports (Wang et al. 2017)."""

    name = "nih"
    access = "open"
    homepage = "https://nihcc.app.box.com/v/ChestXray-NIHCC"
    expects = "Data_Entry_2017_v2020.csv, test_list.txt and the image archives"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        files = find_files(folder)
        others = [path for path in files if path.suffix.lower() not in IMAGE_SUFFIXES]
        source = required(others, "Data_Entry_2017_v2020.csv", "Data_Entry_2017.csv")
        table = read_table(source, ["Image Index", "Finding Labels", "Patient ID"])
        stems = table.filled("Image Index").str.replace(r"\.\w+$", "", regex=True)
        table.refuse_repeats(stems, "the image")
        found = by_name(path for path in files if path.suffix.lower() in IMAGE_SUFFIXES)
        images = pd.DataFrame(
            {
                "id": "nih/" + stems,
                "path": [str(found.get(stem) or f"{source.parent}/images/{stem}.png") for stem in stems.tolist()],
                "patient": table.parse("Patient ID", _patient),
                "view": table.parse("View Position", parse_view),
                "age": table.parse("Patient Age", parse_age),
                "sex": table.parse("Patient Sex" if "Patient Sex" in table else "Patient Gender", parse_sex),
            }
        )
        notes = []
        if listed := optional(others, "test_list.txt"):
            tested = [name.partition(".")[0] for name in listed.read_text(encoding="utf-8-sig").split()]
            images["split"] = stems.isin(tested).map({True: "test", False: "train"})
        else:
            notes.append("This copy has no test_list.txt, so the split is drawn by patient and is not NIH's own.")
        return Manifest(
            images, pd.DataFrame(table.parse("Finding Labels", _findings).tolist(), columns=FINDINGS), notes
        )


def _patient(text: str) -> str:
    if not text.removesuffix(".0").isdecimal():
        raise ValueError("is not a patient number")
    return f"nih/{int(text.removesuffix('.0'))}"


def _findings(text: str) -> tuple[float, ...]:
    named = set(map(fold, text.split("|")))
    if named - {"no finding", *map(fold, FINDINGS)}:
        raise ValueError("is not a list of NIH's findings")
    return tuple(float(fold(finding) in named) for finding in FINDINGS)
