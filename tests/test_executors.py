"""Several GPUs, a Dask cluster, and running short of disk or GPU memory."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from studies import QUICK, scores, study, until

import benchmark
from benchmark.runner import device, executor
from benchmark.runner.steps import Step


@pytest.fixture
def cluster(toys, tmp_path):
    """A real scheduler and two workers, all on loopback."""
    pytest.importorskip("distributed")
    file, processes = tmp_path / "scheduler.json", []

    def start(role, *options):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            "--scheduler-file",
            file,
            "--host",
            "127.0.0.1",
        ]
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen([*command, *quiet, *options], cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        for _ in range(2):
            start("worker", "--nthreads", "1")
        yield json.loads(file.read_text())["address"]
    finally:
        for process in processes[::-1]:
            process.terminate()
        for process in processes:
            process.wait(30)


def test_a_cluster_gives_a_local_runs_predictions_though_a_worker_is_killed(cluster, bench, work):
    study(20)
    marker = work / "started"
    entries = ([f"slow:marker={marker}", "vae:size=16,epochs=1"], ["xrt:trees=20", "faulty:fault=crash"], "mean")

    def kill_its_worker():
        until(lambda: marker.exists() and marker.read_text())
        os.kill(int(marker.read_text()), 9)

    killer = threading.Thread(target=kill_its_worker)
    killer.start()
    outcome = benchmark.run(*entries, scheduler=cluster)
    killer.join()
    assert len(outcome.failed) == 3 and all(
        "faulty" in name and "crashed" in why for name, why in outcome.failed.items()
    )
    remote = scores()
    for folder in ("results", ".bench-cache"):
        shutil.rmtree(folder)
    benchmark.run(entries[0], "xrt:trees=20", "mean", device="cpu")
    assert scores() == remote
    assert "No worker offers a GPU" in bench("run", *QUICK, "--scheduler", cluster, "--device", "cuda", status=2).err


def test_each_card_takes_a_step_while_heads_take_the_other_cores(monkeypatch):
    monkeypatch.setattr(device, "_cuda_generations", lambda: [9, 9])
    assert (device.resolve_hardware("cuda:1", "auto").cards, device.resolve_hardware("auto", "auto").precision) == (
        1,
        "bf16",
    )
    monkeypatch.setattr(executor, "cores", lambda: 10)
    placed = []

    def submit(worker, function, step):
        placed.append(step.hardware.device)
        worker.future = Future()

    class OnDevice(Step):
        on_device = True

    monkeypatch.setattr(executor.Worker, "submit", submit)
    local = executor.LocalExecutor(None)
    encode = OnDevice(folder=Path(), title="", hardware=device.resolve_hardware("cuda", "auto"), threads=4)
    for step in [encode] * 3 + [Step(folder=Path(), title="")] * 3:
        if local.has_room(step):
            local.submit(step)
    assert placed == ["cuda:0", "cuda:1", "cpu", "cpu"]


def test_a_run_stops_early_without_room_for_its_cache(bench, toys, monkeypatch, work):
    study(20)
    assert "will grow by about" in bench("run", *QUICK, "--dry-run").out
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    assert "1.0 kB is free" in bench("run", *QUICK, status=2).err
    assert not list(work.glob(".bench-cache/pixels/*/"))


def test_running_out_of_gpu_memory_shrinks_inference_and_explains_training(bench, toys, monkeypatch):
    import toys as module

    def encode(self, batch):
        if len(batch.pixels) > 7:
            raise torch.cuda.OutOfMemoryError
        return batch.pixels.flatten(1)

    study(20)
    whole = benchmark.embed("thumbnail", "img")["embedding"].map(list).tolist()
    monkeypatch.setattr(module.Thumbnail, "encode", encode)
    assert benchmark.embed("thumbnail", "img")["embedding"].map(list).tolist() == whole
    monkeypatch.setattr(module.Centred, "fit", lambda self, train, val: encode(self, next(train.batches())))
    assert "Lower `batch_size`" in bench("run", "--encoder", "centred", "--head", "logreg", status=1).err
