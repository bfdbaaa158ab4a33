"""Which images a setup keeps: by view, as pairs, and without those that it excludes."""

import posixpath
from pathlib import Path

import pandas as pd

from benchmark.errors import InputError, listing
from benchmark.setups.schema import Setup
from benchmark.setups.tables import fold

FRONTAL = ("PA", "AP", "frontal")
_HEADINGS = {"id", "ids", "sample id", "image", "images", "image id", "image index", "path", "file", "filename"}


def select(images: pd.DataFrame, setup: Setup) -> dict[str, pd.DataFrame]:
    """Aligned tables, one a view. `images` are in the order of their ids, so that "first" is well defined."""
    if setup.view != "any" and len(images):
        for source, views in images.groupby("source")["view"]:
            if (views == "").all():
                raise InputError(
                    f"The setup selects by view, but dataset {source} does not say which view any image is."
                )
    if setup.view == "pair":
        studied = images[images["study"] != ""].assign(visit=lambda rows: rows["patient"] + "\n" + rows["study"])
        frontal = studied[studied["view"].isin(FRONTAL)].drop_duplicates("visit")
        lateral = studied[studied["view"] == "lateral"].drop_duplicates("visit").set_index("visit")
        frontal = _per_patient(frontal[frontal["visit"].isin(lateral.index)], setup)
        return {"frontal": frontal.drop(columns="visit"), "lateral": lateral.loc[frontal["visit"]]}
    if setup.view != "any":
        images = images[images["view"].isin(FRONTAL if setup.view == "frontal" else [setup.view])]
    return {"image": _per_patient(images, setup)}


def _per_patient(images: pd.DataFrame, setup: Setup) -> pd.DataFrame:
    return images.drop_duplicates("patient") if setup.one_per_patient else images


def excluded(images: pd.DataFrame, path: Path) -> pd.Series:
    """The images that a file names, one a line, by id, path or file name."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"The exclusion list {path} cannot be read as UTF-8 text: {error}") from None
    names = {number: _plain(line.strip(' \t",;')) for number, line in enumerate(lines, 1)}
    names = {number: name for number, name in names.items() if name and name[0] != "#"}
    if names and fold(names[min(names)]) in _HEADINGS:
        del names[min(names)]

    wanted = set(names.values())
    found: dict[str, list[int]] = {}
    exact: dict[str, list[int]] = {}
    for row, id_, file in zip(images.index, images["id"].tolist(), images["path"].tolist(), strict=True):
        parts = _plain(file).split("/")
        tails = {"/".join(parts[start:]) for start in range(len(parts))}
        for name in wanted & (tails | {posixpath.splitext(tail)[0] for tail in tails} | {id_.partition("/")[2]}):
            found.setdefault(name, []).append(row)
        if _plain(id_) in wanted:
            exact[_plain(id_)] = [row]
    found |= exact
    faults = [
        f"{path}, row {number}: {name!r} names {len(found.get(name, [])) or 'none'} of the images, not one"
        for number, name in names.items()
        if len(found.get(name, [])) != 1
    ]
    if faults:
        raise InputError(listing(faults, separator="\n"))
    return pd.Series(images.index.isin([rows[0] for rows in found.values()]), index=images.index)


def _plain(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
