"""Cache files with a checksum in front, so that a damaged one reads as absent."""

import json
import zlib
from pathlib import Path
from typing import Any

from benchmark.files import atomic


def write_sealed(path: Path, data: bytes | memoryview) -> None:
    with atomic(path) as temporary, open(temporary, "wb") as file:
        file.write(zlib.crc32(data).to_bytes(4))
        file.write(data)


def read_sealed(path: str | Path) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, data = file.read(4), file.read()
    except OSError:
        return None
    return data if data and zlib.crc32(data).to_bytes(4) == checksum else None


def remember(path: Path, value: Any) -> None:
    write_sealed(path, json.dumps(value).encode())


def recall(path: Path) -> Any:
    """What `remember` wrote, or None."""
    return json.loads(read_sealed(path) or b"null")
