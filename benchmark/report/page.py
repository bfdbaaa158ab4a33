"""Lays a board out as a page."""

from benchmark.errors import counted
from benchmark.report import figures
from benchmark.report.board import FEW, Board, Standing, foremost
from benchmark.report.document import (
    NOTHING,
    Block,
    Bullets,
    Code,
    Commands,
    Folded,
    Heading,
    Paragraph,
    Table,
    Text,
    estimate,
    names,
    number,
    p_value,
)
from benchmark.report.groups import MIN_CLASS, MIN_PATIENTS, subgroups
from benchmark.report.verdict import against_leader, copy_notes, marks, notices, verdict
from benchmark.stats.bootstrap import DRAWS
from benchmark.stats.metrics import NAMES, TRIAGE

OPEN_ROWS = 15  # longer tables fold away
_AT_THRESHOLD = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "precision", "f1")


def board_page(board: Board, fold_ranking: bool = True) -> list[Block]:
    table = ranking(board)
    shown = board.rows if not fold_ranking or len(board.rows) <= OPEN_ROWS + 5 else foremost(board.rows, OPEN_ROWS)
    blocks: list[Block] = [Heading(f"Leaderboard: {board.setup}", 1), *notices(board), Paragraph(verdict(board))]
    blocks += [Heading("Ranking"), Paragraph(_exam(board)), Table(table.head, [table.rows[r.place] for r in shown])]
    if rest := [table.rows[row.place] for row in board.rows if row not in shown]:
        blocks.append(Folded(f"The other {len(rest)} rows", [Table(table.head, rest)]))
    blocks += [Paragraph(_legend(board)), figures.forest(board), *_caveats(board), *_triage(board), *_labels(board)]
    blocks += [Heading("Curves"), *figures.curves(board), *_label_efficiency(board), Heading("Detail")]
    sections = {
        "Other metrics": _metrics(board),
        "Encoder × head": _grid(board),
        "By source, view, sex and age": _groups(board),
        "Cost and pretraining": _cost(board),
    }
    blocks += [Folded(title, inner) for title, inner in sections.items() if inner]
    return [*blocks, *_apart(board), *_reproduce(board)]


def ranking(board: Board) -> Table:
    metric = "AUROC" if len(board.field.labels) == 1 else "Mean AUROC"
    head = ["Rank", "Entry", f"{metric} (95% CI)", *["Within source"] * board.pooled]
    head += ["Gap to leader (95% CI)", "DeLong p (Holm)", "Against leader", "Rank range", "Notes"]
    rows: list[list[Text]] = []
    for row in board.rows:
        leads, (best, worst) = row is board.leader, board.ranks[row.place]
        rows.append(
            [
                *(str(board.rank(row)), Code(row.name), estimate(row.auroc)),
                *([number(board.within_source(row))] if board.pooled else []),
                NOTHING if leads else estimate(board.gap(row), signed=True),
                NOTHING if leads else p_value(board.adjusted[row.place, board.leader.place]),
                *(against_leader(board, row), f"{best}–{worst}" if best < worst else str(best)),
                "; ".join(marks(board, row)),
            ]
        )
    width = len(head) - (not any(cells[-1] for cells in rows))
    return Table(head[:width], [cells[:width] for cells in rows])


def _exam(board: Board) -> str:
    samples, patients = counted(len(board.field.samples), "sample"), counted(len(board.counts), "patient")
    text = f"{board.exam['description']} Scored on {board.split}: {samples} of {patients}.".strip()
    if board.split == "test" and board.selection.versions:
        text += f" Entries scored on this test set so far, earlier versions included: {board.selection.versions}."
    return text


def _legend(board: Board) -> str:
    pairs = len(board.rows) * (len(board.rows) - 1) // 2
    text = (
        f"Intervals come from {DRAWS:,} bootstrap draws of patients, and each holds on its own. p is DeLong's test "
        f"against the leader, allowing for several samples a patient and adjusted for all {counted(pairs, 'pair')}; "
        "verdicts and rank ranges follow it at 5%."
    )
    if board.metadata:
        text += " The metadata baseline sees only source, view, age and sex."
    return text + " Within source compares only samples from one source." * board.pooled


def _caveats(board: Board) -> list[Block]:
    selection, labels = board.selection, board.field.labels
    items: list[Text] = list(board.exam["notes"])
    few = [label for j, label in enumerate(labels) if board.too_few(j)]
    lone = [label for label, count in zip(labels, board.leader.metrics["auroc"].patients, strict=True) if count == 1]
    unscored = sorted({c.name for c in selection.ranked} - {row.name for row in board.rows})
    lists = {
        f"Left out of every mean, for having one class in {board.split}: ": board.field.one_class,
        f"Too few positives or negatives (under {FEW} patients) for reliable intervals and tests: ": few,
        "One class is a single patient, whose rank is taken as a random draw in intervals and tests: ": lone,
        "Not ranked, for being scored on other splits or labels (another fingerprint): ": selection.outdated,
        "Some seeds were made by other code, settings or images, and are left out: ": selection.stale_seeds,
        f"Not ranked, for having no {board.split} predictions: ": unscored,
    }
    items += [[text, *names(listed), "."] for text, listed in lists.items() if listed]
    overrides = {
        (name, _settings(v)) for row in board.rows for name, v in (row.candidate.run["overrides"] or {}).items()
    }
    items += [["The setup or budget overrides ", Code(name), ": ", Code(text), "."] for name, text in sorted(overrides)]
    items += [[Code(row.name), f": {remark}"] for row in board.rows for remark in row.candidate.run["remarks"] or []]
    blocks: list[Block] = [Heading("Notes"), Bullets(items)] if items else []
    if failed := [
        [Code(r["entry"]), f", seed {r['seed']}, at the step ", Code(r["failed_step"])] for r in selection.failures
    ]:
        blocks += [Heading("Failed"), Bullets(failed), Paragraph("The causes are under results/logs.")]
    return blocks


def _settings(values: dict) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def _metric_table(rows: list[Standing], metrics: tuple[str, ...]) -> Table:
    cells = [[Code(row.name), *(estimate(row.interval(metric)) for metric in metrics)] for row in rows]
    return Table(["Entry", *(NAMES[metric] for metric in metrics)], cells)


def _triage(board: Board) -> list[Block]:
    rows = [row for row in board.rows if TRIAGE[0] in row.metrics]
    note = "Intervals are Clopper–Pearson's, on the effective number of patients, so they keep their width at 100%."
    return [Heading("Triage"), _metric_table(rows, TRIAGE), Paragraph(note)] if rows else []


def _labels(board: Board) -> list[Block]:
    counts = [board.class_counts(j) for j in range(len(board.field.labels))]
    few = [", few" * board.too_few(j) for j in range(len(counts))]
    head = [
        f"{name} ({p:,} of {p + n:,}{mark})" for name, (p, n), mark in zip(board.field.labels, counts, few, strict=True)
    ]
    adjusted = [pairs.adjusted[board.leader.place] for pairs in board.label_pairs]
    aurocs, tests = [], []
    for row in board.rows:
        aurocs.append([Code(row.name), *(estimate(row.interval("auroc", j)) for j in range(len(head)))])
        gaps = [pairs.diff[row.place, board.leader.place] for pairs in board.label_pairs]
        cells = [f"{number(gap, True)}, p {p_value(p[row.place])}" for gap, p in zip(gaps, adjusted, strict=True)]
        tests += [[Code(row.name), *cells]] * (row is not board.leader)
    blocks: list[Block] = [
        Paragraph("AUROC (95% CI). Each heading gives the positives."),
        Table(["Entry", *head], aurocs),
    ]
    if len(aurocs) > OPEN_ROWS:
        blocks = [Folded("AUROC for each label", blocks)]
    if len(head) > 1 and tests:
        legend = Paragraph("The gap in AUROC, and DeLong's p adjusted for all pairs within the label.")
        blocks.append(Folded("Each label against the leader", [legend, Table(["Entry", *board.field.labels], tests)]))
    return [Heading("Per label"), *blocks]


def _label_efficiency(board: Board) -> list[Block]:
    curves = board.label_curves()
    if not curves:
        return []
    shares = sorted({share for points in curves.values() for share in points})
    rows = [
        [Code(name), *(estimate(points[s].auroc if s in points else None) for s in shares)]
        for name, points in curves.items()
    ]
    text = Paragraph("AUROC (95% CI) with labels for a share of the training patients, and all of val. Not ranked.")
    table = Table(["Entry", *(f"{100 * share:g}%" for share in shares)], rows)
    return [Heading("Label efficiency"), text, table, figures.label_efficiency(curves, shares)]


def _metrics(board: Board) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            f"Means over labels (95% CI). {NOTHING} marks what is undefined, such as the Brier score of raw scores. "
            "Calibration error runs high on a small set, and so does its interval."
        ),
        _metric_table(board.rows, ("average_precision", "brier", "calibration_error")),
    ]
    if rows := [row for row in board.rows if "accuracy" in row.metrics]:
        blocks += [
            Paragraph("At each label's threshold of best balanced accuracy on val:"),
            _metric_table(rows, _AT_THRESHOLD),
        ]
    return blocks


def _grid(board: Board) -> list[Block]:
    cells = {}
    for row in board.entries:
        if head := row.candidate.run["head"]:
            cells[row.name.replace(f"+{head}", ""), head] = number(row.auroc.value)
    encoders, heads = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    if len(heads) > max(len(encoders), 8):  # the long side goes down the page
        return [Table(["Head", *encoders], [[Code(h), *(cells.get((e, h), NOTHING) for e in encoders)] for h in heads])]
    rows = [[Code(e), *(cells.get((e, h), NOTHING) for h in heads)] for e in encoders]
    return [Table(["Encoder", *heads], rows)] if rows else []


def _groups(board: Board) -> list[Block]:
    groups, withheld = subgroups(board)
    total = len(board.field.labels)
    rows = [
        [
            f"{g.by}: {g.name}",
            f"{g.samples:,}",
            *[f"{len(g.labels)} of {total}"] * (total > 1),
            *map(estimate, g.aurocs.values()),
        ]
        for g in groups
    ]
    head = ["Group", "Samples", *["Labels"] * (total > 1), *(Code(row.name) for row in board.featured)]
    rule = (
        f"AUROC (95% CI) of the top entries. A group needs {MIN_PATIENTS} patients, and a label {MIN_CLASS} of each "
        f"class there. Groups withheld: {withheld}."
    )
    return [Paragraph(rule), *([Table(head, rows)] if rows else [])] if groups or withheld else []


def _cost(board: Board) -> list[Block]:
    rows = []
    for row in board.entries:
        run = row.candidate.run
        size = NOTHING if run["encoder_parameters"] is None else f"{run['encoder_parameters']:,}"
        corpora = ", ".join(name for name in row.corpora if name != "?")
        pretraining = row.pretraining + f" ({corpora})" * bool(corpora)
        rows.append([Code(row.name), f"{run['device']} {run['precision']}".strip() or NOTHING, size, pretraining])
    # Times differ from run to run. In a figure, they leave the text the same for the same predictions.
    return (
        [Table(["Entry", "Device", "Encoder parameters", "Pretraining"], rows), *figures.times(board)] if rows else []
    )


def _apart(board: Board) -> list[Block]:
    if not board.apart:
        return []
    text = "These saw the same samples in another copy of the images, so they are not ranked or tested here."
    listed: list[Block] = [_metric_table(board.apart, ("auroc",)), Commands(_commands(board.apart))]
    if len(board.apart) > OPEN_ROWS:
        listed = [Folded(f"{len(board.apart)} entries", listed)]
    return [Heading("On another copy of the images"), Paragraph(" ".join([text, *copy_notes(board.apart)])), *listed]


def _commands(rows: list[Standing]) -> list[str]:
    return sorted({run["command"] for row in rows for run in row.candidate.runs if not row.candidate.baseline})


def _reproduce(board: Board) -> list[Block]:
    commands = [
        *_commands([*board.rows, *board.fractions]),
        f"bench leaderboard --setup {board.setup}" + " --split val" * (board.split == "val"),
    ]
    identity: list[str] = ["Fingerprint ", Code(board.exam["fingerprint"])]
    identity += [", images ", Code(board.exam["images_digest"])] * bool(board.exam["images_digest"])
    listed = Commands(commands) if len(commands) <= OPEN_ROWS else Folded("Commands", [Commands(commands)])
    return [Heading("Reproduce"), listed, Paragraph([*identity, "."])]
