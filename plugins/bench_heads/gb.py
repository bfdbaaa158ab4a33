from typing import Any

from benchmark import Classifier, Count, Positive


class Boosting(Classifier):
    """Gradient boosting by LightGBM, with crespi2021's trees and depth."""

    name = "gb"
    parallel = True

    trees: Count = 1000
    depth: Count = 3
    lr: Positive = 0.1

    def candidates(self) -> list[Any]:
        from lightgbm import LGBMClassifier

        return [
            LGBMClassifier(
                n_estimators=self.trees,
                max_depth=self.depth,
                num_leaves=2 ** min(self.depth, 12),
                learning_rate=self.lr,
                min_child_samples=1,  # as in scikit-learn, which the paper used
                n_jobs=self.runtime.threads,
                random_state=self.runtime.seed,
                deterministic=True,
                force_col_wise=True,
                verbose=-1,
            )
        ]
