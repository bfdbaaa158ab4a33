from bench_datasets.medmnist import MedMNIST


class PneumoniaMNIST(MedMNIST):
    """Kermany's 5,856 images at 28 or 224 px (Yang et al. 2023)."""

    name = "pneumoniamnist"
    derived_from = ("kermany",)
    findings = ("pneumonia",)
    published = {
        28: ("28209eda62fecd6e6a2d98b1501bb15f", 4_200_000),
        224: ("d6a3c71de1b945ea11211b03746c1fe1", 220_000_000),
    }
