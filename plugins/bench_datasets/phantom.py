from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench_datasets import drawing
from bench_datasets.derived import make_once
from benchmark import UNCERTAIN, Count, Dataset, Fraction, Manifest, Whole, atomic, digest

FINDINGS = ("cardiomegaly", "effusion", "opacity", "retrocardiac")
_FAINT = 0.25  # a finding fainter than this may be reported as uncertain


class Phantom(Dataset):
    """Synthetic chest-like images, frontal and lateral, drawn from a seed. `retrocardiac` shows from the side only."""

    name = "phantom"
    access = "synthetic"

    patients: Count = 600
    size: Count = 128
    seed: Whole = 0
    prevalence: Fraction = 0.3

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        code = [Path(file).read_text(encoding="utf-8") for file in (__file__, drawing.__file__)]
        home = scratch / digest(code, self.patients, self.size, self.seed, self.prevalence)[:12]
        make_once(home, self._draw)
        table = pd.read_parquet(home / "manifest.parquet")
        table["path"], table["mask"] = (f"{home}/" + table["name"] + ending for ending in (".png", "-mask.png"))
        return Manifest(table.assign(id="phantom/" + table["name"]), table[[*FINDINGS, "abnormal"]])

    def _draw(self, home: Path) -> None:
        table = pd.DataFrame([row for number in range(self.patients) for row in self._patient(number, home)])
        with atomic(home / "manifest.parquet") as temporary:
            table.to_parquet(temporary)

    def _patient(self, number: int, home: Path) -> list[dict[str, Any]]:
        import cv2

        random = np.random.default_rng([self.seed, number])
        anatomy = drawing.Anatomy.draw(random)
        person = {"patient": f"phantom/p{number:04d}", "age": random.integers(20, 90), "sex": random.choice(["F", "M"])}
        present = random.random(len(FINDINGS)) < self.prevalence
        rows = []
        for study in range(1, 1 + random.choice([1, 2, 3], p=[0.55, 0.3, 0.15])):
            # Most findings last from one study to the next, so a patient's images are not independent.
            present = np.where(
                random.random(len(FINDINGS)) < 0.3, random.random(len(FINDINGS)) < self.prevalence, present
            )
            severity = present * random.uniform(0.1, 1, len(FINDINGS))
            said = np.where(
                (severity < _FAINT) & (random.random(len(FINDINGS)) < np.where(present, 0.4, 0.01)), UNCERTAIN, present
            )
            report = dict(zip(FINDINGS, said, strict=True)) | {"abnormal": float(present[:3].any())}
            views = {random.choice(["PA", "AP"]): drawing.frontal} | (
                {"lateral": drawing.lateral} if random.random() < 0.75 else {}
            )
            for view, draw in views.items():
                name = f"p{number:04d}-s{study}-{draw.__name__}"
                image, lungs = draw(
                    drawing.Film(self.size, anatomy, random), dict(zip(FINDINGS, severity, strict=True))
                )
                for ending, pixels in ((".png", image), ("-mask.png", lungs.astype(np.uint8) * 255)):
                    with atomic(home / f"{name}{ending}") as temporary:
                        temporary.write_bytes(cv2.imencode(".png", pixels)[1])
                rows.append({"name": name, "study": f"s{study}", "view": view, **person, **report})
        return rows
