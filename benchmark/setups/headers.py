"""What DICOM headers say about each image."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmark.files import file_digest
from benchmark.images.memo import FileMemo
from benchmark.images.reader import is_dicom
from benchmark.setups.cells import parse_age, parse_sex, parse_view

_TAGS = {
    "patient": "PatientID",
    "study": "StudyInstanceUID",
    "accession": "AccessionNumber",
    "view": "ViewPosition",
    "age": "PatientAge",
    "sex": "PatientSex",
    "born": "PatientBirthDate",
    "taken": "StudyDate",
    "modality": "Modality",
}


def dicom_headers(paths: Sequence[str], scratch: Path) -> pd.DataFrame:
    """A row for each path: patient, study, accession, view, sex and age, empty or NaN where unknown.

    `no_image` marks DICOM objects such as reports, which lie among the images of an export.
    """
    memo = FileMemo(scratch / f"headers-{file_digest(__file__)}.memo", paths, paths)
    memo.fill(_header, "Reading headers")
    headers = pd.DataFrame([memo.get(path) or {} for path in paths], columns=list(_TAGS), dtype=object).fillna("")
    born, taken = (pd.to_datetime(headers[name], format="%Y%m%d", errors="coerce") for name in ("born", "taken"))
    years = ((taken - born).dt.days // 365.25).map("{:.0f}".format, na_action="ignore").astype(object).fillna("")
    headers["age"] = headers["age"].mask(headers["age"] == "", years)
    for name, parser in (("view", parse_view), ("sex", parse_sex), ("age", _age)):
        headers[name] = headers[name].map(parser)
    headers["no_image"] = headers["modality"].isin(["SR", "PR", "KO", "DOC"])
    return headers.drop(columns=["born", "taken", "modality"])


def _header(path: str) -> dict[str, str]:
    try:
        if not is_dicom(path):
            return {}
        import pydicom

        data = pydicom.dcmread(path, stop_before_pixels=True, force=True, specific_tags=list(_TAGS.values()))
        return {name: str(data.get(tag) or "").strip() for name, tag in _TAGS.items()}
    except Exception:  # the image reader names a damaged file, with the cause
        return {}


def _age(text: str) -> float:
    """A header is not the user's to mend, so an age that cannot be read there is unknown."""
    try:
        return parse_age(text)
    except ValueError:
        return float("nan")
