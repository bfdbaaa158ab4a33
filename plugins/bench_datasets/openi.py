import tarfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from bench_datasets.layout import by_name, optional, required
from benchmark import Dataset, Download, InputError, Manifest, Unavailable, find_files, parse_view, read_table

Report = tuple[list[str], list[str]]  # MeSH terms, image ids


class OpenI(Dataset):
    """7,470 frontal and lateral images from Indiana University, with MeSH terms (Demner-Fushman et al. 2016).

    `abnormal` is any term but "normal". `nodule_or_tb` is positive for a term that starts with
    Nodule or Tuberculosis, negative for "normal", and otherwise blank.
    """

    name = "openi"
    access = "open"
    homepage = "https://openi.nlm.nih.gov/"
    expects = "NLMCXR_png.tgz and NLMCXR_reports.tgz"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        files = find_files(folder, (".png", ".xml", ".csv", ".tgz"))
        found = by_name((path for path in files if path.suffix.lower() == ".png"), lambda path: _official_id(path.name))
        views: dict[str, str] = {}
        reports = dict(_official_reports(files))
        warnings = []
        if path := optional(files, "indiana_projections.csv"):
            table = read_table(path, ["uid", "filename", "projection"])
            ids = table.filled("filename").map(_official_id)
            table.refuse_repeats(ids, "the image")
            views = dict(zip(ids, table.parse("projection", parse_view), strict=True))
            if not reports:
                texts = read_table(required(files, "indiana_reports.csv"), ["uid", "MeSH"])
                shown = ids.groupby(table["uid"]).agg(list)
                pairs = zip(texts["uid"], texts["MeSH"], strict=True)
                reports = {uid: (terms.split(";"), shown.get(uid, [])) for uid, terms in pairs}
        elif reports:
            warnings.append(
                "OpenI's own files do not give views. For a setup that needs them, put indiana_projections.csv "
                f"from Kaggle's raddar/chest-xrays-indiana-university in {folder}."
            )
        if not reports:
            raise Unavailable("no reports")
        rows, truth = [], []
        for uid, (terms, names) in reports.items():
            for name in names:
                path = found.get(name, folder / f"{name}.png")
                rows.append((f"openi/{name}", str(path), f"openi/{uid}", uid, views.get(name, "")))
                truth.append(_labels(terms))
        images = pd.DataFrame(rows, columns=["id", "path", "patient", "study", "view"])
        return Manifest(images, pd.DataFrame(truth, columns=["abnormal", "nodule_or_tb"]), warnings=warnings)

    def downloads(self) -> list[Download]:
        address = f"{self.homepage}imgs/collections"
        return [
            Download(f"{address}/NLMCXR_reports.tgz", "NLMCXR_reports.tgz"),
            Download(f"{address}/NLMCXR_png.tgz", "NLMCXR_png.tgz", size=self.download_size()),
        ]

    def download_size(self) -> int:
        return 1_360_814_128


def _official_id(file_name: str) -> str:
    name = file_name.partition(".")[0]
    if name.startswith("CXR"):
        return name
    return f"CXR1_{name}" if name.startswith("1_IM") else f"CXR{name}"


def _labels(terms: list[str]) -> tuple[float, float]:
    terms = [term.strip().lower() for term in terms if term.strip()]
    if not terms or "no indexing" in terms:
        return np.nan, np.nan
    if terms == ["normal"]:
        return 0, 0
    return 1, 1 if any(term.startswith(("nodule", "tuberculosis")) for term in terms) else np.nan


def _official_reports(files: list[Path]) -> Iterator[tuple[str, Report]]:
    """From the XML files, unpacked or still in their archive."""
    source = None
    try:
        if unpacked := by_name(path for path in files if path.suffix == ".xml" and path.stem.isdecimal()):
            for uid, source in unpacked.items():
                yield uid, _report(source.read_bytes())
        elif source := optional(files, "NLMCXR_reports.tgz"):
            with tarfile.open(source) as archive:
                for member in archive:
                    if Path(member.name).stem.isdecimal() and (file := archive.extractfile(member)):
                        yield Path(member.name).stem, _report(file.read())
    except (ElementTree.ParseError, tarfile.TarError, EOFError) as error:
        raise InputError(f"{source} is damaged: {error}") from None


def _report(xml: bytes) -> Report:
    root = ElementTree.fromstring(xml)
    return [term.text or "" for term in root.iterfind("MeSH/major")], [i.attrib["id"] for i in root.iter("parentImage")]
