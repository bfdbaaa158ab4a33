"""Results by source, view, sex and age."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmark.report.board import Board
from benchmark.stats.intervals import Interval
from benchmark.stats.metrics import measure

MIN_PATIENTS, MIN_CLASS = 20, 5
_AGES = {"under 18": 18, "18–39": 40, "40–59": 60, "60–79": 80, "80 and over": np.inf}


@dataclass
class Group:
    by: str
    name: str
    samples: int
    labels: list[str]  # those with enough patients of each class here
    aurocs: dict[str, Interval | None]


def subgroups(board: Board) -> tuple[list[Group], int]:
    """The groups that are large enough to show, and how many are withheld."""
    field, groups, withheld = board.field, [], 0
    bands = pd.cut(field.samples["age"], [-np.inf, *_AGES.values()], right=False, labels=list(_AGES))
    for by in ("source", "view", "sex", "age"):
        values = (bands if by == "age" else field.samples[by]).astype(object).fillna("").replace("", "unknown")
        names = sorted(set(values), key=lambda name: (list(_AGES).index(name) if name in _AGES else len(_AGES), name))
        for name in names if len(names) > 1 else []:
            rows = (values == name).to_numpy()
            truth, patients = field.truth[rows], field.patients[rows]
            fewest = np.array([min(len(set(patients[column == side])) for side in (0, 1)) for column in truth.T])
            usable = fewest >= MIN_CLASS
            if len(set(patients)) < MIN_PATIENTS or not usable.any():
                withheld += 1
                continue
            aurocs = {}
            for row in board.featured:
                metrics = measure(truth[:, usable], patients, board.counts, row.scores.values[:, rows][..., usable])
                aurocs[row.name] = metrics["auroc"].interval()
            groups.append(Group(by, name, int(rows.sum()), np.array(field.labels)[usable].tolist(), aurocs))
    return groups, withheld
