"""Finds a model's weights, and never puts random ones in their place."""

import re
import socket
from collections.abc import Sequence
from pathlib import Path

from benchmark import InputError, Unavailable, unknown

_TIMEOUT, _NAME = 10, "model.safetensors"


def locate_weights(model: str, init: str, download: bool) -> list[Path] | None:
    # timm takes seconds to load, and weights that are already here vouch for their name.
    if (
        init == "imagenet"
        and re.fullmatch(r"\w+\.\w+", model)
        and (here := _from_hub(f"timm/{model}", _NAME, None, False))
    ):
        return [here]

    import timm

    architecture, _, tag = model.partition(".")
    tagged = timm.list_pretrained()
    if not timm.is_model(architecture) or (tag and init == "imagenet" and model not in tagged):
        raise unknown("timm model", model, tagged if tag else timm.list_models())
    if init == "scratch":
        return []
    if init != "imagenet":
        return [own_file(init)]

    config = timm.models.get_pretrained_cfg(model)
    try:
        if not config or not config.has_weights:
            raise LookupError("timm lists none")
        path = (
            _from_hub(config.hf_hub_id, _NAME, None, download) if config.hf_hub_id else from_url(config.url, download)
        )
    except Exception as error:  # each HTTP client has errors of its own
        raise Unavailable(
            f"ImageNet weights for {model} could not be downloaded ({type(error).__name__}). "
            "Add init=scratch to start from random weights, or init=FILE to use weights that you have."
        ) from None
    return [path] if path else None


def own_file(init: str) -> Path:
    if not Path(init).expanduser().is_file():
        raise InputError(f"There is no weights file {init}. `init` takes the default, scratch or a file.")
    return Path(init).expanduser()


def model_files(
    model: str, revision: str | None, wanted: Sequence[tuple[str, ...]], download: bool
) -> list[Path] | None:
    """From a folder or a hub repository: for each group of names, the first that is there."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        found = [next((folder / name for name in names if (folder / name).is_file()), None) for names in wanted]
        if None in found:
            raise InputError(f"The folder {model} has no {wanted[found.index(None)][0]}.")
    else:
        found = [_first_on_hub(model, names, revision, download) for names in wanted]
    return None if None in found else [path for path in found if path]


def _first_on_hub(repository: str, names: tuple[str, ...], revision: str | None, download: bool) -> Path | None:
    for name in names:
        try:
            if path := _from_hub(repository, name, revision, download):
                return path
        except Exception as error:
            if name == names[-1]:
                raise Unavailable(
                    f"{name} of {repository} could not be downloaded ({type(error).__name__}). If the model is gated, "
                    "accept its terms at huggingface.co and log in. Or give a folder of its files with model=FOLDER."
                ) from None
    return None


def _from_hub(repository: str, name: str, revision: str | None, download: bool) -> Path | None:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    if not download:
        return None
    # One quick question first: the download itself would retry for half a minute where there is no network.
    hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision), timeout=_TIMEOUT)
    return Path(hub.hf_hub_download(repository, name, revision=revision))


def from_url(url: str, download: bool) -> Path | None:
    from torch import hub

    path = Path(hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    if path.is_file():
        return path
    if not download:
        return None
    path.parent.mkdir(parents=True, exist_ok=True)
    named_hash = hub.HASH_REGEX.search(path.name)
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_TIMEOUT)  # torch sets none
    try:
        hub.download_url_to_file(url, str(path), named_hash[1] if named_hash else None)
    finally:
        socket.setdefaulttimeout(before)
    return path
