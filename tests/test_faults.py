"""Each test causes a fault that a long run may meet."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from itertools import groupby
from pathlib import Path

import faults
import numpy as np
import pytest
from faults import under
from studies import QUICK, scores, study, until

import benchmark
from benchmark.runner.steps import Step
from benchmark.store.files import Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are caused with Linux's means")

BENCH = [sys.executable, "-c", "from benchmark.cli import main; main()"]
LONG = ("run", "--encoder=learner", "--encoder=thumbnail", "--head=xrt:trees=5", "--ensembler=mean")


def start_afresh():
    for folder in ("results", ".bench-cache", "leaderboards"):
        shutil.rmtree(folder, ignore_errors=True)


def spoil(path, place=None):
    """One bit changes, and the size does not."""
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if place is None else place] ^= 4
    path.write_bytes(data)


def work_done(said):
    """Epochs and blocks in their order. Taking up again the one that was cut short does not count."""
    return [unit for unit, _ in groupby(re.findall("working on (.*)", said))]


def test_a_run_killed_at_30_moments_goes_on_to_the_same_predictions(toys):
    study(20)
    calm = under(faults.no_fault, *LONG)
    expected, board = scores(), Path("leaderboards/study.md").read_text()
    assert calm.status == 0 and len(work_done(calm.err)) == 6 + 5
    start_afresh()
    random, said, kills = np.random.default_rng(0), "", 0
    while kills < 200:
        # Steps of this length spread the kills over the whole run, and ever longer ones get past any restart.
        moment = int(random.integers(1, 14 + kills))
        attempt = under(partial(faults.kill_at, moment), *LONG)
        said += attempt.err
        if attempt.status == 0:
            break
        assert attempt.status == -signal.SIGKILL, attempt.err
        kills += 1
        assert len(Store(Path("results")).runs()) <= 5 and set(scores()) <= set(expected)
    assert kills >= 30 and work_done(said) == work_done(calm.err)
    assert scores() == expected and Path("leaderboards/study.md").read_text() == board
    assert Path("results/.gitignore").read_text() == Path(".bench-cache/.gitignore").read_text() == "*\n"


def group_is_alive(group):
    listed = (path.read_text().rpartition(")")[2].split() for path in Path("/proc").glob("[0-9]*/stat"))
    try:
        return any(fields[2] == str(group) and fields[0] != "Z" for fields in listed)
    except OSError:  # a process ended meanwhile
        return True


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_an_interrupted_command_leaves_no_worker_behind_and_goes_on(toys, work, how):
    study(20)
    encoders, marker = ["thumbnail", f"slow:marker={work}/started"], work / "started"
    command = [*BENCH, "run", *(f"--encoder={name}" for name in encoders), "--head=logreg", "--jobs=1"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    until(marker.exists)
    os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.kill()
    said = process.communicate(timeout=20)[1]
    until(lambda: not group_is_alive(process.pid), 20)
    if how == "ctrl-c":
        assert process.returncode == 130 and "same command goes on" in said and "Traceback" not in said
    steps = benchmark.run(encoders, "logreg").steps
    assert "encode slow" in steps and "encode thumbnail" not in steps
    resumed = scores()
    start_afresh()
    benchmark.run(encoders, "logreg")
    assert scores() == resumed


def test_a_full_disk_is_named_and_loses_nothing(bench, toys):
    study(20)
    changes = under(faults.no_fault, *LONG).err.count("a change")
    expected = scores()
    start_afresh()
    bench("run", *QUICK)
    earlier = scores("thumbnail+logreg")
    attempts = [partial(faults.no_file_beyond, size) for size in (3000, 6000, 9000)]
    attempts += [partial(faults.disk_full_from, moment) for moment in (1, *[changes // 12] * 30)]
    while attempts:
        attempt = under(attempts.pop(0), *LONG)
        if attempt.status == 0:
            break
        assert attempt.status == 2 and re.search("Error: Cannot write into .* Make room", attempt.err), attempt.err
        assert scores("thumbnail+logreg") == earlier and not list(Path().rglob("*.tmp"))
    assert attempt.status == 0 and len(attempts) < 27
    assert sorted(scores()) == sorted(expected + earlier)


def test_a_read_only_folder_is_named_and_its_results_still_open(bench, toys, work):
    study(20)
    bench("run", *QUICK)
    page = Path("leaderboards/study.md").read_text()
    subprocess.run(["chmod", "-R", "a-w", work], check=True)
    try:
        refused = under(faults.bound_by_permissions, *LONG)
        assert refused.status == 2 and re.search(f"Error: Cannot write into {work}.* Allow writing", refused.err)
        shown = under(faults.bound_by_permissions, "leaderboard")
        assert (shown.status, shown.out) == (0, page) and "not saved" in shown.err, shown.err
        assert "16" in under(faults.bound_by_permissions, "sql", "SELECT count(*) / 3 FROM predictions").out
    finally:
        subprocess.run(["chmod", "-R", "u+w", work], check=True)


def test_any_damaged_cache_file_is_made_again(toys, work, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(cache := tmp_path / "cache"))
    Path("registry.yaml").write_text("setups: {small: {dataset: {plugin: phantom, patients: 40}, labels: [effusion]}}")
    benchmark.run("learner", "logreg")
    expected = scores()
    for pattern in (
        "steps/*/features.npy",
        "steps/*/[!f]*",
        "steps/*/fitted.*",
        "pixels/*/*/*/*",
        "*/*.*",
        "keys/*",
        "datasets/**/*",
    ):
        files = [path for path in cache.glob(pattern) if path.is_file() and path.stat().st_size]
        assert files, pattern
        for path in files:
            spoil(path)
        if not pattern.startswith(("steps", "keys")):  # or nothing would read them
            shutil.rmtree(cache / "steps")
        shutil.rmtree("results")
        with monkeypatch.context() as patch:
            patch.setattr("benchmark.api.running._write_pages", lambda *arguments: None)
            assert not benchmark.run("learner", "logreg").failed and scores() == expected, pattern


def test_damaged_checkpoints_and_blocks_are_made_again(toys):
    study(20)
    under(faults.no_fault, *LONG)
    expected = scores()
    start_afresh()
    for pattern in (".bench-cache/steps/*.work/checkpoint-0", ".bench-cache/steps/*.work/block-8"):
        assert under(partial(faults.kill_once_there_is, pattern), *LONG).status == -signal.SIGKILL
        spoil(next(Path().glob(pattern)))
    assert under(faults.no_fault, *LONG).status == 0 and scores() == expected


def test_a_damaged_result_file_is_named_or_reads_as_it_did(bench, toys):
    study(20)
    bench("run", *QUICK)
    store, random = Store(Path("results")), np.random.default_rng(0)
    run = store.runs()[-1]["run_id"]
    for path in (store.predictions_file(run), Path(f"results/runs/{run}.parquet")):
        sound, table = path.read_bytes(), store.read(path)
        for place in random.choice(len(sound), 1500, replace=False):
            spoil(path, place)
            try:
                assert store.read(path).equals(table), place
            except benchmark.InputError as error:
                assert path.name in str(error)
            path.write_bytes(sound)
        path.write_bytes(sound[:-50])
        for command in (("sql", "SELECT 1"), ("leaderboard",)):
            assert path.name in bench(*command, status=2).err
        path.write_bytes(sound)


def test_two_runs_at_once_share_their_step_and_their_board(toys):
    study(20)
    commands = [[*BENCH, "run", "--encoder=learner", f"--head={head}"] for head in ("logreg", "knn")]
    processes = [subprocess.Popen(c, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) for c in commands]
    said = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0], said
    assert said.count("step   fit learner\n") == 2, "both planned it"
    assert sorted(work_done(said)) == [*(f"epoch {n}" for n in range(6)), "img/000.png"]
    assert all(f"`learner+{head}`" in Path("leaderboards/study.md").read_text() for head in ("logreg", "knn"))


def test_faulty_plugins_fail_alone_and_predictions_do_not_depend_on_jobs(toys):
    study(20)
    heads = [f"--head=faulty:fault={fault}" for fault in ("crash", "raise", "nan", "shape", "range")]
    command, found = [*BENCH, "run", "--encoder=vae:size=16,epochs=1", "--head=xrt:trees=20"], []
    for options in (["--jobs=1"], ["--jobs=2", *heads]):
        start_afresh()
        ran = subprocess.run([*command, *options], capture_output=True, text=True)
        found.append(scores("vae:size=16,epochs=1+xrt:trees=20"))
    assert found[0] and found[0] == found[1]
    assert ran.returncode == 1 and "Traceback" not in ran.stderr
    assert all(cause in ran.stderr for cause in ("crashed", "no luck", "NaN", "shape (3, 1)", "outside [0, 1]"))
    logs = [Path(name).read_text() for name in re.findall(r"\(log: (.*)\)", ran.stderr)]
    assert len(logs) == 5 and any('raise RuntimeError("no luck")' in log for log in logs)
    assert Path("leaderboards/study.md").read_text().count("at the step") == 5


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung").absolute(),)


def test_another_persons_fitted_models_are_never_unpickled(toys, tmp_path, monkeypatch):
    study(20)
    benchmark.run("centred", "logreg")
    theirs = benchmark.predict("centred+logreg", "img")
    key = benchmark.api.project.Project.open().places.signing_key()
    for path in Path().glob(".bench-cache/steps/*/fitted.pickle"):
        path.write_bytes(pickle.dumps(Trap()))
        step = Step(folder=path.parent, title="", signing_key=key)
        (path.parent / "signature").write_bytes(step.signature(path.parent))
        assert step.is_done()
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "mine"))
    assert benchmark.predict("centred+logreg", "img").equals(theirs) and not Path("sprung").exists()
