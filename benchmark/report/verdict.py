"""What a board says first: the warnings that qualify it, and its verdict."""

from benchmark.errors import counted
from benchmark.report.board import Board, Standing, foremost
from benchmark.report.document import Code, Notice, Span, Strong, estimate, names, plain, spans

_DATA = "The data."


def notices(board: Board) -> list[Notice]:
    exam, found = board.exam, []
    if "synthetic" in exam["access"]:
        found.append(("Synthetic data.", "These images are synthetic, so the figures say nothing about real X-rays."))
    if exam["full_size"] and exam["images"] < exam["full_size"]:
        share = f"{exam['images']:,} of the {exam['full_size']:,} images"
        found.append(("Partial copy.", f"This is a partial copy, with {share}. It does not compare with the full set."))
    found += [(_DATA, note) for note in copy_notes(board.rows)]
    if board.split == "val":
        found.append(("Validation split.", "Use it to choose, not to report: entries were tuned on these samples."))
    return [Notice([Strong(title), " " + text]) for title, text in found]


def copy_notes(rows: list[Standing]) -> list[str]:
    """What those who published these rows said of their copy of the data."""
    return sorted({row.candidate.run["exam"].get("copy", "") for row in rows} - {""})


def verdict(board: Board) -> list[Span]:
    leader, metric = board.leader, "AUROC" if len(board.field.labels) == 1 else "mean AUROC"
    if not board.entries:
        return ["Only baselines have results so far."]
    if leader.candidate.baseline or leader.pretraining == "overlapping":
        return ["No entry can lead: each was pretrained on data that overlaps this setup's."]
    others = [row for row in board.entries if row is not leader and row.pretraining != "overlapping"]
    text: list[Span] = [Code(leader.name), f" {'leads with' if others else 'has'} {metric} {estimate(leader.auroc)}"]
    level = [row.name for row in others if not board.beats(leader, row)]
    if level:
        text += [", but is not distinguishable from ", *names(level, 3)]
    if beaten := len(others) - len(level):
        text.append(
            f"{'; it is' if level else ' and is'} better than {counted(beaten, 'other entry', 'other entries')}"
        )
    beats = board.beats_metadata(leader)
    if beats is not None and board.metadata:
        claim = "beats" if beats else "is not shown to beat"
        text.append(f". It {claim} the metadata baseline ({board.metadata.auroc.value:.3f})")
    text.append(".")
    if above := [row.name for row in board.entries[: board.entries.index(leader)]]:
        text += [" Ranked above it, but pretrained on overlapping data: ", *names(above, 3), "."]
    if leader.candidate.shipped and (own := next((row for row in others if not row.candidate.shipped), None)):
        place = f", ranks {board.rank(own)} of {len(board.rows)} with {estimate(own.auroc)}"
        claim = "worse than" if board.beats(leader, own) else "not distinguishable from"
        text += [" Your best entry, ", Code(own.name), f"{place}, and is {claim} the leader."]
    if any(len(row.candidate.runs) == 1 for row in board.entries):
        text.append(" With a single seed, this holds for these fitted models, not for the methods in general.")
    return text


def against_leader(board: Board, row: Standing) -> str:
    if row is board.leader:
        return "leader"
    if board.beats(board.leader, row):
        return "worse"
    return "better" if board.beats(row, board.leader) else "not distinguishable"


def marks(board: Board, row: Standing) -> list[str]:
    found = ["not shown to beat metadata"] * (board.beats_metadata(row) is False)
    found += [f"{row.pretraining} pretraining"] * (row.pretraining != "clean")
    found += ["reads ids"] * bool(row.candidate.run["reads_ids"])
    return found + [f"{len(row.candidate.runs)} seeds"] * (len(row.candidate.runs) > 1)


def summary(board: Board, most: int = 10) -> str:
    """For the terminal."""
    rows = foremost(board.rows, most)
    lines = [f"{board.rank(row):>3}  {estimate(row.auroc)}  {row.name}" for row in rows]
    lines += [f"     and {len(board.rows) - most} more"] * (len(board.rows) > most)
    warnings = [plain(notice.text) for notice in notices(board)]
    return "\n".join([f"\n{board.setup}: AUROC on {board.split} (95% CI)", *lines, *warnings, plain(verdict(board))])


def index_line(board: Board) -> list[str]:
    titles = [plain(spans(notice.text)[0]) for notice in notices(board)]
    data = " ".join([*(title for title in titles if title != _DATA), *copy_notes(board.rows)])
    return [
        board.leader.name,
        estimate(board.leader.auroc),
        str(len(board.entries)),
        f"{len(board.field.samples):,}",
        data,
    ]
