"""Small trees in the exact layouts of public datasets."""

import gzip
import io
import tarfile

import numpy as np
import pandas as pd
from studies import picture, save

CHEXPERT = [
    "No Finding",
    "Enlarged Cardiomediastinum",
    "Cardiomegaly",
    "Lung Opacity",
    "Lung Lesion",
    "Edema",
    "Consolidation",
    "Pneumonia",
    "Atelectasis",
    "Pneumothorax",
    "Pleural Effusion",
    "Pleural Other",
    "Fracture",
    "Support Devices",
]


def chexpert_rows(patients, top, split, values=("1.0", "0.0", "-1.0", "")):
    random = np.random.default_rng(patients[0])
    rows = []
    for patient in patients:
        labels = dict(zip(CHEXPERT, random.choice(values, 14), strict=True))
        # view1 can be the lateral one.
        for name in ("view1_lateral", "view2_frontal") if patient % 2 else ("view1_frontal",):
            side = name.partition("_")[2]
            facts = {"Sex": ("Male", "Female", "Unknown")[patient % 3], "Age": 20 + patient % 60}
            facts |= {"Frontal/Lateral": side.title(), "AP/PA": ("AP", "PA", "LL")[patient % 3] * (side == "frontal")}
            rows.append({"Path": f"{top}{split}/patient{patient:05d}/study1/{name}.jpg", **facts, **labels})
    return pd.DataFrame(rows)


def chexpert(folder, layout="small", patients=40):
    top = "CheXpert-v1.0/" if layout in ("full", "aimi") else "CheXpert-v1.0-small/"
    tables = {
        "train": chexpert_rows(range(1, patients + 1), top, "train"),
        "valid": chexpert_rows(range(64541, 64561), top, "valid", ("1.0", "0.0")),
    }
    home = folder / {"kaggle": "", "aimi": "chexpertchestxrays/CheXpert-v1.0 batch 1 (validate & csv)"}.get(layout, top)
    home.mkdir(parents=True, exist_ok=True)
    for split, table in tables.items():
        table.to_csv(home / f"{split}.csv", index=False)
        for number, path in enumerate(table["Path"]):
            tail = path.split("/", 2)[2]
            batch = home.parent / f"CheXpert-v1.0 batch {2 + int(tail[7:12]) % 2} (train {1 + int(tail[7:12]) % 2})"
            save(
                (batch if (layout, split) == ("aimi", "train") else home / split) / tail,
                picture([number, len(split), ord(split[0])]),
            )


def chexlocalize(folder):
    table = chexpert_rows(range(64741, 64761), "", "test", ("1.0", "0.0"))[["Path", *CHEXPERT[::-1]]]
    for number, path in enumerate(table["Path"]):
        save(folder / "chexlocalize/CheXpert" / path, picture([number, 3]))
    table.to_csv(folder / "chexlocalize/CheXpert/test_labels.csv", index=False)


def lung(side, size=16):
    mask = np.zeros((size, size), np.uint8)
    mask[3:13, 2 + 7 * side : 7 + 7 * side] = 255
    return mask


def nlm(data, count=24):
    for number in range(count):
        name = f"CHNCXR_{number:04d}_{number % 2}"
        home = data / "shenzhen/deep/er/Shenzhen-Hospital-CXR-Set"
        save(home / f"CXR_png/{name}.png", picture([number, 4], number % 2))
        save(home / f"Annotations/masks/{name}_Cavity_1.png", lung(0))
        (home / "ClinicalReadings").mkdir(exist_ok=True)
        reading = ("male 35yrs", "femal32yrs", "female 16month", "Male , 64days")[number % 4]
        (home / f"ClinicalReadings/{name}.txt").write_text(f"{reading}\nnormal")

        name, home = f"MCUCXR_{number:04d}_{number % 2}", data / "montgomery/MontgomerySet"
        save(home / f"CXR_png/{name}.png", picture([number, 5], number % 2))
        for side, masks in enumerate(("leftMask", "rightMask")):
            save(home / f"ManualMask/{masks}/{name}.png", lung(side))
        (home / "ClinicalReadings").mkdir(exist_ok=True)
        (home / f"ClinicalReadings/{name}.txt").write_text("Patient's Sex: F \nPatient's Age: 040Y\nnormal")


def jsrt(folder):
    (folder / "All247images").mkdir(parents=True)
    for seed, name in enumerate(("JPCLN001", "JPCLN002", "JPCNN001")):
        words = 4095 - np.rint(picture([seed, 6]) * (4095 / 255)).repeat(128, 0).repeat(128, 1)
        words[0, 0] = 5000
        words.astype(">u2").tofile(folder / f"All247images/{name}.IMG")
        for side, masks in enumerate(("left lung", "right lung")):
            save(folder / f"scratch/fold{1 + seed % 2}/masks/{masks}/{name}.gif", lung(side))
    (folder / "Clinical_Information").mkdir()
    nodules = (
        b"JPCLN001.IMG\t5\t15\t53\tMale\t1634\t692\tmalignant\rJPCLN002.IMG\t5\t20\t?\tFemale\t1614\t1090\tbenign\r"
    )
    (folder / "Clinical_Information/CLNDAT_EN.txt").write_bytes(nodules)
    (folder / "Clinical_Information/CNNDAT_EN.TXT").write_bytes(b"JPCNN001.IMG  64  Female  non-nodule\r")


def openi(folder, layout, count=40):
    terms = (["normal"], ["Nodule/lung/left"], ["Cardiomegaly/mild", "Spine/degenerative"], ["normal"], ["No Indexing"])
    folder.mkdir(parents=True)
    views, texts = [], []
    with tarfile.open(folder / "NLMCXR_reports.tgz", "w:gz") as archive:
        for uid in range(1, count + 1):
            names = [f"{uid}_IM-{uid:04d}-{ending}" for ending in (1001, 2001)]
            ids = [f"CXR{'1_' * (uid == 1)}{name}" for name in names]
            for name, official, view in zip(names, ids, ("Lateral", "Frontal"), strict=True):
                file = (
                    f"images/images_normalized/{name}.dcm.png" if layout == "kaggle" else f"NLMCXR_png/{official}.png"
                )
                save(folder / file, picture([uid, len(view), ord(view[0])]))
                views.append({"uid": uid, "filename": f"{name}.dcm.png", "projection": view})
            texts.append({"uid": uid, "MeSH": ";".join(terms[uid % 5]), "findings": 'Clear, "normal".'})
            major = "".join(f"<major>{term}</major>" for term in terms[uid % 5])
            xml = f"<eCitation><MeSH>{major}</MeSH>" + "".join(f'<parentImage id="{i}"/>' for i in ids) + "</eCitation>"
            member = tarfile.TarInfo(f"ecgen-radiology/{uid}.xml")
            member.size = len(xml)
            archive.addfile(member, io.BytesIO(xml.encode()))
    pd.DataFrame(views).to_csv(folder / "indiana_projections.csv", index=False)
    if layout == "kaggle":
        (folder / "NLMCXR_reports.tgz").unlink()
        pd.DataFrame(texts).to_csv(folder / "indiana_reports.csv", index=False)


def mimic(folder):
    images = pd.DataFrame(
        {"dicom_id": [f"0a{i:02d}-ff" for i in range(12)], "subject_id": 10000032 + np.arange(12) // 2}
    )
    images["study_id"] = 50000000 + np.arange(12) // 2
    images["ViewPosition"] = ["PA", "LATERAL", "AP", "LL", "AP", ""] * 2
    images["split"] = np.repeat(["train", "train", "train", "validate", "test", "test"], 2)
    reports = images[["subject_id", "study_id"]].drop_duplicates()[1:].assign(**dict.fromkeys(sorted(CHEXPERT), ""))
    reports["Edema"] = ["1.0", "0.0", "-1.0", "1.0", ""]
    for number, row in images.iterrows():
        save(folder / f"2.0.0/files/p10/p{row.subject_id}/s{row.study_id}/{row.dicom_id}.jpg", picture(number))
    tables = {
        "metadata": images.drop(columns="split"),
        "chexpert": reports,
        "split": images.drop(columns="ViewPosition"),
    }
    for name, table in tables.items():
        (folder / f"2.0.0/mimic-cxr-2.0.0-{name}.csv.gz").write_bytes(gzip.compress(table.to_csv(index=False).encode()))


def medmnist(path, labels=1, size=28):
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = {}
    for seed, (split, count) in enumerate((("train", 30), ("val", 8), ("test", 12))):
        arrays[f"{split}_labels"] = (np.arange(count)[:, None] + np.arange(labels)) % 2
        arrays[f"{split}_images"] = np.array([picture([seed, i], i % 2, size) for i in range(count)])
    np.savez_compressed(path, **arrays)


def nih(folder):
    names = [f"{patient:08d}_000.png" for patient in range(1, 21)]
    for number, name in enumerate(names):
        save(folder / f"images_00{1 + number % 2}/images/{name}", picture(number))
    columns = {"Image Index": names, "Finding Labels": ["Edema|Mass", "No Finding"] * 10, "Patient ID": range(1, 21)}
    columns |= {"Patient Age": "058Y", "Patient Gender": "F", "View Position": "PA"}
    pd.DataFrame(columns).to_csv(folder / "Data_Entry_2017.csv", index=False)
    (folder / "test_list.txt").write_text("\n".join(names[:6]))


def kermany(folder):
    for number, split in enumerate(["train"] * 8 + ["val"] * 2 + ["test"] * 4):
        for name in (f"PNEUMONIA/person{number % 10}_virus_{number}", f"NORMAL/NORMAL2-IM-{number:04d}-0001"):
            save(folder / f"chest_xray/{split}/{name}.jpeg", picture([number, len(name)]))
