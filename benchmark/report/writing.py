"""Writes pages into ./leaderboards, and skips the work when nothing has changed."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.files import atomic, digest, file_digest, stamp, write_text
from benchmark.report.document import Block, Code, Heading, Link, Paragraph, Table, figures
from benchmark.report.markdown import to_markdown
from benchmark.store.files import Store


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
        signature, memo = digest(inputs, code), self.store.folder("pages") / f"{digest(name)}.json"
        known = _read(memo)
        if known.get("signature") == signature and all(stamp(self.folder / f) == s for f, s in known["files"].items()):
            return known["facts"]

        blocks, facts = make()
        files = {f"{name}/{figure.name}.png": figure.png for figure in figures(blocks)}
        files[f"{name}.md"] = to_markdown(blocks, Path(name).name).encode()
        for file, content in files.items():
            with atomic(self.folder / file) as temporary:
                temporary.write_bytes(content)
        for file in known.get("files", {}).keys() - files.keys():
            (self.folder / file).unlink(missing_ok=True)
        stamps = {file: stamp(self.folder / file) for file in files}
        write_text(memo, json.dumps({"name": name, "signature": signature, "files": stamps, "facts": facts}))
        return facts

    def write_index(self) -> None:
        pages = [page for page in map(_read, self.store.folder("pages").glob("*.json")) if page]
        pages = sorted((p for p in pages if (self.folder / f"{p['name']}.md").exists()), key=lambda page: page["name"])
        rows: list[list[Any]] = []
        for page in pages:
            if line := page["facts"].get("index"):
                inner = [p["name"] for p in pages if p["name"].startswith(f"{page['name']}/")]
                links = [span for name in inner for span in (", ", Link(Path(name).name, f"{name}.md"))][1:]
                rows.append([Link(page["name"], f"{page['name']}.md"), Code(line[0]), *line[1:], links])
        head = ["Setup", "Leader", "AUROC (95% CI)", "Entries", "Test samples", "Data", "More"]
        note = Paragraph("Setups are different exams, so their figures do not compare with each other.")
        write_text(self.folder / "README.md", to_markdown([Heading("Leaderboards", 1), note, Table(head, rows)]))


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
