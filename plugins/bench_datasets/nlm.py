"""What the two tuberculosis sets of the US National Library of Medicine share."""

import re
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

import pandas as pd

from bench_datasets.layout import by_name
from benchmark import Dataset, Download, Manifest, find_files, parse_age, parse_sex


class NLM(Dataset):
    access = "open"
    homepage = "https://data.lhncbc.nlm.nih.gov/public/Tuberculosis-Chest-X-ray-Datasets/"
    expects = "the CXR_png and ClinicalReadings folders"
    prefix: ClassVar[str]  # of its file names
    remote: ClassVar[str]  # its folder on the server
    remote_folders: ClassVar[tuple[str, ...]]

    def masks(self, files: list[Path]) -> dict[str, str]:
        raise NotImplementedError

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        files = [path.relative_to(folder) for path in find_files(folder, (".png", ".txt"))]
        named = [path for path in files if re.fullmatch(rf"{self.prefix}_\d+_[01]", path.stem)]
        # Masks and annotations go by the image's own name.
        pictures = [
            p for p in named if p.suffix.lower() == ".png" and not re.search("mask|annot", p.parent.name.lower())
        ]
        images = by_name(folder / path for path in pictures)
        readings = by_name(folder / path for path in named if path.suffix.lower() == ".txt")
        masks = self.masks([folder / path for path in files])
        rows = [
            {
                "id": f"{self.name}/{stem}",
                "path": str(path),
                "patient": f"{self.name}/{stem[:-2]}",  # without the label, so that correcting it moves nobody
                "view": "frontal",
                "mask": masks.get(stem, ""),
                **(_reading(readings[stem]) if stem in readings else {}),
            }
            for stem, path in images.items()
        ]
        return Manifest(pd.DataFrame(rows), pd.DataFrame({"tuberculosis": [float(stem[-1]) for stem in images]}))

    def downloads(self) -> list[Download]:
        import requests

        wanted = []
        for folder in self.remote_folders:
            address = f"{self.homepage}{self.remote}/{folder}"
            response = requests.get(f"{address}/index.json", timeout=30)
            response.raise_for_status()
            names = [item["Key"].rpartition("/")[2] for item in response.json()["Contents"]]
            wanted += [Download(f"{address}/{quote(n)}", f"{folder}/{n}") for n in names if n.startswith(self.prefix)]
        return wanted


def _reading(path: Path) -> dict[str, object]:
    text = path.read_text(encoding="latin-1")
    sex = re.search(r"Sex: *(\w)|^\W*(male|femal)", text, re.IGNORECASE)
    age = re.search(r"(?:Age:|^\W*(?:fe)?male?)\W*(\d+ ?[ymwd]?)", text, re.IGNORECASE)
    return {"sex": parse_sex(sex[1] or sex[2]) if sex else "", "age": parse_age(age[1] if age else "")}
