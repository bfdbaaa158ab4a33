"""Finds a timm model's weights, and never puts random ones in their place."""

import socket
from pathlib import Path

from benchmark import InputError, Unavailable, unknown

_TIMEOUT = 10


def locate_weights(model: str, init: str, download: bool) -> list[Path] | None:
    import timm

    architecture, _, tag = model.partition(".")
    tagged = timm.list_pretrained()
    if not timm.is_model(architecture) or (tag and init == "imagenet" and model not in tagged):
        raise unknown("timm model", model, tagged if tag else timm.list_models())
    if init == "scratch":
        return []
    if init != "imagenet":
        if not Path(init).expanduser().is_file():
            raise InputError(f"There is no weights file {init}. `init` takes imagenet, scratch or a file.")
        return [Path(init).expanduser()]

    config = timm.models.get_pretrained_cfg(model)
    try:
        if not config or not config.has_weights:
            raise LookupError("timm lists none")
        path = _from_hub(config.hf_hub_id, download) if config.hf_hub_id else _from_url(config.url, download)
    except Exception as error:  # each HTTP client has errors of its own
        raise Unavailable(
            f"ImageNet weights for {model} could not be downloaded ({type(error).__name__}). "
            "Add init=scratch to start from random weights, or init=FILE to use weights that you have."
        ) from None
    return [path] if path else None


def _from_hub(repository: str, download: bool) -> Path | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    name = "model.safetensors"
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    if not download:
        return None
    # One quick question first: the download itself would retry for half a minute where there is no network.
    get_hf_file_metadata(hf_hub_url(repository, name), timeout=_TIMEOUT)
    return Path(hf_hub_download(repository, name))


def _from_url(url: str, download: bool) -> Path | None:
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
