import hashlib
import io
import json
import shutil
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trees
from conftest import SHARED, needs_shared
from studies import QUICK, picture, save

import benchmark
from bench_datasets.jsrt import JSRT
from bench_datasets.kermany import Kermany
from bench_datasets.montgomery import Montgomery
from bench_datasets.pneumoniamnist import PneumoniaMNIST
from benchmark import Download
from benchmark.api.project import Project


def cohort(name):
    return Project.open().cohort(name)


def total(report, what="samples"):
    return sum(split[what] if what in split else split["positives"][what] for split in report["splits"].values())


def test_chexperts_layouts_are_one_setup(data):
    reports = []
    for layout in ("full", "small", "kaggle", "aimi"):
        trees.chexpert(data / layout / "chexpert", layout)
        before = set(data.rglob("*"))
        reports.append(benchmark.check_data("chexpert-5", data=data / layout))
        assert set(data.rglob("*")) == before
    assert all(report == reports[0] for report in reports)
    assert (reports[0]["missing_images"], total(reports[0]), reports[0]["splits"]["test"]["samples"]) == (0, 60, 20)


def test_chexperts_setups(data):
    trees.chexpert(data / "chexpert")
    with pytest.raises(benchmark.InputError, match="publisher's test split"):
        cohort("chexpert-5-test")
    trees.chexlocalize(data / "chexpert")
    tested = cohort("chexpert-5-test")
    assert [counts["samples"] for counts in tested.counts().values()] == [40, 20, 20]
    assert tested.samples["id"].iloc[-1] == "chexpert/patient64760/study1/view1_frontal"
    assert tested.counts()["test"]["positives"]["Edema"] == (
        pd.read_csv(data / "chexpert/chexlocalize/CheXpert/test_labels.csv")
        .query("Path.str.contains('frontal')")["Edema"]
        .sum()
    )
    table = pd.read_csv(data / "chexpert/CheXpert-v1.0-small/train.csv")
    laterals = table[(table["Frontal/Lateral"] == "Lateral") & table["Pneumonia"].notna()]
    pairs = cohort("chexpert-pairs")
    assert pairs.truth[:, 0].tolist() == laterals["Pneumonia"].abs().tolist()
    assert (pairs.images["lateral"]["id"] == pairs.samples["id"].str.replace("2_frontal", "1_lateral")).all()


def test_a_table_of_chexperts_size(data):
    (data / "chexpert").mkdir(parents=True)
    rows = trees.chexpert_rows(range(1, 301), "", "train")
    table = pd.concat([rows.assign(Path=rows["Path"].str.replace("patient", f"patient{n}")) for n in range(100, 597)])
    table[:223_414].to_csv(data / "chexpert/train.csv", index=False)
    trees.chexpert_rows(range(1, 9), "", "valid").to_csv(data / "chexpert/valid.csv", index=False)
    samples = cohort("chexpert-5").samples
    assert len(samples) == table["Path"][:223_414].str.contains("frontal").sum() + 8
    assert (samples["part"] == "heads").mean() == pytest.approx(0.01, abs=0.002)


def test_nlm_readings_masks_and_the_external_test(data):
    trees.nlm(data)
    pooled = cohort("nlm-tb")
    facts = pooled.samples.set_index("id").loc[[f"shenzhen/CHNCXR_000{n}_{n % 2}" for n in range(4)]]
    assert facts["sex"].tolist() == list("MFFM") and facts["age"].tolist() == pytest.approx(
        [35, 32, 16 / 12, 64 / 365.25]
    )
    assert (pooled.samples["age"][:24] == 40).all()
    assert pooled.images["image"]["mask"].str.count("ManualMask/").tolist() == [2] * 24 + [0] * 24
    external = cohort("shenzhen-to-montgomery").samples
    assert ((external["source"] == "montgomery") == (external["split"] == "test")).all()


def test_jsrt(data, work):
    trees.jsrt(data)
    manifest = JSRT().manifest(data, work, [])
    assert manifest.labels["nodule"].tolist() == [1, 1, 0] and manifest.images["sex"].tolist() == list("MFF")
    assert manifest.images["age"].tolist() == pytest.approx([53, np.nan, 64], nan_ok=True)
    pixels = JSRT().read(manifest.images["path"][0])
    assert pixels[0, 0] == 0 and (pixels[1::128, 1::128] == picture([0, 6])).all()


def test_openis_layouts_are_one_setup(data):
    reports = []
    for layout in ("official", "kaggle"):
        trees.openi(data / layout / "openi", layout)
        reports.append(benchmark.check_data("openi-pairs", data=data / layout))
    assert reports[0] == reports[1]
    assert (total(reports[0]), total(reports[0], "abnormal"), reports[0]["missing_images"]) == (32, 16, 0)
    (data / "official/openi/indiana_projections.csv").unlink()
    with pytest.raises(benchmark.InputError, match="which view"):
        benchmark.check_data("openi-pairs", data=data / "official")


def test_mimic(data):
    trees.mimic(data / "mimic")
    report = benchmark.check_data("mimic-5")
    found = [(split["samples"], split["positives"]["Edema"]) for split in report["splits"].values()]
    assert (found, report["missing_images"]) == ([(2, 1), (1, 1), (2, 1)], 0)


def test_nih_with_its_official_list(data):
    trees.nih(data / "nih")
    report = benchmark.check_data("nih-14")
    assert report["splits"]["test"]["samples"] == 6 and report["missing_images"] == 0
    assert [total(report, label) for label in ("Edema", "Mass", "Hernia")] == [10, 10, 0]


def test_kermany_with_kaggles_doubled_folder(data):
    trees.kermany(data / "kermany")
    shutil.copytree(data / "kermany/chest_xray", data / "copy")
    shutil.copytree(data / "copy", data / "kermany/chest_xray/__MACOSX")
    shutil.move(data / "copy", data / "kermany/chest_xray/chest_xray")
    report = benchmark.check_data("kermany")
    assert (total(report), report["splits"]["test"]) == (
        28,
        {"samples": 8, "patients": 8, "positives": {"pneumonia": 4}},
    )


def test_chestmnist_at_both_sizes(data, bench, toys):
    trees.medmnist(data / "chestmnist/chestmnist.npz", 14)
    trees.medmnist(data / "chestmnist/chestmnist_224.npz", 14, 224)
    Path("registry.yaml").write_text("setups: {large: {dataset: 'chestmnist:size=224', labels: [Hernia]}}")
    bench("run", *QUICK, "--setup", "chestmnist", "--setup", "large")
    assert benchmark.leaderboard("large")["auroc"][0] == 1
    assert "partial copy" in Path("leaderboards/chestmnist.md").read_text()[:200]


def test_absent_data_says_how_to_get_it(bench, data):
    said = bench("run", "--encoder", "resnet18", "--setup", "triage", status=2).err
    assert "bench data fetch shenzhen" in said and "db.jsrt.or.jp" in said
    said = bench("data", "fetch", "chexpert").out
    assert "Register" in said and str(data / "chexpert") in said
    assert not data.exists()


@needs_shared
@pytest.mark.parametrize(
    ("setup", "label", "samples", "positives", "tested"),
    [
        ("nlm-tb", "tuberculosis", 800, 394, None),
        ("shenzhen-to-montgomery", "tuberculosis", 800, 394, 138),
        ("kermany", "pneumonia", 5856, 4273, 624),
        ("pneumoniamnist", "pneumonia", 5856, 4273, 624),
        ("nih-14", "Hernia", 1860, 2, None),
    ],
)
def test_known_counts_of_the_real_data(setup, label, samples, positives, tested):
    report = benchmark.check_data(setup, data=SHARED / "data")
    assert (total(report), total(report, label), report["missing_images"]) == (samples, positives, 0)
    assert tested in (None, report["splits"]["test"]["samples"])
    assert setup != "pneumoniamnist" or report["left_out_of_training"] == 10  # 8 images, two of them twice
    assert setup != "nih-14" or total(report, "patients") == 1100


@needs_shared
@pytest.mark.parametrize("official", [False, True])
def test_known_counts_of_the_real_openi_tables(data, official):
    shutil.copytree(SHARED / "formats/openi-kaggle", data / "openi", copy_function=shutil.copyfile)
    if official:
        (data / "openi").chmod(0o700)
        shutil.copyfile(SHARED / "formats/openi-official/NLMCXR_reports.tgz", data / "openi/NLMCXR_reports.tgz")
    report = benchmark.check_data("openi-pairs")
    assert (total(report), total(report, "abnormal")) == (1244 + 2070, 2070)
    assert report["missing_images"] == 2 * total(report) - 2 and not any("Partial" in note for note in report["notes"])


@pytest.fixture
def server():
    """Serves `files` with ranges. A path in `cut` breaks off halfway, once."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            served.asked.append((path, start))
            if path not in served.files:
                return self.send_error(404)
            body = served.files[path][start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Type", "text/html" if body.startswith(b"<html") else "application/octet-stream")
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if path in served.cut else body)
            return served.cut.discard(path)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.cut, served.asked = {}, set(), []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def test_run_fetches_a_small_set_and_checks_it(server, monkeypatch, bench, toys, work, data):
    trees.medmnist(work / "source.npz")
    content = (work / "source.npz").read_bytes()
    monkeypatch.setattr(PneumoniaMNIST, "homepage", server.url)
    monkeypatch.setattr(PneumoniaMNIST, "published", {28: (hashlib.md5(content).hexdigest(), len(content))})
    for body, said in ((content[:-1] + b"x", "checksum"), (b"<html>busy", "web page")):
        server.files["/files/pneumoniamnist.npz"] = body
        assert said in bench("run", *QUICK, "--setup", "pneumoniamnist", status=2).err
    server.files["/files/pneumoniamnist.npz"] = content
    bench("run", *QUICK, "--setup", "pneumoniamnist")
    assert [path.name for path in (data / "pneumoniamnist").iterdir()] == ["pneumoniamnist.npz"]
    assert "already in" in bench("data", "fetch", "pneumoniamnist").out and len(server.asked) == 3


def test_an_archive_goes_on_from_where_it_broke_off(server, monkeypatch, bench, data, work):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, split in enumerate(("train", "test")):
            save(work / "a.png", picture(number, size=400))
            archive.write(work / "a.png", f"chest_xray/{split}/NORMAL/IM-000{number}-0001.jpeg")
        archive.writestr("../../outside.txt", "x")
    server.files["/k.zip"], server.cut = file.getvalue(), {"/k.zip"}
    wanted = Download(f"{server.url}/k.zip", "k.zip", f"sha256:{hashlib.sha256(file.getvalue()).hexdigest()}")
    monkeypatch.setattr(Kermany, "downloads", lambda self: [wanted])
    assert "again to go on" in bench("data", "fetch", "kermany", status=2).err
    bench("data", "fetch", "kermany")
    assert server.asked[1][1] > 0 and total(benchmark.check_data("kermany")) == 2
    assert [path.parent.name for path in data.parent.rglob("outside.txt")] == ["k"]


def test_an_archive_that_reaches_outside_is_refused(server, monkeypatch, bench, data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../../outside.txt"))
    server.files["/k.tgz"] = file.getvalue()
    monkeypatch.setattr(Kermany, "downloads", lambda self: [Download(f"{server.url}/k.tgz", "k.tgz")])
    assert "unsafe" in bench("data", "fetch", "kermany", status=2).err
    assert not list(data.parent.rglob("outside.txt"))


def test_half_of_a_set_that_comes_file_by_file_does_not_pass_for_the_whole(server, monkeypatch, bench, data, work):
    trees.nlm(work, 4)
    trees.nlm(data, 4)
    shutil.rmtree(data / "montgomery")
    monkeypatch.setattr(Montgomery, "homepage", server.url + "/")
    for folder in Montgomery.remote_folders:
        files = {
            f"/{Montgomery.remote}/{folder}/{p.name}": p.read_bytes()
            for p in (work / "montgomery/MontgomerySet" / folder).iterdir()
        }
        index = json.dumps({"Contents": [{"Key": f"public{name}"} for name in sorted(files)]}).encode()
        server.files |= files | {f"/{Montgomery.remote}/{folder}/index.json": index}
    server.cut = {f"/{Montgomery.remote}/CXR_png/MCUCXR_0002_0.png"}
    bench("data", "fetch", "nlm-tb", status=2)
    assert "unfinished download" in bench("data", "check", "--setup", "nlm-tb", status=2).err
    bench("data", "fetch", "nlm-tb")
    assert total(benchmark.check_data("nlm-tb")) == 8
    assert sum("CXR_png/MCUCXR_0000" in path for path, _ in server.asked) == 1
