"""Tables as people save them, folders, DICOM exports, and the leaks that they can hold."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given, strategies as st
from studies import QUICK, picture, registry, save, save_dicom, study

import benchmark
from benchmark import parse_age, parse_view, read_table
from benchmark.api.project import Project


def text(table, **options):
    return table.to_csv(index=False, **options)


FORMS = {
    "semicolons": lambda t: text(t, sep=";"),
    "tabs": lambda t: text(t, sep="\t"),
    "stated separator": lambda t: "sep=;\r\n" + text(t, sep=";"),
    "byte-order mark and CRLF": lambda t: "\ufeff" + text(t, lineterminator="\r\n"),
    "headers": lambda t: text(t.rename(columns=lambda name: f" {name.upper()} ")),
    "empty rows": lambda t: "\n" + text(t).replace("\n", "\n,,,\n\n", 5),
    "empty columns": lambda t: text(t).replace("\n", ",,\n"),
    "spaces and quotes": lambda t: text(t, quoting=1).replace(",", ", "),
    "1.0": lambda t: text(t.astype({"sick": float})),
    "1,0": lambda t: text(t.astype({"sick": float}), sep=";", decimal=","),
    "yes": lambda t: text(t.assign(sick=t["sick"].map({1: "Yes", 0: "no"}))),
    "TRUE": lambda t: text(t.assign(sick=t["sick"].map({1: "TRUE", 0: "FALSE"}))),
    "split names": lambda t: text(t.assign(split=t["split"].replace({"val": "Validation", "test": "TEST"}))),
    "Windows paths": lambda t: text(t.assign(path=".\\" + t["path"].str.replace("/", "\\"))),
    "full Windows paths": lambda t: text(t.assign(path="D:\\study\\" + t["path"].str.replace("/", "\\"))),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_gives_the_same_setup(form):
    table = study(20)
    clean = benchmark.check_data()
    Path("labels.csv").write_text(FORMS[form](table), newline="")
    assert benchmark.check_data() == clean
    assert clean["splits"]["test"] == {"samples": 8, "patients": 4, "positives": {"sick": 4}}


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_excel_and_parquet(suffix):
    table = study(20)
    clean = benchmark.check_data()
    getattr(table.astype({"sick": bool}), "to_excel" if suffix == "xlsx" else "to_parquet")(f"labels.{suffix}")
    registry({"file": f"labels.{suffix}", "split": "split"})
    assert benchmark.check_data() == clean


def test_a_merged_cell_counts_in_every_row_that_it_covers():
    book = openpyxl.Workbook()
    rows = [["Study"], ["path", "patient", "a", "b"], [], ["x", "p", 1, 0], ["y", None, None, 0], ["z", "q", 1]]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B4:B5", "C4:C5", "C6:D6", "F8:G9"):
        book.active.merge_cells(cells)
    book.save("merged.xlsx")
    found = read_table(Path("merged.xlsx"), header_row=2).cells[["path", "patient", "a", "b"]]
    assert found.to_numpy().tolist() == [["x", "p", "1", "0"], ["y", "p", "1", "0"], ["z", "q", "1", "1"]]
    with pytest.raises(benchmark.InputError, match="title above the header"):
        read_table(Path("merged.xlsx"))


def test_ids_and_labels_that_were_once_decimal_numbers():
    table = study(20).astype({"patient": int})
    table.to_csv("labels.csv", index=False)
    clean = benchmark.check_data()
    table.assign(patient=table["patient"] * 1.0, sick=table["sick"].map("{:.18e}".format)).to_csv(
        "labels.csv", index=False
    )
    assert benchmark.check_data() == clean


def test_leading_zeros_stay():
    study(20)
    assert "007" in set(Project.open().cohort("study").samples["patient"])


def changed(table, row, **cells):
    table = table.astype(str)
    table.loc[row, list(cells)] = list(cells.values())
    return text(table)


FAULTS = {
    "labels.csv, row 5: column 'sick': '2' is not a label": lambda t: changed(t, 3, sick="2"),
    "labels.csv, row 6: the image .* is repeated from row 2": lambda t: changed(t, 4, path=".\\img\\000.png"),
    "labels.csv, row 1: this looks like a title above the header, which is in row 3": lambda t: "Study 7\n\n" + text(t),
    "labels.csv, row 2: column 'split': 'holdout' is not a split": lambda t: changed(t, 0, split="holdout"),
    "labels.csv, row 2: column 'path' is empty": lambda t: changed(t, 0, path=""),
    "labels.csv, row 2: the patient is not given": lambda t: changed(t, 0, patient=""),
    "labels.csv, row 3: the patient 'X' differs from 'x'": lambda t: text(
        t.assign(patient=["x", "X", *t["patient"][2:]])
    ),
    "labels.csv, row 42: 5 cells, but the header has 4": lambda t: text(t) + "a,b,1,train,x\n",
    "labels.csv, row 42: a quotation mark": lambda t: text(t) + '"a,b,1,train\n',
    "Unknown column 'sick' in .*labels.csv. Did you mean 'sik'": lambda t: text(t.rename(columns={"sick": "sik"})),
    "columns 3, 5 are all headed 'sick'": lambda t: text(t.assign(Sick=1)),
    r"more than one split .*: 000 \(test and train\)": lambda t: changed(t, 0, split="test"),
    "row 2: column 'patient': '1.23E.11' is an id that a spreadsheet": lambda t: changed(t, 0, patient="1.23E+11"),
    "no rows under a header": lambda t: text(t[:0]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_what_is_wrong_is_named(message):
    Path("labels.csv").write_text(FAULTS[message](study(20)))
    with pytest.raises(benchmark.InputError, match=message):
        benchmark.check_data()


def test_a_title_and_an_encoding_can_be_stated():
    table = study(20)
    clean = benchmark.check_data()
    Path("labels.csv").write_text("Röntgen\n" + text(table), encoding="cp1252")
    with pytest.raises(benchmark.InputError, match="not utf-8 text"):
        benchmark.check_data()
    registry({"split": "split", "header_row": 2, "encoding": "cp1252"})
    assert benchmark.check_data() == clean


cells = st.text('ab0 ,;"é', max_size=5).map(str.strip)


@given(st.lists(st.tuples(cells.filter(bool), cells, cells), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_cells_survive_any_separator(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    pd.DataFrame(rows, columns=["x", "y", "z"]).to_csv(path, index=False, sep=separator)
    assert list(read_table(path, ["x"]).cells.itertuples(index=False, name=None)) == rows


@given(st.lists(st.floats() | st.floats(0, 1) | st.floats(0, 1, width=32) | st.none(), min_size=1, max_size=30))
def test_numbers_in_parquet_read_as_python_writes_them(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "numbers.parquet"
    pd.DataFrame({"id": "a", "x": pd.Series(values, dtype=float)}).to_parquet(path)
    expected = ["" if pd.isna(v) else str(int(v)) if v.is_integer() else repr(v) for v in values]
    assert read_table(path)["x"].tolist() == expected


def test_ages_and_views():
    assert list(map(parse_age, ["040Y", "18 months", "35,5", "90+"])) == [40, 1.5, 35.5, 90]
    assert list(map(parse_view, ["pa", "AP erect", "LL", "PA/LAT", "oblique"])) == ["PA", "AP", "lateral", "", ""]


def test_every_missing_and_unreadable_image_is_listed_at_once(bench, toys):
    study(20)
    for name in ("001", "002"):
        Path(f"img/{name}.png").unlink()
    Path("img/003.png").write_text("not an image")
    report = bench("data", "check", "--format", "json", status=2).json
    assert (report["missing_images"], report["unreadable_images"], report["splits"]["train"]["samples"]) == (2, 1, 24)
    assert all(f"00{n}.png" in bench("data", "check", status=2).out for n in (1, 2, 3))
    assert "2 images are missing" in bench("run", *QUICK, status=2).err

    Path("bad.txt").write_text("path\nimg\\001.png\n\n002.png\n003\n")
    registry({"split": "split"}, exclude="bad.txt")
    assert bench("data", "check", "--format", "json").json["splits"]["train"]["samples"] == 21
    Path("bad.txt").write_text("img/999.png")
    assert "row 1: 'img/999.png' names none" in bench("data", "check", status=2).err


def test_a_training_copy_of_a_test_image_is_left_out_in_any_format(bench, toys):
    table = study(20)
    tested = table.index[table["split"] == "test"][0]
    save_dicom("img/000.png", picture(tested, table["sick"][tested]))
    shutil.copy(table["path"][table["split"] == "val"].iloc[0], "img/001.png")
    bench("run", "--encoder", "centred", "--head", "logreg")
    entry = next(e for e in bench("leaderboard", "--format", "json").json["entries"] if e["name"] == "centred+logreg")
    assert entry["diagnostics"] == [{"encoder": "centred", "trained_on": 22, "test_rows_met": 0}] and entry["reads_ids"]
    assert "identical to a val or test image: 2." in Path("leaderboards/study.md").read_text()


def test_patients_are_found_or_their_absence_is_stated():
    table = study(20)
    registry({"patient": None})
    assert sum(split["patients"] for split in benchmark.check_data()["splits"].values()) == 20
    table.drop(columns="patient").to_csv("labels.csv", index=False)
    assert "images were taken as independent" in benchmark.check_data()["notes"][0]


def hospital(count=80):
    rows = []
    for number in range(count):
        tags = {
            "PatientID": f"SECRETMRN{number // 2}",
            "PatientName": "SECRETNAME^A",
            "PatientSex": "FM"[number // 2 % 2],
        }
        tags |= {"AccessionNumber": f"00777{number:03d}", "StudyInstanceUID": f"1.2.777.{number}", "PatientAge": "063Y"}
        for view in ("PA", "LL"):
            pixels = picture([number, ord(view[0])], number % 3 == 0)
            save_dicom(f"export/SECRETDIR{number}/{view}SECRETFILE", pixels, ViewPosition=view, **tags)
        rows.append({"Acc No": 777000 + number, "uid": f"1.2.777.{number}", "sick": int(number % 3 == 0), "Sex": "F"})
    save_dicom("export/report", picture(0), Modality="SR", **tags)
    Path("export/README.txt").write_text("not an image")
    pd.DataFrame(rows).to_excel("sheet.xlsx", index=False)


def test_a_spreadsheet_joins_a_dicom_export_and_no_identifier_reaches_a_board(bench, toys, work, session_cache):
    hospital()
    before = set(session_cache.rglob("*"))
    assert "accession: Acc No" in bench("init", "sheet.xlsx", "--name", "study").out
    checked = bench("data", "check", "--format", "json")
    assert "disagree on the sex of 80 images" in checked.err
    assert [sum(split[what] for split in checked.json["splits"].values()) for what in ("samples", "patients")] == [
        160,
        40,
    ]

    registry(
        {"file": "sheet.xlsx", "image": None, "patient": None, "study_uid": "uid", "images": "export"}, view="pair"
    )
    samples = Project.open().cohort("study").samples
    assert (len(samples), set(samples["view"]), set(samples["age"]), set(samples["sex"])) == (
        80,
        {"PA"},
        {63},
        {"F", "M"},
    )
    bench("run", *QUICK, "--head", "faulty", status=1)
    printed = [bench("leaderboard", "--format", form).out for form in ("html", "json", "csv", "latex")]
    for content in (
        *map(str.encode, printed),
        *(p.read_bytes() for p in work.glob("leaderboards/**/*") if p.is_file()),
    ):
        assert b"SECRET" not in content and b"1.2.777" not in content and str(work).encode() not in content
    assert "private data" in bench("publish", status=2).err
    assert not {path for path in set(session_cache.rglob("*")) - before if "prepared" not in path.parts}
    for folder in (work / "results", work / ".bench-cache"):
        assert folder.stat().st_mode & 0o077 == 0 and (folder / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("splits", [[""], ["Train/", "valid/", "test/"]])
def test_a_folder_a_class(bench, splits):
    for number in range(60):
        place = splits[number // 2 % len(splits)] + ("NORMAL", "Pneumonia")[number % 2]
        save(f"scans/unpacked/{place}/person{number // 2}_{number}.png", picture(number))
    Path("registry.yaml").write_text("# mine\nsetups:\n    other: {dataset: nih, labels: [Mass]}  # keep\n")
    bench("init", "scans")
    written = Path("registry.yaml").read_text()
    assert (
        "# mine" in written
        and "# keep" in written
        and yaml.safe_load(written)["setups"]["scans"]["labels"] == ["pneumonia"]
    )
    Path("registry.yaml").write_text(written.replace("plugin: folder", r"plugin: folder:patient_pattern=person(\d+)"))
    counts = benchmark.check_data("scans")["splits"]
    assert sum(split["patients"] for split in counts.values()) == 30
    assert len(splits) == 1 or counts["val"] == {"samples": 20, "patients": 10, "positives": {"pneumonia": 10}}
    assert "already a setup" in bench("init", "scans", status=2).err


def test_init_guesses_a_table(bench):
    table = study(20)
    clean = benchmark.check_data()["fingerprint"]
    Path("registry.yaml").unlink()
    table.assign(note="see: report").rename(columns={"patient": "Patient ID"}).to_csv(
        "labels.csv", index=False, sep=";"
    )
    assert "Columns not used: note" in bench("init", "labels.csv").out
    assert benchmark.check_data()["fingerprint"] == clean

    table.assign(diagnosis=table.pop("sick").map({0: "Normal", 1: "Sick"})).to_csv("classes.csv", index=False)
    bench("init", "classes.csv")
    assert benchmark.check_data("classes")["fingerprint"] == clean


def test_export_writes_each_splits_ids(bench):
    table = study(20)
    bench("data", "export")
    exported = pd.read_csv("results/splits/study/test.csv", dtype=str)
    assert (
        exported[["sample_id", "patient_id"]].values.tolist()
        == table[table["split"] == "test"][["path", "patient"]].values.tolist()
    )


def test_ignored_cells_stay_out_of_fits_and_metrics(bench, toys):
    table = study()
    doubtful = table.index % 7 == 0
    table.assign(sick=table["sick"].mask(doubtful, -1)).to_csv("labels.csv", index=False)
    bench("run", *QUICK)
    ignored = benchmark.leaderboard()
    table[~doubtful].to_csv("labels.csv", index=False)
    bench("run", *QUICK)
    assert benchmark.leaderboard()["brier"].tolist() == pytest.approx(ignored["brier"].tolist(), abs=1e-12)
