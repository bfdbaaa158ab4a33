import re
from pathlib import Path

import pandas as pd

from bench_datasets.layout import by_name
from benchmark import IMAGE_SUFFIXES, Dataset, Download, Manifest, find_files

# Kaggle's 16 val images were taken out of the publisher's train.
_SPLITS = {"train": "train", "val": "train", "test": "test"}
_CLASSES = {"normal": 0.0, "pneumonia": 1.0}


class Kermany(Dataset):
    """5,856 paediatric images, normal or with pneumonia (Kermany, Zhang and Goldbaum 2018)."""

    name = "kermany"
    access = "open"
    homepage = "https://data.mendeley.com/datasets/rscbjbr9sj"
    expects = "the chest_xray folder"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        files = find_files(folder, IMAGE_SUFFIXES)
        images = by_name(p for p in files if p.parent.name.lower() in _CLASSES and p.parts[-3].lower() in _SPLITS)
        rows = []
        for stem, path in images.items():
            split = _SPLITS[path.parts[-3].lower()]
            person = re.match(r"person\d+|.*?-\d{4,}|.*", stem)[0]  # type: ignore[index]
            # The numbers start again in test, which holds other children.
            rows.append(
                {"id": f"kermany/{stem}", "path": str(path), "patient": f"kermany/{split}/{person}", "split": split}
            )
        truth = [_CLASSES[path.parent.name.lower()] for path in images.values()]
        return Manifest(pd.DataFrame(rows).assign(view="AP"), pd.DataFrame({"pneumonia": truth}))

    def downloads(self) -> list[Download]:
        address = "https://data.mendeley.com/public-files/datasets/rscbjbr9sj/files"
        return [
            Download(
                f"{address}/f12eaf6d-6023-432f-acc9-80c9d7393433/file_downloaded",
                "ChestXRay2017.zip",
                "sha256:13efc055629733dbab07877f8b3c9f81097840dbcdaa326a8542322c2281ce36",
                self.download_size(),
            )
        ]

    def download_size(self) -> int:
        return 1_235_512_464
