"""Times whole commands, each in a folder and a cache of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BENCH = shutil.which("bench", path=Path(sys.executable).parent) or "bench"


@dataclass
class Timing:
    seconds: float
    memory: float  # GB: the peak over the command's processes together, without mapped files
    output: str


def fresh(scratch, source=None):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    if source:
        shutil.copy(source, folder)
    return folder


def timed(folder, *command):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | {"BENCH_CACHE": str(folder / "cache")}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = (each.memory_info() for each in (process, *process.children(recursive=True)))
                peak = max(peak, sum(size.rss - size.shared for size in sizes))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        for file in (output, errors):
            file.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        return Timing(seconds, peak / 1e9, output.read())


def bench(folder, *arguments):
    return timed(folder, BENCH, *arguments)


def rival(folder, script, *arguments):
    return timed(folder, sys.executable, Path(__file__).with_name("rivals") / script, *arguments)


def once(scratch, side, *arguments):
    """In a folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        return side(Path(folder), *arguments)


def side_by_side(name, ours, theirs, repeats):
    """Alternates the two, and prints the median of each."""
    pairs = [(ours(), theirs()) for _ in range(repeats)]
    a, b = (sorted(side, key=lambda timing: timing.seconds)[len(side) // 2] for side in zip(*pairs, strict=True))
    row(
        name,
        f"{a.seconds:.1f} s",
        f"{b.seconds:,.1f} s",
        f"{b.seconds / a.seconds:.1f}×",
        f"{a.memory:.1f} GB",
        f"{b.memory:.1f} GB",
    )
    return a, b


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
