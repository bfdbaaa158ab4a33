from typing import Any

from bench_heads.forest import Forest
from benchmark import Count


class ExtraTrees(Forest):
    """Extremely randomised trees, with crespi2021's settings."""

    name = "xrt"

    min_split: Count = 5

    def candidates(self) -> list[Any]:
        from sklearn.ensemble import ExtraTreesClassifier

        return self.forests(ExtraTreesClassifier)
