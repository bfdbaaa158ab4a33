"""Two backbones × three heads with bootstrap intervals, as a plain script: job.py TABLE."""

import sys

import numpy as np
import pandas as pd
from common import backbone, embed
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
y, (train, val, test) = table["label"].to_numpy(), (table["split"] == name for name in ("train", "val", "test"))
names = ["densenet121.ra_in1k", "resnet50.a1_in1k"]
draws = np.random.default_rng(0).integers(test.sum(), size=(2000, test.sum()))
for name, x in zip(names, embed([backbone(name) for name in names], table["path"]), strict=True):
    heads = {
        "logreg": [
            make_pipeline(StandardScaler(), LogisticRegression(C=c, max_iter=2000)) for c in (0.01, 0.001, 0.1, 1)
        ],
        "knn": [KNeighborsClassifier(10, metric="manhattan")],
        "xrt": [ExtraTreesClassifier(2000, criterion="entropy", max_depth=10, min_samples_split=5, n_jobs=-1)],
    }
    for head, models in heads.items():
        models = [model.fit(x[train], y[train]) for model in models]
        if len(models) > 1:
            models.sort(key=lambda model, x=x: -roc_auc_score(y[val], model.predict_proba(x[val])[:, 1]))
        truth, scores = y[test], models[0].predict_proba(x[test])[:, 1]
        interval = np.nanquantile([roc_auc_score(truth[rows], scores[rows]) for rows in draws], [0.025, 0.975])
        print(name, head, roc_auc_score(truth, scores), interval)
