"""A board's figures. They show aggregates only: no point stands for one sample."""

import io
from typing import Any

import numpy as np

from benchmark.report.board import Board, Standing, foremost
from benchmark.report.document import Block, Figure, Folded
from benchmark.stats.bootstrap import CALIBRATION_BINS, calibration_bins

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
GREY = "#777777"
MOST_ROWS = 30
MIN_BIN = 10


def canvas(width: float, height: float, rows: int = 1, columns: int = 1) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure as Canvas

    figure = Canvas(figsize=(width, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8)
    return figure, panels


def finished(figure: Any, name: str, caption: str) -> Figure:
    import warnings

    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a name may hold glyphs that the font lacks
        figure.savefig(file, format="png", dpi=110, metadata={"Software": None})
    return Figure(name, caption, file.getvalue())


def literal(name: str, most: int = 64) -> str:
    """Shortened in the middle, and never read as mathematics."""
    name = " ".join(name.split())
    return (name if len(name) <= most else f"{name[: most // 2]}…{name[-most // 2 + 1 :]}").replace("$", r"\$")


def _row_canvas(rows: list[Standing]) -> tuple[Any, Any]:
    figure, (axes,) = canvas(9, 0.9 + 0.26 * len(rows))
    axes.set_yticks(range(len(rows)), [literal(row.name) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="x", color="#e6e6e6")
    axes.set_axisbelow(True)
    return figure, axes


def forest(board: Board) -> Figure:
    shown = {*foremost(board.rows, MOST_ROWS), board.leader}
    rows = [row for row in board.rows if row in shown or row.candidate.baseline]
    figure, axes = _row_canvas(rows)
    for y, row in enumerate(rows):
        colour = GREY if row.candidate.baseline else COLOURS[0]
        axes.plot(row.auroc[1:], [y, y], color=colour)
        axes.plot(row.auroc.value, y, "o", color=colour, mfc="white" if board.beats(board.leader, row) else colour)
    axes.axvline(board.leader.auroc.value, color=GREY, linestyle=":", linewidth=1)
    axes.set_xlabel("AUROC with 95% interval. Hollow: worse than the leader.", fontsize=9)
    if len(rows) < len(board.rows):
        axes.set_title(f"{len(rows)} of the {len(board.rows)} rows", fontsize=9)
    return finished(figure, "forest", "Forest plot of AUROC")


def times(board: Board) -> list[Figure]:
    rows = [row for row in foremost(board.entries, MOST_ROWS) if row.candidate.run["seconds"] is not None]
    if not rows:
        return []
    figure, axes = _row_canvas(rows)
    seconds = [np.mean([run["seconds"] for run in row.candidate.runs]) for row in rows]
    bars = axes.barh(range(len(rows)), seconds, color=COLOURS[0], height=0.6)
    axes.bar_label(bars, [f"{value:,.{int(value < 100)}f} s" for value in seconds], fontsize=8, padding=3)
    axes.margins(x=0.12)
    axes.set_xlabel("Seconds for one seed, with shared steps counted in full", fontsize=9)
    return [finished(figure, "time", "Time to compute each entry")]


def label_efficiency(results: dict[str, dict[float, Standing]], shares: list[float]) -> Figure:
    results = dict(sorted(results.items(), key=lambda item: -item[1][max(item[1])].auroc.value)[: len(COLOURS)])
    figure, (axes,) = canvas(6.5, 3.6 + 0.2 * len(results))
    for colour, (name, points) in zip(COLOURS, results.items(), strict=False):
        value, low, high = zip(*(row.auroc for row in points.values()), strict=True)
        axes.plot(list(points), value, "o-", color=colour, label=" " + literal(name))
        axes.fill_between(list(points), low, high, color=colour, alpha=0.12, linewidth=0)
    axes.set(xscale="log", xlabel="Training patients with labels", ylabel="AUROC with 95% interval")
    axes.set_xticks(shares, [f"{100 * share:g}%" for share in shares])
    axes.minorticks_off()
    figure.legend(loc="outside lower center", fontsize=8, frameon=False)
    return finished(figure, "label-efficiency", "AUROC against the share of labels")


def curves(board: Board) -> list[Block]:
    blocks: list[Block] = [_panels(board, board.featured, "roc", "ROC curves", "1 − specificity", "Sensitivity")]
    if rows := [row for row in board.featured if "brier" in row.metrics]:
        caption = f"Calibration, in bins of at least {MIN_BIN} samples"
        blocks.append(Folded(caption, [_panels(board, rows, "calibration", caption, "Mean score", "Share positive")]))
    return blocks


def _panels(board: Board, rows: list[Standing], name: str, caption: str, across: str, up: str) -> Figure:
    labels = board.field.labels
    columns = min(len(labels), 4 if len(labels) > 6 else 3)
    lines, side = -(-len(labels) // columns), 4.2 if len(labels) == 1 else 2.7
    figure, panels = canvas(max(5.5, side * columns), side * lines + 0.2 * len(rows) + 0.3, lines, columns)
    for j, axes in enumerate(panels[: len(labels)]):
        known = ~np.isnan(board.field.truth[:, j])
        axes.plot([0, 1], [0, 1], color="#cccccc", linewidth=1)
        for row in rows:
            x, y = (_roc if name == "roc" else _reliability)(
                board.field.truth[known, j], row.scores.values[:, known, j]
            )
            colour = GREY if row.candidate.baseline else COLOURS[board.featured.index(row) % len(COLOURS)]
            axes.plot(x, y, color=colour, linewidth=1.3, marker="" if name == "roc" else ".")
        axes.set_title(literal(labels[j], 30), fontsize=10)
        axes.set_xlabel(across, fontsize=8)
        axes.set_ylabel(up, fontsize=8)
        axes.set_aspect("equal")
    for axes in panels[len(labels) :]:
        axes.set_visible(False)
    legend = [" " + literal(row.name) for row in rows]  # matplotlib hides a name that starts with _
    figure.legend(panels[0].lines[1:], legend, loc="outside lower center", fontsize=8, frameon=False)
    return finished(figure, name, caption)


def _roc(truth: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On a fixed grid, averaged over seeds."""
    grid, heights = np.linspace(0, 1, 101), []
    for scores in seeds:
        level = np.unique(-scores, return_inverse=True)[1]
        false, true = (np.r_[0, np.bincount(level, truth == side).cumsum()] / (truth == side).sum() for side in (0, 1))
        heights.append(np.interp(grid, false, true))
    return np.r_[0, grid], np.r_[0, np.mean(heights, axis=0)]


def _reliability(truth: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bins = calibration_bins(seeds.ravel())
    counts, said, seen = (
        np.bincount(bins, w, CALIBRATION_BINS) for w in (None, seeds.ravel(), np.tile(truth, len(seeds)))
    )
    enough = counts >= MIN_BIN * len(seeds)
    return said[enough] / counts[enough], seen[enough] / counts[enough]
