"""What the `table` and `folder` datasets share: DICOM headers fill in what the user did not give."""

from pathlib import Path

import pandas as pd

from benchmark import Manifest, dicom_headers, listing


def with_headers(images: pd.DataFrame, labels: pd.DataFrame, scratch: Path, prefix: str) -> Manifest:
    """Where both say something and differ, the user's value stands and the difference is reported."""
    headers = dicom_headers(images["path"].tolist(), scratch).set_axis(images.index)
    manifest = Manifest(images, labels)
    for name in ("patient", "study", "view", "age", "sex"):
        theirs = headers[name].astype(float) if name == "age" else headers[name].where(headers[name] != "")
        if name not in images:
            images[name] = theirs
            continue
        ours = images[name].astype(float) if name == "age" else images[name].where(images[name] != "")
        differ = ours.notna() & theirs.notna() & _differ(name, ours, theirs)
        if differ.any():
            cases = (f"{images['id'][row]} ({ours[row]} against {theirs[row]})" for row in images.index[differ])
            count = f"The table and the DICOM headers disagree on the {name} of {differ.sum():,} images"
            manifest.notes.append(f"{count}; the table was followed.")
            manifest.warnings.append(f"{count}: {listing(cases)}.")
        images[name] = ours.astype(object).where(ours.notna(), theirs)
    if prefix:
        images["id"], images["patient"] = prefix + images["id"], images["patient"].map(lambda p: prefix + p, "ignore")
    return manifest


def _differ(name: str, ours: pd.Series, theirs: pd.Series) -> pd.Series:
    if name == "age":
        return (ours - theirs).abs() > 1
    differ = ours.astype(object) != theirs.astype(object)
    return differ & ~((ours == "frontal") & theirs.isin(["PA", "AP"])) if name == "view" else differ
