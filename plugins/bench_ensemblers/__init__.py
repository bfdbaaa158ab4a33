"""The built-in ensemblers."""

from bench_ensemblers.entropy import Entropy
from bench_ensemblers.max_auc import MaxAUC
from bench_ensemblers.mean import Mean
from bench_ensemblers.stacking import Stacking
from bench_ensemblers.triage_vote import TriageVote
from benchmark import hookimpl


@hookimpl
def bench_ensemblers() -> list[type]:
    return [Entropy, MaxAUC, Mean, Stacking, TriageVote]
