import re
from pathlib import Path

import numpy as np
import pandas as pd

from bench_datasets.layout import by_name, optional
from benchmark import Dataset, InputError, Manifest, find_files, parse_age, parse_sex

SIDE = 2048
_AGE_COLUMN = {"CLNDAT_EN.txt": 3, "CNNDAT_EN.txt": 1}  # sex comes next


class JSRT(Dataset):
    """247 frontal images, 154 with a lung nodule (Shiraishi et al. 2000), and the SCR lung masks."""

    name = "jsrt"
    access = "gated"
    homepage = "http://db.jsrt.or.jp/eng.php"
    expects = "All247images and Clinical_Information (and SCR's fold1 and fold2, for lung masks)"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        files = find_files(folder, (".img", ".txt", ".gif"))
        raw = [path for path in files if re.fullmatch(r"JPC[LN]N\d+\.IMG", path.name.upper())]
        images = by_name(raw, lambda path: path.stem.upper())
        left, right = (by_name(path for path in files if path.parent.name == f"{s} lung") for s in ("left", "right"))
        clinical = {}
        for name, column in _AGE_COLUMN.items():
            path = optional(files, name)
            for cells in map(str.split, path.read_text(encoding="latin-1").splitlines() if path else []):
                if len(cells) > column + 1 and Path(cells[0]).stem.upper() in images:
                    facts = {"age": parse_age(cells[column]), "sex": parse_sex(cells[column + 1])}
                    clinical[Path(cells[0]).stem.upper()] = facts
        rows = [
            {
                "id": f"jsrt/{stem}",
                "path": str(path),
                "patient": f"jsrt/{stem}",
                "view": "PA",
                "mask": f"{left[stem]}\n{right[stem]}" if stem in left and stem in right else "",
                **clinical.get(stem, {}),
            }
            for stem, path in images.items()
        ]
        return Manifest(pd.DataFrame(rows), pd.DataFrame({"nodule": [float(stem[3] == "L") for stem in images]}))

    def read(self, path: str) -> np.ndarray | None:
        """Big-endian words with no header, of which 12 bits are used. High is dark."""
        if not path.upper().endswith(".IMG"):
            return None
        if (size := Path(path).stat().st_size) != 2 * SIDE**2:
            raise InputError(f"{path}: it has {size:,} bytes, where a JSRT image has {2 * SIDE**2:,}")
        values = 4095 - np.fromfile(path, ">u2").reshape(SIDE, SIDE).clip(max=4095)
        return np.rint(values * np.float32(255 / 4095)).astype(np.uint8)
