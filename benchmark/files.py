"""Digests, whole-or-nothing writes and private folders."""

import csv
import errno
import hashlib
import io
import json
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from benchmark.errors import CannotWrite

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


def digest(*parts: object) -> str:
    """A 128-bit name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def seed_from(*parts: object) -> int:
    """A 31-bit seed, which every library accepts, that follows from `parts` alone."""
    return int(digest(*parts)[:8], 16) >> 1


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def stamp(path: str | Path) -> str | None:
    """Changes whenever the file does; None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # ctime, unlike mtime, cannot be set back by `cp -p` or an unpacker.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@contextmanager
def writing_into(folder: Path, causes: tuple[int, ...] = DISK_FULL + READ_ONLY) -> Iterator[None]:
    """Turns the system's refusal into a message that names the folder and the cure."""
    try:
        yield
    except OSError as error:
        if error.errno not in causes:
            raise
        cure = "Make room" if error.errno in DISK_FULL else "Allow writing there or use another folder"
        raise CannotWrite(
            f"Cannot write into {folder}: {os.strerror(error.errno)}. "
            f"{cure}, then run the command again. Finished work is kept."
        ) from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for other processes. The system frees the lock of one that is killed."""
    from filelock import FileLock

    with writing_into(path.parent):
        path.open("a").close()
    with FileLock(path):
        yield


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once it is written whole."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with writing_into(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(path)
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def json_text(value: Any) -> str:
    return json.dumps(_finite(value), indent=2, default=str, ensure_ascii=False) + "\n"


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, Decimal):  # DuckDB's sums of whole numbers
        return int(value) if value == int(value) else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can read and that git ignores.

    A folder that already holds other things is left as it is: it may be /tmp. Callers keep
    their files in private subfolders, so they are covered either way.
    """
    with writing_into(path):
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        with os.scandir(path) as entries:
            held = [entry.name for entry in islice(entries, 2)]
        marker = path / ".gitignore"  # left empty by a kill or a full disk, it would ignore nothing
        if (not held or (held == [marker.name] and not marker.stat().st_size)) and os.access(path, os.W_OK):
            path.chmod(0o700)
            marker.write_text("*\n")
    return path


def find_files(folder: str | Path, suffixes: Iterable[str] = ("",), stop_at: str | None = None) -> list[Path]:
    """Files at any depth with one of these endings, in any letter case, without an archiver's litter.

    Folders whose name matches the pattern `stop_at` are returned and not entered.
    """
    endings = tuple(suffixes)
    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # a second link to one folder, or a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__MACOSX")
        base = Path(parent)
        if stop_at:
            found += [base / name for name in folders if re.fullmatch(stop_at, name)]
            folders[:] = [name for name in folders if not re.fullmatch(stop_at, name)]
        found += [base / name for name in sorted(names) if name[0] != "." and name.lower().endswith(endings)]
    return found
