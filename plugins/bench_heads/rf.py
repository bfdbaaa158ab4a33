from typing import Any

from bench_heads.forest import Forest
from benchmark import Count


class RandomForest(Forest):
    """A random forest, with crespi2021's settings."""

    name = "rf"

    min_leaf: Count = 2

    def candidates(self) -> list[Any]:
        from sklearn.ensemble import RandomForestClassifier

        return self.forests(RandomForestClassifier)
