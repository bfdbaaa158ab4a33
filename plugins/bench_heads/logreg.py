from typing import Any, Literal

from bench_heads.scaling import standardized
from benchmark import Classifier, Positive


class Logistic(Classifier):
    """Logistic regression on standardised features, with its strength chosen on val."""

    name = "logreg"
    draws = False

    c: Positive | Literal["tune"] = "tune"  # the inverse of the L2 penalty

    def candidates(self) -> list[Any]:
        from sklearn.linear_model import LogisticRegression

        strengths = (0.01, 0.001, 0.1, 1.0) if self.c == "tune" else (self.c,)
        return [standardized(LogisticRegression(C=c, max_iter=2000)) for c in strengths]
