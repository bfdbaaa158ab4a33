import os
from pathlib import Path
from typing import Any

import pandas as pd

from bench_datasets import columns, locate
from bench_datasets.own_data import with_headers
from benchmark import (
    NOTHING,
    UNCERTAIN,
    Count,
    Dataset,
    Guess,
    InputError,
    Manifest,
    Table,
    fold,
    listing,
    parse_age,
    parse_id,
    parse_label,
    parse_sex,
    parse_split,
    parse_view,
    read_table,
)

_PARSERS: dict[str, Any] = {"split": parse_split, "view": parse_view, "age": parse_age, "sex": parse_sex}


class TableDataset(Dataset):
    """Your own CSV, Excel or Parquet table, with image paths or with keys into a folder of DICOM files."""

    name = "table"

    file: str
    # Columns. One of the first three says where the images are.
    image: str | None = None
    accession: str | None = None
    study_uid: str | None = None
    id: str | None = None
    patient: str | None = None
    study: str | None = None
    split: str | None = None
    view: str | None = None
    age: str | None = None
    sex: str | None = None
    site: str | None = None
    mask: str | None = None
    classes: str | None = None  # a column of class names, joined by |, in place of a column a label
    images: str | None = None  # the folder of the images
    prefix: str = ""  # put before image and patient ids, to keep two tables' ids apart
    header_row: Count | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        keys = [name for name in (self.image, self.accession, self.study_uid) if name]
        if len(keys) != 1:
            raise InputError("The table dataset needs exactly one of the columns `image`, `accession` and `study_uid`.")
        path = folder / Path(self.file).expanduser()
        table = read_table(path, keys, header_row=self.header_row, sheet=self.sheet, encoding=self.encoding)
        roots = [folder / Path(self.images).expanduser()] if self.images else [path.parent, folder]
        warnings = []
        if self.image:
            images = locate.by_path(table, self.image, roots)
        else:
            field = "accession" if self.accession else "study"
            images, unlisted = locate.by_header(table, keys[0], field, roots[0], scratch)
            warnings += [f"{unlisted:,} images under {roots[0]} match no row of {path}."] * bool(unlisted)
        rows = images.index
        images = images.assign(
            **{name: cells.loc[rows].to_numpy() for name, cells in self._facts(table, roots, warnings)}
        )
        truth = self._labels(table, labels).loc[rows]
        manifest = with_headers(images.reset_index(drop=True), truth, scratch, self.prefix)
        manifest.warnings += warnings

        patients = manifest.images["patient"].set_axis(rows)
        if patients.notna().any():
            nameless = images["path"][patients.isna().to_numpy()]
            found = dict.fromkeys(row for row, file in nameless.items() if os.path.isfile(file))
            table.refuse((row, "the patient is not given, though other rows have one") for row in found)
            _refuse_look_alikes(table, patients.dropna())
        return manifest

    def _facts(self, table: Table, roots: list[Path], warnings: list[str]) -> list[tuple[str, pd.Series]]:
        named = {role: getattr(self, role) for role in ("patient", "study", "split", "view", "age", "sex")}
        if not self.patient and (likely := columns.headed(table, "patient")):  # passing it over would leak
            named["patient"] = likely[0]
            warnings.append(f"Column {likely[0]!r} of {table.path} is taken as the patient. Say so with `patient`.")
        facts = [(role, table.parse(name, _PARSERS.get(role, parse_id))) for role, name in named.items() if name]
        if self.id:
            facts.append(("id", table.filled(self.id, parse_id)))
            table.refuse_repeats(facts[-1][1], "the id")
        if self.site:
            facts.append(("source", table.filled(self.site)))
        if self.mask:
            masked = Table(table.path, table.cells[table[self.mask] != ""])
            facts.append(("mask", locate.by_path(masked, self.mask, roots)["path"].reindex(table.cells.index)))
        return facts

    def _labels(self, table: Table, wanted: list[str]) -> pd.DataFrame:
        if self.classes:
            named = table[self.classes].map(lambda text: set(map(fold, text.split("|"))) - NOTHING)
            flags = {
                name: [float(name in row) if row else None for row in named] for name in sorted(set().union(*named))
            }
            return pd.DataFrame(flags, index=named.index, dtype=float)
        mapped = {fold(name): [s] if isinstance(s, str) else s for name, s in (self.label_map or {}).items()}
        names = [name for name in wanted if fold(name) not in mapped] + sum(mapped.values(), [])
        return pd.DataFrame({name: table.parse(name, parse_label) for name in names}, index=table.cells.index)

    @classmethod
    def guess(cls, path: Path, scratch: Path) -> Guess | None:
        if not path.is_file():
            return None
        table = read_table(path)
        roles = {"image": columns.image_column(table)}
        if not roles["image"]:
            roles = {
                role: columns.headed(table, role)[0]
                for role in ("accession", "study_uid")
                if columns.headed(table, role)
            }
            roles = dict(list(roles.items())[:1])
        if not roles:
            raise InputError(f"{path} has no column of image paths, accession numbers or study UIDs.")
        roles |= {role: next(iter(columns.headed(table, role)), None) for role in ("patient", *_PARSERS)}
        guess = Guess({"file": (path.as_posix(), "")}, {})
        guess.dataset |= {role: (name, f"guessed to be the {role} column") for role, name in roles.items() if name}
        if not roles.get("image"):
            guess.dataset["images"] = (path.parent.as_posix(), "searched for DICOM files, at any depth")
        if not roles["patient"]:
            guess.remarks.append(
                "No patient column was found. DICOM headers stand in; else images count as independent."
            )

        shares = {name: columns.label_share(table, name) for name in table.cells if name and name not in roles.values()}
        if labels := [name for name, share in shares.items() if share >= 0.8]:
            values = pd.DataFrame({name: table.parse(name, parse_label) for name in labels})
            guess.setup["labels"] = (labels, "the columns that hold only 0, 1, yes, no and the like")
            if (values == UNCERTAIN).any(axis=None):
                guess.setup["uncertain"] = ("ignore", "for cells of -1; or positive, or negative")
            if values.isna().any(axis=None):
                ticks = not (values == 0).any(axis=None)
                guess.setup["blank"] = (
                    ("negative", "no cell says no") if ticks else ("drop", "empty cells; or negative")
                )
        elif named := columns.headed(table, "classes"):
            guess.dataset["classes"] = (named[0], "guessed to hold class names")
            guess.setup["labels"] = columns.findings(cls(file="", classes=named[0])._labels(table, []).columns)
        else:
            raise InputError(f"{path} has no column of labels (0 and 1, or yes and no) and none of class names.")
        if unused := [name for name in shares if name not in labels and name != guess.dataset.get("classes", [0])[0]]:
            guess.remarks.append(f"Columns not used: {listing(unused)}.")
        return guess


def _refuse_look_alikes(table: Table, patients: pd.Series) -> None:
    """P01 and p01 are likely one patient, who could then land in two splits."""
    distinct = patients.drop_duplicates()
    first = distinct.groupby(distinct.map(str.casefold).to_numpy()).transform("first")
    table.refuse(
        (row, f"the patient {name!r} differs from {other!r} only in letter case. Spell them alike, or apart")
        for row, name, other in zip(distinct.index, distinct, first, strict=True)
        if name != other
    )
