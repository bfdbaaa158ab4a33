"""Runs a command in a process of its own, under a fault. The processes are forked with their libraries loaded."""

import ctypes
import errno
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
from itertools import count
from pathlib import Path

from conftest import InlineExecutor, Result

from benchmark.api import running
from benchmark.cli import main
from benchmark.runner import checkpoint, encoder_steps

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["pytest", "hypothesis", "torch._dynamo", "sklearn.ensemble", "matplotlib.figure", "cv2", "duckdb"]
    + ["benchmark.api.running", "benchmark.report.page", "pandas.io.parquet", "pyarrow.dataset"]
)


def under(fault, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        process = _FORKS.Process(target=_child, args=(fault, arguments, dict(os.environ), streams))
        process.start()
        process.join()
        return Result(process.exitcode, *(path.read_text() for path in streams))


def _child(fault, arguments, environment, streams):
    os.environ.update(environment)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    running.LocalExecutor, encoder_steps.BLOCK, checkpoint._TIME_SHARE = InlineExecutor, 8, 1
    fault()
    main(list(arguments))


def _before_changes(act):
    """Calls act(number, path, opening) before each change to a file in the working folder."""
    numbers, work, acting = count(1), os.getcwd(), []

    def hook(event, arguments):
        opening = event == "open" and bool(arguments[2] & os.O_CREAT)
        if (opening or event in ("os.rename", "shutil.rmtree")) and not acting:
            path = str(arguments[0])
            if path.startswith(work) and not path.endswith(("lock", "progress")):
                acting.append(True)
                try:
                    act(next(numbers), path, opening)
                finally:
                    acting.clear()

    sys.addaudithook(hook)


def no_fault():
    _before_changes(lambda number, path, opening: os.write(2, b"a change\n"))


def kill_at(moment):
    def act(number, path, opening):
        if number == moment:
            if opening:
                Path(path).write_bytes(b"")  # opened, but not yet written
            os.kill(os.getpid(), signal.SIGKILL)

    _before_changes(act)


def kill_once_there_is(pattern):
    _before_changes(lambda *change: any(Path().glob(pattern)) and os.kill(os.getpid(), signal.SIGKILL))


def disk_full_from(moment):
    def act(number, path, opening):
        if number >= moment and opening:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    _before_changes(act)


def no_file_beyond(size):
    """The kernel cuts writes short, so this reaches the libraries that do not write through Python."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def bound_by_permissions():
    """Root, too, once it has given up its capabilities."""
    header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(header, nothing) == 0
