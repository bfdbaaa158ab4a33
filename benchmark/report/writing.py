"""Writes pages into ./leaderboards, and skips the work when nothing has changed."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.files import atomic, digest, file_digest, json_text, locked, stamp, write_text
from benchmark.report.document import Block, Code, Heading, Link, Paragraph, Table, figures
from benchmark.report.markdown import to_markdown
from benchmark.sealed import recall, remember
from benchmark.store.files import Store

_INDEX_ROW = "index.json"  # beside a board's figures, so that a board from elsewhere stays in the index


@dataclass(frozen=True)
class Pages:
    folder: Path
    store: Store

    def write(
        self, name: str, inputs: Any, make: Callable[[], tuple[Sequence[Block], dict[str, Any]]]
    ) -> dict[str, Any]:
        """Write NAME.md, with its figures in NAME/. `make` gives its blocks, and facts that are kept and returned."""
        package = Path(__file__).parents[1]
        code = [file_digest(path) for part in ("report", "stats") for path in sorted(package.glob(f"{part}/*.py"))]
        signature, memo = digest(inputs, code), self.store.folder("pages") / f"{digest(name)}.memo"
        known = recall(memo) or {}
        if known.get("signature") == signature and all(stamp(self.folder / f) == s for f, s in known["files"].items()):
            return known["facts"]

        blocks, facts = make()
        files = {f"{name}/{figure.name}.png": figure.png for figure in figures(blocks)}
        files[f"{name}.md"] = to_markdown(blocks, Path(name).name).encode()
        if facts.get("index"):
            files[f"{name}/{_INDEX_ROW}"] = json_text(facts["index"]).encode()
        for file, content in files.items():
            with atomic(self.folder / file) as temporary:
                temporary.write_bytes(content)
        for file in known.get("files", {}).keys() - files.keys():
            (self.folder / file).unlink(missing_ok=True)
        stamps = {file: stamp(self.folder / file) for file in files}
        remember(memo, {"signature": signature, "files": stamps, "facts": facts})
        return facts

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps other processes waiting, and ends with the index."""
        with locked(self.store.folder("pages") / "lock"):
            yield
            self._write_index()

    def _write_index(self) -> None:
        rows: list[list[Any]] = []
        for file in sorted(self.folder.glob(f"*/{_INDEX_ROW}")):
            name = file.parent.name
            if (cells := _cells(file)) and (self.folder / f"{name}.md").exists():
                pages = sorted(file.parent.glob("*.md"))
                links = [span for page in pages for span in (", ", Link(page.stem, f"{name}/{page.name}"))][1:]
                rows.append([Link(name, f"{name}.md"), Code(cells[0]), *cells[1:], links])
        head = ["Setup", "Leader", "AUROC (95% CI)", "Entries", "Test samples", "Data", "More"]
        note = Paragraph("Setups are different exams, so their figures do not compare with each other.")
        write_text(self.folder / "README.md", to_markdown([Heading("Leaderboards", 1), note, Table(head, rows)]))


def _cells(path: Path) -> list[str]:
    try:
        return [str(cell) for cell in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
