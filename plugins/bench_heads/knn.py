from typing import Any, Literal

from bench_heads.scaling import standardized
from benchmark import Classifier, Count, Samples


class Neighbours(Classifier):
    """k nearest neighbours, with crespi2021's settings."""

    name = "knn"
    draws = False

    k: Count | Literal["tune"] = 10  # tune: chosen on val
    metric: Literal["manhattan", "euclidean", "cosine"] = "manhattan"
    standardize: bool = False

    def shares_model(self) -> bool:
        return True  # the neighbours are the same for every label

    def fit(self, train: Samples, val: Samples) -> None:
        self.most = int(min(count for count in train.labels.known.sum(axis=0) if count))
        super().fit(train, val)

    def candidates(self) -> list[Any]:
        from sklearn.neighbors import KNeighborsClassifier

        counts = [min(k, self.most) for k in (10, 5, 20, 40)] if self.k == "tune" else [self.k]
        models = [KNeighborsClassifier(k, metric=self.metric) for k in counts]
        return list(map(standardized, models)) if self.standardize else models
