"""Encoders for other libraries' models, against those libraries' own output, on small random models."""

import argparse
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from sklearn.naive_bayes import GaussianNB
from studies import picture, save, scores, study

import benchmark


@pytest.fixture
def image():
    """Not square, so that cropping and squashing differ."""
    save("x.png", np.asarray(Image.fromarray(picture(0, size=12)).resize((120, 90), Image.Resampling.BICUBIC)))
    return Image.open("x.png").convert("RGB")


def embedded(encoder):
    return benchmark.embed(encoder, "x.png", device="cpu", precision="fp32")["embedding"][0]


def assert_close(found, expected):
    expected = expected.detach().numpy().ravel()
    assert np.abs(found - expected).max() < 0.015 * expected.std()  # pixels are rounded to 8 bits after resizing


@pytest.mark.parametrize("preset", ["rad-dino", "dinov2-small", "medsiglip"])
def test_transformers(image, preset):
    transformers = pytest.importorskip("transformers")
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    vision = small | {"image_size": 28, "patch_size": 14}
    if preset == "medsiglip":
        model = transformers.SiglipModel(transformers.SiglipConfig(text_config=small, vision_config=vision))
        processor = transformers.SiglipImageProcessor(size={"height": 28, "width": 28})
    else:
        model = transformers.Dinov2Model(transformers.Dinov2Config(**vision))
        side = 28 if preset == "rad-dino" else 32
        processor = transformers.BitImageProcessor(size={"shortest_edge": side}, crop_size={"height": 28, "width": 28})
    model.eval().save_pretrained("model")
    processor.save_pretrained("model")
    pixels = processor(image, return_tensors="pt")["pixel_values"]
    assert_close(embedded(f"{preset}:model=model"), getattr(model, "vision_model", model)(pixels).pooler_output)
    assert benchmark.check(f"{preset}:model=model")["passed"].all()


def test_open_clip(image):
    open_clip = pytest.importorskip("open_clip")
    vision = {"timm_model_name": "test_vit", "timm_pool": "", "timm_proj": "linear", "image_size": 160}
    config = {"embed_dim": 8, "vision_cfg": vision, "text_cfg": {"layers": 1, "width": 8, "heads": 1, "vocab_size": 8}}
    model, steps = open_clip.CLIP(**config).eval(), {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.4]}
    Path("model").mkdir()
    Path("model/open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": steps}))
    torch.save(model.state_dict(), "model/open_clip_pytorch_model.bin")
    image.resize((240, 160)).convert("L").save("x.png")
    pixels = open_clip.image_transform(160, is_train=False, **steps)(Image.open("x.png"))
    assert_close(embedded("biomedclip:model=model"), model.encode_image(pixels[None]))
    assert benchmark.check("biomedclip:model=model")["passed"].all()


def test_torchxrayvision(image):
    xrv = pytest.importorskip("torchxrayvision")
    model = xrv.models.DenseNet().eval()
    torch.save(model.state_dict(), "w.pt")
    image.resize((672, 448)).convert("L").save("x.png")
    pixels = xrv.datasets.normalize(np.asarray(Image.open("x.png")), 255)[None]
    pixels = xrv.datasets.XRayResizer(224, engine="cv2")(xrv.datasets.XRayCenterCrop()(pixels))
    assert_close(embedded("xrv-densenet121:init=w.pt"), model.features2(torch.from_numpy(pixels)[None]))


def test_a_missing_extra_gives_an_install_hint(bench, monkeypatch, image):
    monkeypatch.setattr("benchmark.runner.sources.find_spec", lambda name: None)
    assert (
        "pip install open-clip-torch"
        in bench("embed", "--encoder", "biomedclip", "--out", "o.parquet", "x.png", status=2).err
    )


def test_a_nested_checkpoint_names_its_settings(image):
    model = timm.create_model("test_vit", img_size=32).eval()
    state = {f"module.backbone.{name}": value for name, value in model.state_dict().items()}
    torch.save({"teacher": state | {"module.dino_head.w": torch.ones(1)}, "args": argparse.Namespace(lr=1)}, "ssl.pt")
    encoder = "timm:model=test_vit,size=32,init=ssl.pt"
    with pytest.raises(benchmark.InputError, match=r"Likely settings: key=teacher,strip_prefix=module\.backbone\.$"):
        embedded(encoder)
    save("x.png", picture(0, size=32))
    tokens = model.forward_features((torch.tensor(picture(0, size=32)).expand(1, 3, -1, -1) / 255 - 0.4) / 0.2)
    for pool, expected in (("token", tokens[:, 0]), ("avg", tokens[:, 1:].mean(1))):
        assert_close(
            embedded(f"{encoder},key=teacher,strip_prefix=module.backbone.,mean=0.4,std=0.2,pool={pool}"), expected
        )


def test_pickled_code_in_a_weights_file_is_not_run(image):
    class Marker:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"a": Marker()}, "w.pt")
    with pytest.raises(benchmark.InputError, match="not a file of plain weights"):
        embedded("timm:model=test_resnet,init=w.pt")
    assert not Path("ran").exists()


def test_precomputed_embeddings_and_any_sklearn_head(bench, toys, work):
    table = study(20)
    head = "sklearn:estimator=sklearn.naive_bayes.GaussianNB"
    made = benchmark.embed("thumbnail", work / "img", out="e.parquet", precision="fp32")
    features = np.stack(made["embedding"])
    pd.DataFrame(features).rename(columns=str).assign(id=table["path"])[::-1].to_parquet("wide.parquet")
    bench("run", "--encoder", "precomputed:file=[e.parquet,wide.parquet]", "--head", head)
    train = (table["split"] == "train").to_numpy()
    expected = GaussianNB().fit(features[train], table["sick"][train]).predict_proba(features[~train])[:, 1]
    for file in ("e.parquet", "wide.parquet"):
        assert scores(f"precomputed:file={file}+{head}") == pytest.approx(expected, abs=1e-6)

    made[1:].to_parquet("e.parquet")
    assert (
        "img/000.png (0 rows)" in bench("run", "--encoder", "precomputed:file=e.parquet", "--head", head, status=1).err
    )
    assert "cannot be imported" in bench("run", "--encoder", "pixels", "--head", f"{head}x", status=2).err
    ids = benchmark.api.project.Project.open().cohort("phantom").samples["id"]
    paths = "/elsewhere/" + ids.str.removeprefix("phantom/") + ".png"
    pd.DataFrame({"path": paths, "x": np.arange(len(ids), dtype=float)}).to_parquet("phantom.parquet")
    assert benchmark.check("precomputed:file=phantom.parquet")["passed"].all()
