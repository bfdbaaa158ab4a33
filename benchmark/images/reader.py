"""One reader for every image format: a file becomes grey uint8, bone bright."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmark.errors import InputError
from benchmark.files import find_files

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".dcm", ".dicom")
MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF")
_PHOTOMETRIC_TAG, _WHITE_IS_ZERO = 262, 0
_LARGE = 512**2
_PNG_LAYOUTS = {"L": "mono", "P": "mono", "RGB": "rgb", "RGBA": "rgba"}
_MAY_TURN = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")  # where a PNG may state its orientation


def read_image(path: str | Path) -> np.ndarray:
    """The format is told from the content, so an extension may be wrong or absent."""
    try:
        return _read_dicom(path) if is_dicom(path) else _read_picture(path)
    except Exception as error:  # decoders raise all sorts on a damaged file
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path}: {cause}") from error


def is_dicom(path: str | Path) -> bool:
    with open(path, "rb") as file:
        start = file.read(132)
    # Older systems leave out the preamble and start with an element of group 2 or 8.
    return start[128:] == b"DICM" or start[:2] in (b"\x02\x00", b"\x08\x00")


def find_images(folder: str | Path) -> list[Path]:
    """Images at any depth: files with an image's extension, and DICOM files with any name."""
    return [
        path
        for path in find_files(folder)
        if path.suffix.lower() in IMAGE_SUFFIXES or (path.name.upper() != "DICOMDIR" and is_dicom(path))
    ]


def _check_size(width: int, height: int, frames: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width} × {height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels")
    if frames > 1:
        raise ValueError(f"it holds {frames} frames, where an X-ray has one")


def _read_picture(path: str | Path) -> np.ndarray:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        image = Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        raise ValueError("not a PNG, JPEG, TIFF, BMP, GIF or DICOM image") from None
    except Image.DecompressionBombError:
        raise ValueError(f"its size is past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    with image:
        _check_size(*image.size, 1 if image.format == "MPO" else getattr(image, "n_frames", 1))
        if (pixels := _read_large_png(path, image)) is not None:
            return pixels
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode != "F" and not image.mode.startswith("I"):
            return np.asarray(image.convert("L"))
        values = np.asarray(image)
        pixels = _scale(values, *_span(values, 16))
        # Pillow turns such a TIFF round only at 8 bits and under.
        return 255 - pixels if getattr(image, "tag_v2", {}).get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO else pixels


def _read_large_png(path: str | Path, header: Any) -> np.ndarray | None:
    """The pixels that Pillow would give, in a third of the time. None for any but a plain, upright 8-bit PNG."""
    if header.format != "PNG" or header.width * header.height < _LARGE or header.tile[0][3] not in _PNG_LAYOUTS:
        return None
    data = Path(path).read_bytes()
    if any(chunk in data for chunk in _MAY_TURN):
        return None

    from kornia_rs import io
    from PIL import Image

    values = io.decode_image_png_u8(data, header.size[::-1], _PNG_LAYOUTS[header.mode])
    if header.mode == "L":
        return values[..., 0]
    image = Image.frombuffer(header.mode, header.size, values, "raw", header.mode, 0, 1)
    if header.mode == "P":
        image.putpalette(header.palette)
    return np.asarray(image.convert("L"))


def _read_dicom(path: str | Path) -> np.ndarray:
    import pydicom
    from pydicom.pixels import apply_color_lut, apply_modality_lut

    data = pydicom.dcmread(path, force=True, defer_size=1 << 16)
    if "PixelData" not in data:
        raise ValueError("a DICOM file with no image in it")
    _check_size(data.Columns, data.Rows, int(data.get("NumberOfFrames") or 1))
    if "TransferSyntaxUID" not in data.file_meta:
        data.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    values = data.pixel_array
    if data.PhotometricInterpretation == "PALETTE COLOR":
        values = apply_color_lut(values, data)
    if values.ndim == 3:
        return _scale(values[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32), *_span(values, 16))

    rescaled = data.get("RescaleSlope") not in (None, 1) or data.get("RescaleIntercept") not in (None, 0)
    mapped = rescaled or bool(data.get("ModalityLUTSequence"))
    if mapped:
        values = apply_modality_lut(values, data)
    pixels = _apply_window(values, data)
    if pixels is None:
        pixels = _scale(values, *(_extremes(values) if mapped else _span(values, data.BitsStored)))
    return 255 - pixels if data.PhotometricInterpretation == "MONOCHROME1" else pixels


def _apply_window(values: np.ndarray, data: Any) -> np.ndarray | None:
    """The first display window or table of the header (DICOM PS3.3, C.11.2), if it has one."""
    from pydicom.pixels import apply_voi

    if data.get("WindowCenter") is not None and data.get("WindowWidth") is not None:
        centre, width = (float(np.ravel(data.get(name))[0]) for name in ("WindowCenter", "WindowWidth"))
        function = data.get("VOILUTFunction")
        if width > 1 and function == "SIGMOID":
            return _scale(np.tanh(2 * (values - centre) / width), -1, 1)
        if width > 1 or (width > 0 and function == "LINEAR_EXACT"):
            return _scale(values, centre - width / 2, centre + width / 2 - (function != "LINEAR_EXACT"))
    if data.get("VOILUTSequence"):
        bits = data.VOILUTSequence[0].LUTDescriptor[2]
        looked_up = apply_voi(np.rint(values).astype(np.int64), data)
        return _scale(looked_up, *_span(looked_up, bits))
    return None


def _span(values: np.ndarray, bits: int) -> tuple[float, float]:
    """Black and white, at the least depth that fits: 12-bit data often lie in 16-bit words, unannounced."""
    low, high = _extremes(values)
    if values.dtype.kind == "f" or low < 0 or high >= 2**bits:
        return low, high
    return 0, min(2**depth for depth in (8, 10, 12, 14, bits) if high < 2**depth) - 1


def _extremes(values: np.ndarray) -> tuple[float, float]:
    if not np.isfinite([values.min(), values.max()]).all():
        raise ValueError("some of its pixels are not numbers")
    return float(values.min()), float(values.max())


def _scale(values: np.ndarray, black: float, white: float) -> np.ndarray:
    scaled = (values.astype(np.float32) - black) * (255 / (white - black or 1)) + 0.5
    return scaled.clip(0, 255, out=scaled).astype(np.uint8)
