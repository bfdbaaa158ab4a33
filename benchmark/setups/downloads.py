"""Fetches an open dataset: checked, unpacked safely, and resumed after an interruption."""

import os
import shutil
import tarfile
import zipfile
from pathlib import Path

from rich.progress import Progress

from benchmark.contracts.dataset import Dataset, Download
from benchmark.errors import InputError, Unavailable
from benchmark.files import locked, writing_into
from benchmark.progress import bars, say

# While this folder exists the copy is incomplete, and must not pass for a whole one.
UNFINISHED = ".fetching"


def is_present(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir()) and not (folder / UNFINISHED).exists()


def fetch_dataset(dataset: Dataset, folder: Path) -> None:
    import requests

    staging = folder / UNFINISHED
    try:
        with writing_into(folder.parent):
            folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_name(f".{folder.name}.lock")), writing_into(folder):
            wanted = [item for item in dataset.downloads() if not _target(folder, item).exists()]
            say(f"Fetching {dataset.name} into {folder}. Its terms are at {dataset.homepage}")
            with bars() as progress:
                files = progress.add_task("files", total=len(wanted), visible=len(wanted) > 2)
                for item in wanted:
                    _place(_download(item, staging, progress), _target(folder, item), item)
                    progress.advance(files)
            shutil.rmtree(staging, ignore_errors=True)
    except requests.RequestException as error:
        cause = error if isinstance(error, requests.HTTPError) else f"{type(error).__name__}"
        raise Unavailable(
            f"Dataset {dataset.name} could not be downloaded ({cause}). Run the command again to go on, or get "
            f"{dataset.expects} from {dataset.homepage} and unpack it under {folder}."
        ) from None
    finally:
        if staging.is_dir() and not any(staging.iterdir()) and os.listdir(folder) == [UNFINISHED]:
            staging.rmdir()  # nothing came, so nothing is unfinished


def _is_archive(item: Download) -> bool:
    return item.path.endswith((".zip", ".tgz", ".tar.gz"))


def _target(folder: Path, item: Download) -> Path:
    path = (folder / item.path).resolve()
    if folder.resolve() not in path.parents:
        raise InputError(f"The server lists a file outside the dataset's folder: {item.path!r}.")
    return path.with_name(path.name.partition(".")[0]) if _is_archive(item) else path


def _download(item: Download, staging: Path, progress: Progress) -> Path:
    """pooch would start a file again from its first byte, which is no way to fetch 4 GB."""
    import pooch
    import requests

    staging.mkdir(parents=True, exist_ok=True)
    part = staging / (item.path.replace("/", "_") + ".part")
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(item.url, headers=headers, stream=True, timeout=(10, 60)) as response:
        if response.status_code != 416:  # 416: there is nothing past what we have
            response.raise_for_status()
            if "text/html" in response.headers.get("Content-Type", ""):
                raise Unavailable(f"{item.url} answered with a web page, not the file. Try again later.")
            have = have if response.status_code == 206 else 0
            total = have + int(response.headers.get("Content-Length", 0))
            bar = progress.add_task(Path(item.path).name, total=total or None, completed=have)
            with open(part, "ab" if have else "wb") as file:
                for chunk in response.iter_content(1 << 16):
                    progress.advance(bar, file.write(chunk))
            progress.remove_task(bar)
    algorithm, _, expected = (item.checksum or "").partition(":")
    if item.size not in (None, part.stat().st_size) or (expected and pooch.file_hash(str(part), algorithm) != expected):
        part.unlink()
        raise Unavailable(f"{item.url} does not match its published checksum or size, so it was thrown away.")
    return part


def _place(part: Path, target: Path, item: Download) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not _is_archive(item):
        part.replace(target)
        return
    unpacked = part.with_suffix(".unpacked")
    shutil.rmtree(unpacked, ignore_errors=True)
    try:
        if item.path.endswith(".zip"):
            with zipfile.ZipFile(part) as zipped:
                zipped.extractall(unpacked)  # drops ".." and drive letters, and makes no links
        else:
            with tarfile.open(part) as tarred:
                tarred.extractall(unpacked, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        part.unlink()
        raise Unavailable(f"{item.url} is damaged or unsafe to unpack ({error}), so it was thrown away.") from None
    unpacked.replace(target)
    part.unlink()
