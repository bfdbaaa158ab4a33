"""The built-in heads."""

from bench_heads.any_sklearn import AnySklearn
from bench_heads.gb import Boosting
from bench_heads.identity import Identity
from bench_heads.knn import Neighbours
from bench_heads.logreg import Logistic
from bench_heads.mlp import MLP
from bench_heads.prevalence import Prevalence
from bench_heads.rf import RandomForest
from bench_heads.softmax import Softmax
from bench_heads.svm import SVM
from bench_heads.xrt import ExtraTrees
from benchmark import hookimpl


@hookimpl
def bench_heads() -> list[type]:
    return [
        AnySklearn,
        Boosting,
        Identity,
        Neighbours,
        Logistic,
        MLP,
        Prevalence,
        RandomForest,
        Softmax,
        SVM,
        ExtraTrees,
    ]
