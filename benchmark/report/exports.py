"""A board as JSON, CSV and LaTeX, and the comparison of two of its rows."""

import re
from typing import Any

from benchmark.files import csv_text, json_text
from benchmark.report.board import Board, Standing
from benchmark.report.document import plain
from benchmark.report.page import ranking
from benchmark.report.verdict import against_leader, notices, verdict
from benchmark.stats.delong import Pairs
from benchmark.stats.intervals import Interval

_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "–": "--",
    "−": "$-$",
    "[": "{[}",
    "]": "{]}",
}


def to_dict(board: Board) -> dict[str, Any]:
    labels = board.field.labels
    counts = {label: (*board.class_counts(j), board.too_few(j)) for j, label in enumerate(labels)}
    return {
        **{key: board.exam[key] for key in ("setup", "fingerprint", "images_digest", "notes")},
        "split": board.split,
        "warnings": [plain(notice.text) for notice in notices(board)],
        "verdict": plain(verdict(board)),
        "leader": board.leader.name,
        "samples": len(board.field.samples),
        "patients": len(board.counts),
        "labels": {name: {"positives": p, "negatives": n, "few": few} for name, (p, n, few) in counts.items()},
        "one_class_labels": board.field.one_class,
        "entries": [_entry(board, row) | _placing(board, row) for row in board.rows],
        "label_efficiency": [_entry(board, row) for row in board.fractions],
        "other_images": [_entry(board, row) for row in board.apart],
        "other_fingerprint": board.selection.outdated,
        "failed": [{key: run[key] for key in ("entry", "seed", "failed_step")} for run in board.selection.failures],
    }


def to_json(board: Board) -> str:
    return json_text(to_dict(board))


def _metrics(row: Standing, label: int | None) -> dict[str, Any]:
    intervals = {name: row.interval(name, label) for name in row.metrics}
    auroc = _pair(intervals.pop("auroc"), "auroc")
    return auroc | {"metrics": {name: _pair(interval, "value") for name, interval in intervals.items()}}


def _pair(interval: Interval | None, key: str) -> dict[str, Any]:
    return {key: interval.value, "ci": [interval.low, interval.high]} if interval else {key: None, "ci": None}


def _entry(board: Board, row: Standing) -> dict[str, Any]:
    run = row.candidate.run
    return {
        "name": row.name,
        **_metrics(row, None),
        "labels": {label: _metrics(row, j) for j, label in enumerate(board.field.labels)},
        "seeds": [each["seed"] for each in row.candidate.runs],
        "pretraining": row.pretraining,
        **{key: run[key] for key in ("role", "label_fraction", "reads_ids", "device", "seconds", "encoder_parameters")},
        "arithmetic": run["precision"],
        "diagnostics": run["diagnostics"] or [],
    }


def _placing(board: Board, row: Standing) -> dict[str, Any]:
    pair, gap = (row.place, board.leader.place), board.gap(row)
    within = board.within_source(row) if board.pooled else None
    return {
        "rank": board.rank(row),
        "rank_range": board.ranks[row.place].tolist(),
        "gap": gap.value,
        "gap_ci": [gap.low, gap.high],
        "p": float(board.pairs.p[pair]),
        "p_adjusted": float(board.adjusted[pair]),
        "against_leader": against_leader(board, row),
        "beats_metadata": board.beats_metadata(row),
        "within_source_auroc": within if within == within else None,
    }


def to_rows(board: Board) -> list[dict[str, Any]]:
    """One flat row for each entry."""
    rows = []
    for entry in to_dict(board)["entries"]:
        ranged = {"auroc": (entry["auroc"], entry["ci"]), "gap": (entry["gap"], entry["gap_ci"])}
        ranged["rank"] = entry["rank"], entry["rank_range"]
        ranged |= {f"auroc_{label}": (each["auroc"], each["ci"]) for label, each in entry["labels"].items()}
        ranged |= {name: (each["value"], each["ci"]) for name, each in entry["metrics"].items()}
        row = {"name": entry["name"]}
        for name, (value, bounds) in ranged.items():
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), (value, *(bounds or (None, None))), strict=True))
        rest = {key: value for key, value in entry.items() if key not in row and not isinstance(value, list | dict)}
        rows.append(row | rest)
    return rows


def to_csv(board: Board) -> str:
    rows = to_rows(board)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_text([columns, *([row.get(key) for key in columns] for row in rows)])


def to_latex(board: Board) -> str:
    """The ranking as a table. It needs the booktabs and graphicx packages."""

    def escaped(text: Any) -> str:
        return "".join(_LATEX.get(mark, mark) for mark in re.sub(r"\s+", " ", plain(text)))

    table = ranking(board)
    head, *rows = (" & ".join(map(escaped, cells)) + r" \\" for cells in (table.head, *table.rows))
    caption = " ".join(
        map(escaped, [f"{board.setup}, {board.split} split.", *(n.text for n in notices(board)), verdict(board)])
    )
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", r"\resizebox{\linewidth}{!}{%"]
    lines += [rf"\begin{{tabular}}{{r{'l' * (len(table.head) - 1)}}}", r"\toprule", head, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])


def comparison(board: Board, a: Standing, b: Standing) -> dict[str, Any]:
    """A minus B. p is not adjusted."""

    def test(pairs: Pairs, gap: Interval | None) -> dict[str, Any]:
        assert gap
        found = {name: float(getattr(pairs, name)[a.place, b.place]) for name in ("diff", "z", "p", "se")}
        return found | {"ci": [gap.low, gap.high], "detectable": pairs.detectable(a.place, b.place)}

    ours, theirs = a.metrics["auroc"], b.metrics["auroc"]
    labels = zip(board.field.labels, board.label_pairs, strict=True)
    shared = [name for name in a.metrics if name in b.metrics and name != "auroc"]
    return {
        "setup": board.setup,
        "split": board.split,
        "a": {"name": a.name, "auroc": a.auroc.value, "seeds": len(a.candidate.runs), "pretraining": a.pretraining},
        "b": {"name": b.name, "auroc": b.auroc.value, "seeds": len(b.candidate.runs), "pretraining": b.pretraining},
        "mean": test(board.pairs, ours.minus(theirs)),
        "labels": {name: test(pairs, ours.label(j).minus(theirs.label(j))) for j, (name, pairs) in enumerate(labels)},
        "metrics": {name: _pair(a.metrics[name].minus(b.metrics[name]), "diff") for name in shared},
        "one_class_labels": board.field.one_class,
        "warnings": [plain(notice.text) for notice in notices(board)],
    }
