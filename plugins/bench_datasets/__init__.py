"""The built-in datasets."""

from bench_datasets.chestmnist import ChestMNIST
from bench_datasets.chexpert import CheXpert
from bench_datasets.folder import Folder
from bench_datasets.jsrt import JSRT
from bench_datasets.kermany import Kermany
from bench_datasets.mimic import MIMIC
from bench_datasets.montgomery import Montgomery
from bench_datasets.nih import NIH
from bench_datasets.openi import OpenI
from bench_datasets.phantom import Phantom
from bench_datasets.pneumoniamnist import PneumoniaMNIST
from bench_datasets.shenzhen import Shenzhen
from bench_datasets.table import TableDataset
from benchmark import hookimpl


@hookimpl
def bench_datasets() -> list[type]:
    return [
        CheXpert,
        ChestMNIST,
        Folder,
        JSRT,
        Kermany,
        MIMIC,
        Montgomery,
        NIH,
        OpenI,
        Phantom,
        PneumoniaMNIST,
        Shenzhen,
        TableDataset,
    ]
