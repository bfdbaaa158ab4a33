"""Decodes many images once each, for their digests and for the pixel cache."""

import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from benchmark.contracts.encoder import Form
from benchmark.errors import InputError
from benchmark.images.pixels import Image, PixelCache, content_digest
from benchmark.parallel import cores, map_in_chunks, process_pool

# From here on, processes repay the half second that they take to start.
_MANY_IMAGES, _MANY_BYTES = 2000, 200 * 2**20


@contextmanager
def scanning(
    images: Sequence[Image], forms: Collection[Form], cache: PixelCache, faults: list[str]
) -> Iterator[Iterator[str | None]]:
    """Starts at once, and yields the digests in order. An unreadable image has None, and its cause joins `faults`."""
    large = len(images) >= _MANY_IMAGES or sum(map(os.path.getsize, {image.path for image in images})) >= _MANY_BYTES
    pool = process_pool(min(cores(), 32)) if large else ThreadPoolExecutor(cores())

    def digests(results: Iterator[str | InputError]) -> Iterator[str | None]:
        for result in results:
            if isinstance(result, InputError):
                faults.append(str(result))
            yield result if isinstance(result, str) else None

    try:
        with warnings.catch_warnings(action="ignore"):  # decoders remark on every oddity of a header
            read, chunk = partial(_read, cache, tuple(forms), large), min(64, len(images) // (32 * cores()))
            yield digests(map_in_chunks(pool, read, images, chunk))
    except BrokenExecutor:
        raise InputError("A process that read images crashed or was killed, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(**{"kill_workers" if large else "cancel_futures": True})


def _read(cache: PixelCache, forms: tuple[Form, ...], own_process: bool, image: Image) -> str | InputError:
    if own_process:
        warnings.simplefilter("ignore")
    try:
        original = image.decode()
    except (InputError, OSError) as error:
        return InputError(str(error))
    content = content_digest(original)
    cache.fill(content, original, forms)
    return content
