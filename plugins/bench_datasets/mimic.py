from pathlib import Path

import pandas as pd

from bench_datasets.chexpert import FINDINGS, PARENTS, findings
from bench_datasets.layout import required
from benchmark import Dataset, Manifest, Table, find_files, parse_split, parse_view, read_table


class MIMIC(Dataset):
    """MIMIC-CXR-JPG: 377,110 images from Boston, with CheXpert's 14 labels for each study (Johnson et al. 2019)."""

    name = "mimic"
    access = "gated"
    homepage = "https://physionet.org/content/mimic-cxr-jpg/"
    expects = "the metadata, chexpert and split tables and the files folder"
    parents = PARENTS

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        found = find_files(folder, (".csv", ".csv.gz"), stop_at=r"p\d\d")
        homes = {path.name: str(path) for path in found}

        def table(name: str, *columns: str) -> Table:
            read = read_table(required(found, f"mimic-cxr-2.0.0-{name}.csv.gz", f"mimic-cxr-2.0.0-{name}.csv"), columns)
            read.refuse_repeats(read.filled(columns[0]), f"the {columns[0]}")
            return read

        metadata = table("metadata", "dicom_id", "subject_id", "study_id", "ViewPosition")
        reports, splits = table("chexpert", "study_id", *FINDINGS), table("split", "dicom_id", "split")
        name, subject, study = (metadata.filled(column) for column in ("dicom_id", "subject_id", "study_id"))
        split = name.map(splits.parse("split", parse_split).set_axis(splits["dicom_id"]))
        metadata.refuse((row, f"this image is not in {splits.path.name}") for row in split.index[split.isna()])
        group = "p" + subject.str[:2]
        home = group.map(lambda group: homes.get(group, f"{folder}/files/{group}"))
        images = pd.DataFrame(
            {
                "id": "mimic/" + name,
                "path": home + "/p" + subject + "/s" + study + "/" + name + ".jpg",
                "patient": "mimic/" + subject,
                "study": study,
                "view": metadata.parse("ViewPosition", parse_view),
                "split": split,
            }
        )
        # A study with no report has unknown labels, which is not the same as blank ones.
        reported = study.isin(reports["study_id"])
        notes = [f"{(~reported).sum():,} images whose study has no labels are left out."] * (not reported.all())
        return Manifest(images[reported], findings(reports).set_axis(reports["study_id"]).loc[study[reported]], notes)
