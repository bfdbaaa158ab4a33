from typing import Any, Literal

from benchmark import Classifier, Positive


class SVM(Classifier):
    """A support vector machine on standardised features, with its strength chosen on val."""

    name = "svm"
    scores = "raw"
    draws = False

    c: Positive | Literal["tune"] = "tune"
    kernel: Literal["rbf", "linear"] = "rbf"

    def candidates(self) -> list[Any]:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC

        strengths = (1.0, 0.1, 10.0) if self.c == "tune" else (self.c,)
        return [make_pipeline(StandardScaler(), SVC(C=c, kernel=self.kernel)) for c in strengths]
