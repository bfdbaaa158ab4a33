from typing import Any, Literal

from bench_heads.scaling import standardized
from benchmark import Classifier, Positive


class SVM(Classifier):
    """A support vector machine on standardised features, with its strength chosen on val."""

    name = "svm"
    scores = "raw"
    draws = False

    c: Positive | Literal["tune"] = "tune"
    kernel: Literal["rbf", "linear"] = "rbf"

    def candidates(self) -> list[Any]:
        from sklearn.svm import SVC

        strengths = (1.0, 0.1, 10.0) if self.c == "tune" else (self.c,)
        return [standardized(SVC(C=c, kernel=self.kernel)) for c in strengths]
