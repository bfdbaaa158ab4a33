import json
import os
import socket
import sys
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from benchmark.cli import main
from benchmark.runner.executor import LocalExecutor
from benchmark.runner.steps import perform

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the real images in ../shared")


class InlineExecutor(LocalExecutor):
    """Spares each test the seconds that a new worker takes to load torch."""

    def warm_up(self, hardware, libraries):
        pass

    def has_room(self, step):
        return True

    def submit(self, step):
        future = Future()
        try:
            future.set_result(perform(step))
        except Exception as error:
            future.set_exception(error)
        return future


@pytest.fixture(scope="session")
def session_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch, session_cache):
    """An empty working folder, no data, no weights, and no connection but to this machine."""
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("BENCH_CACHE", str(session_cache))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for module in ("running", "importing", "prediction"):
        monkeypatch.setattr(f"benchmark.api.{module}.LocalExecutor", InlineExecutor)
    monkeypatch.setattr("benchmark.api.boards.shipped", lambda name: tmp_path / "shipped" / name)
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror("the tests have no network")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return folder


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def bench(capsys):
    def call(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        result = Result(ended.value.code, *capsys.readouterr())
        assert result.status == status, result.err + result.out
        return result

    return call


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a module a plugin package, as pip would."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    modules = set()

    def add(name, source, version="1.0", plugin=True):
        (site / f"{name}.py").write_text(source)
        info = site / f"{name}-1.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(f"[cxr_bench]\n{name} = {name}\n" * plugin)
        modules.add(name)
        for module in modules:
            sys.modules.pop(module, None)
        sys.path_importer_cache.clear()

    yield add
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def toys(install):
    """The small plugins of toy_plugins.py."""
    source = Path(__file__).with_name("toy_plugins.py").read_text()
    install("toys", source)
    return source
