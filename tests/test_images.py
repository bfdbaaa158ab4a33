import io
import struct
import zlib

import numpy as np
import pandas as pd
import pydicom
import pytest
from conftest import SHARED, needs_shared
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from studies import dicom, save, save_dicom

from benchmark import InputError, read_image
from benchmark.images import pixels, reader, scan

GREY = np.rint(127.5 + 127.5 * np.outer(np.sin(np.linspace(0, 6.3, 64)), np.cos(np.linspace(0, 3, 48)))).astype(
    np.uint8
)


def deep(bits):
    return np.rint(GREY * ((2**bits - 1) / 255)).astype(np.uint16)


def palette():
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(order).astype(np.uint8)[GREY])
    image.putpalette(order.repeat(3).tolist())
    return image


def compressed(syntax):
    data = dicom(deep(12), bits=12)
    data.compress(syntax)
    return data


def jpeg_dicom():
    file, data = io.BytesIO(), dicom(GREY)
    Image.fromarray(GREY).save(file, "JPEG", quality=100)
    data.file_meta.TransferSyntaxUID, data.PixelData = uid.JPEGBaseline8Bit, encapsulate([file.getvalue()])
    return data


PICTURES = {
    "8.png": lambda: Image.fromarray(GREY),
    "12.png": lambda: Image.fromarray(deep(12)),
    "16.png": lambda: Image.fromarray(deep(16)),
    "12.tif": lambda: Image.fromarray(deep(12)),
    "16.tif": lambda: Image.fromarray(deep(16)),
    "float.tif": lambda: Image.fromarray(GREY / np.float32(255)),
    "palette.png": palette,
    "rgb.png": lambda: Image.fromarray(GREY).convert("RGB"),
    "rgba.png": lambda: Image.fromarray(GREY).convert("RGBA"),
    "8.jpg": lambda: Image.fromarray(GREY),
}
WINDOW = {"WindowCenter": 1048, "WindowWidth": 4096}
DICOMS = {
    "8": lambda: dicom(GREY),
    "12": lambda: dicom(deep(12), bits=12),
    "12 in 16": lambda: dicom(deep(12)),
    "16": lambda: dicom(deep(16)),
    "monochrome1": lambda: dicom(4095 - deep(12), bits=12, photometric="MONOCHROME1"),
    "signed": lambda: dicom(deep(12).astype(np.int16) - 2048),
    "rescale": lambda: dicom(deep(12) + 1024, RescaleSlope=1, RescaleIntercept=-1024),
    "rescale and window": lambda: dicom(2 * deep(12), RescaleSlope=0.5, RescaleIntercept=-1000, **WINDOW),
    "two windows": lambda: dicom(deep(12) + 500, WindowCenter=[2548, 10], WindowWidth=[4096, 20]),
    "monochrome1 window": lambda: dicom(
        5095 - deep(12), photometric="MONOCHROME1", WindowCenter=3048, WindowWidth=4096
    ),
    "rgb": lambda: dicom(np.dstack([GREY] * 3), photometric="RGB"),
    "jpeg 2000": lambda: compressed(uid.JPEG2000Lossless),
    "rle": lambda: compressed(uid.RLELossless),
    "jpeg": jpeg_dicom,
}


def distance(path):
    return np.abs(read_image(path).astype(int) - GREY).max()


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_give_the_same_pixels(name):
    PICTURES[name]().save(name, **({"quality": 100} if name.endswith("jpg") else {}))
    assert distance(name) <= 1


@pytest.mark.parametrize("name", DICOMS)
def test_dicom_files_with_no_extension_give_the_same_pixels(name):
    DICOMS[name]().save_as("IM0001", enforce_file_format=True)
    assert distance("IM0001") <= 1


def test_dicom_with_no_preamble():
    data = dicom(GREY)
    del data.file_meta
    pydicom.dcmwrite("old", data, implicit_vr=True, little_endian=True)
    assert distance("old") == 0


def test_a_narrow_window_agrees_with_pydicom():
    data = dicom(deep(12), bits=12, WindowCenter=1500, WindowWidth=900)
    data.save_as("a.dcm", enforce_file_format=True)
    assert np.abs(read_image("a.dcm") - pydicom.pixels.apply_windowing(deep(12), data) * 255 / 4095).max() <= 0.51


def test_a_dim_picture_is_not_stretched():
    save("8.png", GREY // 2)
    save("16.png", (GREY // 2).astype(np.uint16) * 257)
    assert (read_image("8.png") == GREY // 2).all() and (read_image("16.png") == GREY // 2).all()


@pytest.mark.parametrize("side", [10_000, 60_000])
def test_a_huge_image_is_refused_from_its_header(work, side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (work / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))
    save_dicom("huge.dcm", GREY, Rows=side, Columns=side)
    for name in ("huge.png", "huge.dcm"):
        with pytest.raises(InputError, match="limit of 80 megapixels"):
            read_image(name)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.dcm"])
def test_a_file_cut_short_is_an_error(work, name):
    (save_dicom if name.endswith("dcm") else save)(name, GREY)
    (work / name).write_bytes((work / name).read_bytes()[:-200])
    with pytest.raises(InputError, match=name):
        read_image(name)


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA", "LA", "1"])
@pytest.mark.parametrize("turned", [False, True])
def test_a_large_png_gives_pillows_pixels(work, mode, turned):
    noise = np.random.default_rng(0).integers(0, 256, (600, 501, 4), dtype=np.uint8)
    exif = Image.Exif()
    exif.update({0x0112: 6} if turned else {})
    Image.fromarray(noise).convert(mode).save("large.png", **({"exif": exif} if turned else {}))
    with Image.open("large.png") as image:
        quick = reader._read_large_png("large.png", image)
        expected = np.rot90(np.asarray(image.convert("L")), -turned)
    assert np.array_equal(read_image("large.png"), expected)
    assert (quick is not None) == (mode in ("L", "P", "RGB", "RGBA") and not turned)
    sound = (work / "large.png").read_bytes()
    for damaged in (sound[: len(sound) // 2], sound[:9000] + bytes(64) + sound[9064:]):
        (work / "large.png").write_bytes(damaged)
        with pytest.raises(InputError, match="large.png"):
            read_image("large.png")


def test_processes_read_images_as_threads_do(work, monkeypatch):
    for number in range(4):
        save(f"{number}.png", GREY + np.uint8(number))
    (work / "2.png").write_text("no image")
    images, found = [pixels.Image(f"{work}/{number}.png") for number in range(4)], []
    for many in (99, 1):
        monkeypatch.setattr(scan, "_MANY_IMAGES", many)
        with scan.scanning(images, [], pixels.PixelCache(work), faults := []) as contents:
            found.append((list(contents), faults))
    assert found[0] == found[1] and found[0][0][2] is None and "2.png: not a PNG" in found[0][1][0]


def test_a_damaged_pixel_cache_file_is_made_again(work):
    save("a.png", GREY)
    cache, image = pixels.PixelCache(work / "cache"), pixels.Image("a.png", content=pixels.content_digest(GREY))
    first = cache.get(image, pixels.Form(16))
    (kept,) = (path for path in (work / "cache").rglob("*") if path.is_file())
    kept.write_bytes(bytes(kept.stat().st_size))
    assert (cache.get(image, pixels.Form(16)) == first).all()


@needs_shared
def test_a_real_monochrome1_jpeg_2000_chest():
    image = read_image(SHARED / "formats/RG1_J2KI.dcm")
    height, width = image.shape
    assert (
        image[height // 2 :, width // 2 - 50 : width // 2 + 50].mean()
        > image[height // 3, width // 4 : width // 3].mean() + 40
    )


def test_embed_equals_timm_and_reads_every_form(bench):
    import timm
    import torch

    model = timm.create_model("resnet10t").eval()
    torch.save(model.state_dict(), "weights.pt")
    save("in/a.png", GREY[:48])
    save_dicom("in/b", deep(12)[:48], bits=12)
    encoder = "timm:model=resnet10t,init=weights.pt,size=48"
    bench("embed", "--encoder", encoder, "--precision", "fp32", "--device", "cpu", "--out", "out.parquet", "in")
    table = pd.read_parquet("out.parquet")
    assert table["path"].tolist() == ["in/a.png", "in/b"]
    mean, std = (torch.tensor(model.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std"))
    expected = model.forward_head(model.forward_features(((torch.tensor(GREY[:48]) / 255 - mean) / std)[None]), True)
    assert np.stack(table["embedding"]) == pytest.approx(expected.detach().numpy().repeat(2, 0), abs=1e-4)

    assert (
        "does not fit"
        in bench("embed", "--encoder", encoder.replace("10t", "18"), "--out", "x.parquet", "in", status=2).err
    )
    assert (
        "weights.pt: not a PNG"
        in bench("embed", "--encoder", encoder, "--out", "x.parquet", "weights.pt", status=2).err
    )
    assert "must first be fitted" in bench("embed", "--encoder", "vae", "--out", "x.parquet", "in", status=2).err
