"""What the heads that standardise their features share."""

from typing import Any

import numpy as np

# A feature that is nearly always 0 in training has a tiny deviation. On another hospital's images it can
# lie 50,000 deviations out, and would drown all the others.
FARTHEST = 10


def standardized(model: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    bounded = FunctionTransformer(np.clip, kw_args={"a_min": -FARTHEST, "a_max": FARTHEST})
    # In float32, confident probabilities would round to 1 and tie.
    return make_pipeline(FunctionTransformer(np.asarray, kw_args={"dtype": float}), StandardScaler(), bounded, model)
