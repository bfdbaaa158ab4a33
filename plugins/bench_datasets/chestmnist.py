from bench_datasets.medmnist import MedMNIST


class ChestMNIST(MedMNIST):
    """ChestX-ray14's 112,120 images at 28 or 224 px (Yang et al. 2023)."""

    name = "chestmnist"
    derived_from = ("nih",)
    findings = (
        *("atelectasis", "cardiomegaly", "effusion", "infiltration", "mass", "nodule", "pneumonia", "pneumothorax"),
        *("consolidation", "edema", "emphysema", "fibrosis", "pleural", "hernia"),
    )
    published = {
        28: ("02c8a6516a18b556561a56cbdd36c4a8", 83_000_000),
        224: ("45bd33e6f06c3e8cdb481c74a89152aa", 3_900_000_000),
    }
