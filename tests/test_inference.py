"""The quick forms of timm models on a CPU, against timm itself."""

from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from studies import save

from bench_encoders.frozen import Frozen
from bench_encoders.networks.cpu import layers
from bench_encoders.networks.cpu.inference import CpuInference
from benchmark import InputError, Runtime, embed
from benchmark.runner.device import resolve_hardware
from benchmark.runner.steps import started

SIZE = 150  # its maps have odd sides, which pooling must drop as timm does
MEAN, STD = torch.tensor([0.2, 0.5, 0.7]).view(3, 1, 1), torch.tensor([0.3, 0.2, 0.25]).view(3, 1, 1)
WEIGHTS = (Path("weights.pt"),)
NATIVE = resolve_hardware("cpu", "auto").precision
has_kernels = {"fp32": torch.backends.mkldnn.is_available(), "bf16": NATIVE == "bf16"}


@pytest.fixture
def pixels():
    images = np.random.default_rng(0).integers(0, 256, (5, SIZE, SIZE)) * np.linspace(0.4, 1, 5)[:, None, None]
    for number, image in enumerate(images.astype(np.uint8)):
        save(f"in/{number}.png", image)
    return (torch.tensor(images.astype(np.uint8))[:, None] / 255 - MEAN) / STD


def saved(name, pixels):
    """With norms as training leaves them: fitted to the images, and some scales negative or zero."""
    torch.manual_seed(0)
    model = timm.create_model(name, num_classes=0).requires_grad_(False)
    for norm in model.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.momentum = 1.0
            norm.weight.uniform_(-0.2, 0.6)[::17] = 0
            norm.bias.normal_(0.3, 0.3)
    model(pixels)
    torch.save(model.eval().state_dict(), "weights.pt")
    return model


def features(name, images="in", pool="model", precision="fp32"):
    encoder = f"timm:model={name},init=weights.pt,size={SIZE},pool={pool},mean=[0.2,0.5,0.7],std=[0.3,0.2,0.25]"
    return np.stack(embed(encoder, images, precision=precision, device="cpu")["embedding"])


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.02)])
@pytest.mark.parametrize(
    ("name", "pool"),
    [("test_resnet", "model"), ("test_efficientnet", "model"), ("resnet18", "max"), ("densenet121", "model")],
)
def test_quick_forms_equal_timm_whatever_the_batch(name, pool, precision, tolerance, pixels, monkeypatch):
    model = saved(name, pixels)
    expected = (model(pixels) if pool == "model" else model.forward_features(pixels).amax((2, 3))).numpy()
    plain, calls = CpuInference._plain, []
    monkeypatch.setattr(CpuInference, "_plain", lambda *arguments: calls.append(1) or plain(*arguments))
    found = features(name, "in", pool, precision)
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)
    assert len(calls) == 1 or not has_kernels[precision], "it fell back on the plain model"
    assert np.array_equal(features(name, "in/3.png", pool, precision)[0], found[3])


def test_a_densenets_features_depend_on_neither_place_nor_threads(pixels):
    saved("densenet121", pixels)
    encoder = Frozen(model="densenet121", init="weights.pt", size=SIZE)
    images = torch.rand(40, 1, SIZE, SIZE)
    found = []
    for threads, shift in ((1, 0), (3, 13)):
        running = started(encoder, Runtime("cpu", NATIVE, threads, files=WEIGHTS))
        found.append(running.inference(images.roll(shift, 0)).roll(-shift, 0))
    assert torch.equal(*found)


@pytest.mark.parametrize("fault", [lambda norm: (norm.weight * 2, norm.bias), lambda norm: 1 / 0])
def test_a_quick_form_that_is_wrong_or_fails_is_not_used(fault, pixels, monkeypatch):
    model = saved("resnet18", pixels)
    monkeypatch.setattr(layers, "affine", fault)
    assert np.allclose(features("resnet18"), model(pixels), atol=1e-4)


def test_a_quick_form_does_not_hide_broken_weights(pixels):
    model = saved("densenet121", pixels)
    model.features.denseblock2.denselayer3.norm1.weight[5] = torch.nan
    torch.save(model.state_dict(), "weights.pt")
    with pytest.raises(InputError, match="NaN"):
        features("densenet121")
