"""cxr-bench: all that a plugin or a notebook imports. Names load on first use, so that start-up is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "api.data": "check_data export_splits fetch",
    "api.embedding": "embed",
    "api.starter": "init",
    "api.results": "compare leaderboard sql",
    "api.importing": "import_predictions",
    "api.publishing": "publish",
    "api.running": "run",
    "contracts.classifier": "Classifier",
    "contracts.dataset": "Dataset Download Guess Manifest NEGATIVE POSITIVE UNCERTAIN",
    "contracts.encoder": "Batch Encoder Input SupervisedEncoder",
    "contracts.ensembler": "Ensembler Members",
    "contracts.head": "Head Samples",
    "contracts.hooks": "hookimpl",
    "contracts.labels": "Labels",
    "contracts.plugin": "Context Count Fraction NonNegative Positive Runtime Whole",
    "errors": "Incompatible InputError Unavailable listing unknown",
    "files": "atomic digest find_files seed_from stamp",
    "images.headers": "dicom_headers",
    "images.reader": "IMAGE_SUFFIXES find_images read_image",
    "runner.rows": "Rows",
    "runner.training": "train_network",
    "setups.cells": "NOTHING parse_age parse_label parse_sex parse_split parse_view",
    "setups.tables": "Table fold read_table",
    "stats.ranks": "auroc",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'benchmark' has no attribute {name!r}")
    return getattr(import_module(f"benchmark.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
