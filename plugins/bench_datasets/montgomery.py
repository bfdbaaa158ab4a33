from pathlib import Path

from bench_datasets.layout import by_name
from bench_datasets.nlm import NLM


class Montgomery(NLM):
    """138 frontal images from Montgomery County's tuberculosis screening, with lung masks (Jaeger et al. 2014)."""

    name = "montgomery"
    prefix = "MCUCXR"
    remote = "Montgomery-County-CXR-Set/MontgomerySet"
    remote_folders = ("CXR_png", "ClinicalReadings", "ManualMask/leftMask", "ManualMask/rightMask")

    def masks(self, files: list[Path]) -> dict[str, str]:
        left, right = (
            by_name(path for path in files if path.parent.name == side) for side in ("leftMask", "rightMask")
        )
        return {stem: f"{left[stem]}\n{right[stem]}" for stem in left.keys() & right.keys()}

    def download_size(self) -> int:
        return 600_000_000
