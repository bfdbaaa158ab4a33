import math
from typing import Annotated

import numpy as np
from pydantic import Field

from benchmark import Context, Ensembler, Labels, Members

Target = Annotated[float, Field(gt=0, lt=1)]


class TriageVote(Ensembler):
    """wang2018's vote: normal or abnormal where all members agree, otherwise uncertain.

    Members vote at their val thresholds. With a target precision, that side's thresholds move
    together, by rank on val, to call as many samples as the target allows.
    """

    name = "triage-vote"
    accepts = ("probability", "raw")
    scores = "raw"

    normal_precision: Target | None = None
    abnormal_precision: Target | None = None

    def declines(self, context: Context) -> str | None:
        return None if len(context.labels) == 1 else "triage-vote needs a setup with a single label"

    def fit(self, members: Members, labels: Labels) -> None:
        self.val_scores = np.sort(members.scores[:, :, 0])
        known = labels.known[:, 0]
        ranks, abnormal = self.ranks(members)[:, known], labels.hard[known, 0] == 1
        self.said = ["val has one class, so there are no thresholds to vote at."] * (len(set(abnormal)) < 2)
        if self.normal_precision:
            self.normal_up_to = self.cut(ranks.max(axis=0), ~abnormal, self.normal_precision, "normal")
        if self.abnormal_precision:
            self.abnormal_from = -self.cut(-ranks.min(axis=0), abnormal, self.abnormal_precision, "abnormal")

    def ranks(self, members: Members) -> np.ndarray:
        """Each score's place among that member's val scores, from 0 to 1."""
        pairs = list(zip(self.val_scores, members.scores[:, :, 0], strict=True))
        places = [[np.searchsorted(val, scores, side) for val, scores in pairs] for side in ("left", "right")]  # type: ignore[call-overload]
        return np.mean(places, axis=0) / self.val_scores.shape[1]

    def cut(self, doubt: np.ndarray, correct: np.ndarray, target: float, call: str) -> float:
        """The most doubt at which calls on val are precise enough, by a one-sided 95% Clopper–Pearson bound."""
        from scipy.special import betaincinv

        levels, level = np.unique(doubt, return_inverse=True)
        calls, right = np.bincount(level).cumsum(), np.bincount(level, weights=correct).cumsum()
        bound = np.nan_to_num(betaincinv(right, calls - right + 1, 0.05))
        if (bound >= target).any():
            return float(levels[bound >= target][-1])
        reached = np.flatnonzero(right / calls >= target)
        if not len(reached):
            self.said.append(f'No threshold gives "{call}" a precision of {target:.1%} on val, so it is never called.')
            return -math.inf
        last = reached[-1]
        self.said.append(
            f'val is too small to support a precision of {target:.1%} for "{call}": {right[last]:.0f} right of '
            f"{calls[last]} calls show only {bound[last]:.1%}. It would take {math.ceil(math.log(0.05, target))} "
            "calls without an error."
        )
        return float(levels[last])

    def predict(self, members: Members) -> np.ndarray:
        return self.ranks(members).mean(axis=0)[:, None]

    def decide(self, members: Members) -> np.ndarray:
        scores, ranks = members.scores[:, :, 0], self.ranks(members)
        normal, abnormal = (scores < members.thresholds).all(axis=0), (scores >= members.thresholds).all(axis=0)
        if self.normal_precision:
            normal = ranks.max(axis=0) <= self.normal_up_to
        if self.abnormal_precision:
            abnormal = ranks.min(axis=0) >= self.abnormal_from
        return np.where(normal == abnormal, -1, abnormal)[:, None]

    def remarks(self) -> list[str]:
        return self.said
