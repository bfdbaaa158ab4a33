"""A suite's page: our results laid out as the paper's tables, each beside the published figure."""

from collections.abc import Mapping

import numpy as np

from benchmark.report import figures
from benchmark.report.board import Board, Standing
from benchmark.report.document import (
    NOTHING,
    Block,
    Bullets,
    Code,
    Folded,
    Heading,
    Link,
    Notice,
    Paragraph,
    Strong,
    Table,
    Text,
    estimate,
    names,
    number,
    p_value,
)
from benchmark.report.verdict import notices
from benchmark.setups.schema import Column, PaperTable, Suite
from benchmark.stats.metrics import TRIAGE


def suite_page(
    name: str, suite: Suite, board: Board, ran: Mapping[str, str], skipped: Mapping[str, str]
) -> list[Block]:
    """`ran` gives the board's name for each of the suite's entries, and `skipped` the reason for the others."""
    failed = {run["entry"] for run in board.selection.failures}
    by_name = {row.name: row for row in board.rows if row.name not in failed}
    rows = {key: by_name[entry] for key, entry in ran.items() if entry in by_name}
    blocks: list[Block] = [Heading(f"{name} on {board.setup}", 1), *notices(board)]
    if suite.tables and board.setup != suite.setup:
        text = f" The published figures are from {suite.data}. Ours are from {board.setup}, so they reproduce nothing."
        blocks.append(Notice([Strong("The data differ."), text]))
    elif suite.tables:
        blocks.append(Notice(f"The published figures are from {suite.data}. Our split is our own, so the data differ."))
    if any(row.candidate.run["overrides"] for row in rows.values()):
        blocks.append(
            Notice([Strong("Smaller settings."), " Sizes and epochs are not the paper's. The board lists them."])
        )
    guide = f"{suite.description} "
    if suite.tables:
        guide += f"Each cell is ours on test, then the paper's in brackets. {NOTHING} did not run here. "
    guide = guide.lstrip()  # a suite need not have a description
    blocks.append(Paragraph([guide, Link("The leaderboard", f"../{board.setup}.md"), " has intervals and tests."]))
    if rows and not suite.tables:
        scores = [[Code(row.name), estimate(row.interval("auroc", None))] for row in rows.values()]
        blocks.append(Table(["Entry", "Test AUROC (95% CI)"], scores))
    for table in suite.tables:
        blocks += [Heading(table.title), *[Paragraph(table.note)] * bool(table.note), _table(table, board, rows)]
    blocks += _comparisons(suite, board, rows) + _decisions(board, [rows[key] for key in suite.curves if key in rows])

    reasons: dict[str, list[str]] = {}
    for entry, reason in skipped.items():
        reasons.setdefault(reason, []).append(entry)
    if lost := sorted(failed & set(ran.values())):
        reasons["Failed; the cause is under results/logs"] = lost
    if reasons:
        items = [[f"{reason.rstrip('.')}: ", *names(entries, len(entries))] for reason, entries in reasons.items()]
        blocks += [Heading("Not run here"), Bullets(items)]
    return blocks


def _table(table: PaperTable, board: Board, rows: dict[str, Standing]) -> Table:
    cells: list[list[Text]] = []
    for line in table.rows:
        published = line.published or [None] * len(table.columns)
        ours = [_value(column, board, rows[line.entry]) if line.entry in rows else NOTHING for column in table.columns]
        theirs = ["" if value is None else f" [{np.format_float_positional(value, trim='-')}]" for value in published]
        cells.append([line.name, *map("".join, zip(ours, theirs, strict=True))])
    return Table(["", *(column.heading for column in table.columns)], cells)


def _value(column: Column, board: Board, row: Standing) -> str:
    for diagnosis in row.candidate.run["diagnostics"] or []:
        if column.metric in diagnosis:
            values = [d[column.metric] for run in row.candidate.runs for d in run["diagnostics"] if column.metric in d]
            return np.format_float_positional(np.mean(values), 3, unique=False, fractional=False)
    wanted = {name.casefold() for name in column.label}
    index = next((j for j, name in enumerate(board.field.labels) if name.casefold() in wanted), None)
    interval = None if wanted and index is None else row.interval(column.metric, index)
    return estimate(interval) if column.metric in TRIAGE else number(interval.value if interval else None)


def _comparisons(suite: Suite, board: Board, rows: dict[str, Standing]) -> list[Block]:
    cells = []
    for pair in suite.comparisons:
        ours = [NOTHING, NOTHING]
        if pair.a in rows and pair.b in rows:
            a, b = rows[pair.a], rows[pair.b]
            ours = [estimate(board.gap(a, b), signed=True), p_value(board.pairs.p[a.place, b.place])]
        cells.append([Code(pair.a), Code(pair.b), *ours, pair.published])
    head = ["A", "B", "A − B in AUROC (95% CI)", "p, unadjusted", "Published"]
    return [Heading("DeLong comparisons"), Table(head, cells)] if cells else []


def _decisions(board: Board, rows: list[Standing]) -> list[Block]:
    """Confusion matrices at the val thresholds, and precision and recall at every threshold. First seed only."""
    cells: list[list[Text]] = []
    pictures: list[Block] = []
    for j, label in enumerate(board.field.labels if rows else []):
        known = ~np.isnan(board.field.truth[:, j])
        truth = board.field.truth[known, j] == 1
        figure, panels = figures.canvas(9, 3 * -(-len(rows) // 2) + 0.4, -(-len(rows) // 2), min(2, len(rows)))
        for row, axes in zip(rows, panels, strict=False):
            assert row.scores.thresholds is not None
            scores, threshold = row.scores.values[0, known, j], row.scores.thresholds[0, j]
            counts = np.bincount(2 * truth + (scores >= threshold), minlength=4)
            cells.append([Code(row.name), label, *(NOTHING if np.isnan(threshold) else f"{n:,}" for n in counts[::-1])])
            cuts = np.linspace(np.quantile(scores, 0.02), np.quantile(scores, 0.98), 50)
            for name, side, colour in (("abnormal", True, figures.COLOURS[5]), ("normal", False, figures.COLOURS[0])):
                called = (scores >= cuts[:, None]) == side
                right = (called & (truth == side)).sum(axis=1)
                precision = np.where(called.any(axis=1), right / called.sum(axis=1).clip(min=1), np.nan)
                axes.plot(cuts, precision, color=colour, label=f"precision, {name}")
                axes.plot(cuts, right / (truth == side).sum(), "--", color=colour, label=f"recall, {name}")
            axes.axvline(threshold, color=figures.GREY, linestyle=":", label="threshold from val")
            axes.set_title(figures.literal(row.name), fontsize=8)
            axes.set_xlabel("Threshold", fontsize=8)
            axes.locator_params(axis="x", nbins=5)
        for axes in panels[len(rows) :]:
            axes.set_visible(False)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, fontsize=8)
        picture = figures.finished(
            figure, f"thresholds-{j + 1}", f"Precision and recall against the threshold: {label}"
        )
        pictures.append(picture if j == 0 else Folded(picture.caption, [picture]))
    head = ["Entry", "Label", "True positives", "False negatives", "False positives", "True negatives"]
    return [Heading("Confusion matrices and threshold curves"), Table(head, cells), *pictures] if cells else []
