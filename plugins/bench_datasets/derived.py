"""Files that a dataset makes for itself in the cache."""

from collections.abc import Callable
from pathlib import Path

from benchmark import atomic, digest, locked, stamp


def make_once(folder: Path, make: Callable[[Path], None]) -> None:
    """Have `make` fill the folder, unless it is just as `make` last left it."""
    marker = folder.with_suffix(".made")

    def state() -> bytes:
        return digest(sorted((path.name, stamp(path)) for path in folder.glob("[!.]*"))).encode()

    def intact() -> bool:
        return marker.exists() and marker.read_bytes() == state()

    if intact():
        return
    with locked(folder.with_suffix(".lock")):
        if not intact():  # another run may have made it while this one waited
            make(folder)
            with atomic(marker) as temporary:
                temporary.write_bytes(state())
