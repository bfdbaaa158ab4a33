from pathlib import Path

from bench_datasets.layout import by_name
from bench_datasets.nlm import NLM


class Shenzhen(NLM):
    """662 frontal images from Shenzhen No. 3 People's Hospital, with or without tuberculosis (Jaeger et al. 2014)."""

    name = "shenzhen"
    prefix = "CHNCXR"
    remote = "Shenzhen-Hospital-CXR-Set"
    remote_folders = ("CXR_png", "ClinicalReadings")

    def masks(self, files: list[Path]) -> dict[str, str]:
        """Stirenko et al.'s lung masks. NLM's own Annotations/masks outline lesions."""
        lungs = [path for path in files if path.stem.endswith("_mask") and path.parent.parent.name != "Annotations"]
        return {stem.removesuffix("_mask"): str(path) for stem, path in by_name(lungs).items()}

    def download_size(self) -> int:
        return 3_800_000_000
