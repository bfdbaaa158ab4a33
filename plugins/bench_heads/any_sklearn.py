import pkgutil
from pathlib import Path
from typing import Any

from bench_heads.scaling import standardized
from benchmark import Classifier, InputError


class AnySklearn(Classifier):
    """Any scikit-learn classifier, by its dotted name: sklearn:estimator=sklearn.naive_bayes.GaussianNB."""

    name = "sklearn"

    estimator: str
    options: dict[str, Any] | None = None  # its own parameters, as in options={max_depth: 3}
    standardize: bool = False
    multi_output: bool = False

    @property
    def scores(self) -> str:  # type: ignore[override]
        return "probability" if hasattr(self.candidates()[0], "predict_proba") else "raw"

    def borrows(self) -> list[type]:
        try:
            kind = pkgutil.resolve_name(self.estimator)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"The estimator {self.estimator} cannot be imported: {error}") from None
        if not isinstance(kind, type) or not all(hasattr(kind, method) for method in ("fit", "get_params")):
            raise InputError(f"{self.estimator} is not a scikit-learn classifier.")
        return [kind]

    def prepare(self, download: bool) -> list[Path]:
        (model,) = self.candidates()
        if not hasattr(model, "predict_proba") and not hasattr(model, "decision_function"):
            raise InputError(
                f"{self.estimator} has neither predict_proba nor decision_function, so it gives no scores."
            )
        return []

    def shares_model(self) -> bool:
        return self.multi_output

    def candidates(self) -> list[Any]:
        try:
            model = self.borrows()[0](**self.options or {})
        except TypeError as error:
            raise InputError(f"{self.estimator} does not take these options: {error}") from None
        if model.get_params().get("random_state", 0) is None:
            model.set_params(random_state=self.runtime.seed)
        return [standardized(model) if self.standardize else model]
