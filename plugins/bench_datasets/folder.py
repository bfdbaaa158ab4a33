import re
from pathlib import Path

import pandas as pd

from bench_datasets.columns import findings
from bench_datasets.own_data import with_headers
from benchmark import Dataset, Guess, InputError, Manifest, dicom_headers, find_images, fold, listing, parse_split


class Folder(Dataset):
    """Your own images, in a folder for each class, optionally under train, val and test folders."""

    name = "folder"

    path: str
    patient_pattern: str | None = None  # a regular expression whose first group finds the patient in a path
    prefix: str = ""  # put before image and patient ids, to keep two folders' ids apart

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        root = folder / Path(self.path).expanduser()
        files = find_images(root)
        reports = dicom_headers([str(file) for file in files], scratch)["no_image"]
        files = [file for file, no_image in zip(files, reports, strict=True) if not no_image]
        if not files:
            raise InputError(f"There are no images under {root}.")
        places = [file.relative_to(root).parts for file in files]
        while len({parts[0] for parts in places}) == 1 and min(map(len, places)) > 2 and not _split(places[0][0]):
            places = [parts[1:] for parts in places]  # the folder that an archive unpacked into
        images = pd.DataFrame({"id": ["/".join(parts) for parts in places], "path": map(str, files)})
        depth = int(any(_split(parts[0]) for parts in places))
        if strays := ["/".join(p) for p in places if len(p) < depth + 2 or (depth and not _split(p[0]))]:
            wanted = "a class folder" + " under train, val or test" * depth
            raise InputError(f"Under {root}, these images are not in {wanted}: {listing(strays)}.")
        if depth:
            images["split"] = [_split(parts[0]) for parts in places]
        if self.patient_pattern:
            images["patient"] = images["id"].map(self._patient)
        classes = pd.Series([fold(parts[depth]) for parts in places])
        return with_headers(images, pd.get_dummies(classes, dtype=float), scratch, self.prefix)

    def _patient(self, name: str) -> str:
        try:
            match = re.search(self.patient_pattern or "", name)
        except re.error as error:
            raise InputError(f"patient_pattern is not a regular expression: {error}.") from None
        if not match:
            raise InputError(f"patient_pattern finds no patient in {name}.")
        return match[1 if match.groups() else 0]

    @classmethod
    def guess(cls, path: Path, scratch: Path) -> Guess | None:
        if not path.is_dir():
            return None
        manifest = cls(path=str(path)).manifest(Path.cwd(), scratch, [])
        guess = Guess({"path": (path.as_posix(), "a folder a class")}, {"labels": findings(manifest.labels.columns)})
        if "split" in manifest.images:
            guess.remarks.append("Its train, val and test folders are the split.")
        if manifest.images["patient"].isna().any():
            guess.remarks.append(
                "No patient ids were found, so images count as independent. "
                "If file names hold them, add to the dataset, say, patient_pattern: '(person\\d+)'."
            )
        return guess


def _split(name: str) -> str:
    try:
        return parse_split(name)
    except ValueError:
        return ""
