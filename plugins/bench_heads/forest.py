"""What the two forests share."""

from typing import Any, Literal

from benchmark import Classifier, Count


class Forest(Classifier):
    parallel = True
    memory_order = "F"  # a split reads one feature of many rows

    trees: Count = 2000
    depth: Count | Literal["tune"] | None = 10  # tune: chosen on val
    min_leaf: Count = 1
    min_split: Count = 2
    criterion: Literal["entropy", "gini"] = "entropy"
    multi_output: bool = True  # one forest for all labels

    def shares_model(self) -> bool:
        return self.multi_output

    def forests(self, kind: type) -> list[Any]:
        return [
            kind(
                self.trees,
                criterion=self.criterion,
                max_depth=depth,
                min_samples_leaf=self.min_leaf,
                min_samples_split=max(2, self.min_split),
                n_jobs=self.runtime.threads,
                random_state=self.runtime.seed,
            )
            for depth in ((10, 5, None) if self.depth == "tune" else (self.depth,))
        ]
