"""The papers' formulas, against values worked out by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from bench_encoders.networks import autoencoder, unet, variational
from bench_encoders.template import Template
from bench_encoders.vae import VAE
from bench_encoders.variational import scheduled_beta
from bench_ensemblers.entropy import Entropy
from bench_ensemblers.max_auc import MaxAUC
from bench_ensemblers.mean import Mean
from bench_ensemblers.stacking import Stacking
from bench_ensemblers.triage_vote import TriageVote
from bench_heads.mlp import MLP
from benchmark import Batch, Labels, Members, Samples
from benchmark.api.project import Project
from benchmark.images.augment import Augmentation
from benchmark.runner.score_steps import _resampled


def members(*scores, threshold=0.5):
    return Members(np.array(scores, float)[..., None], np.full((len(scores), 1), threshold))


def labels(truth):
    return Labels.from_truth(("x",), np.array(truth, float)[:, None])


def sizes(network, kind):
    return [sum(p.numel() for p in layer.parameters()) for layer in network.modules() if isinstance(layer, kind)]


def test_the_networks_have_the_papers_sizes():
    layers = sizes(autoencoder.build_autoencoder(), torch.nn.Conv2d)
    assert layers == [160, 1160, 584, 584, 584, 1168, 145] and sum(layers) == 4385
    assert sizes(MLP().build(512, 1), torch.nn.Linear) == [262_656, 262_656, 513]
    decoder = variational.Decoder(100, 224)
    assert [m.out_channels for m in decoder.blocks if hasattr(m, "out_channels")] == [256, 128, 64, 32, 16, 8, 4, 1]
    assert decoder(torch.zeros(1, 100)).shape == (1, 1, 224, 224)


def test_the_beta_schedule():
    assert [scheduled_beta(epoch) for epoch in (0, 2, 3, 4, 9)] == pytest.approx(
        [0, 0, 0.00864, 0.010368, 0.02579890176]
    )


@pytest.mark.parametrize(("loss", "beta", "error"), [("l1", 2.0, 0.5 + 0.25), ("l2", "schedule", 0.25 + 0.0625)])
def test_the_variational_loss(loss, beta, error):
    mean, log_variance = torch.tensor([[1.0, 0.0]]), torch.tensor([[0.0, math.log(4)]])
    kl = 0.5 + (4 - 1 - math.log(4)) / 2
    normal = torch.distributions.Normal
    assert kl == pytest.approx(
        torch.distributions.kl_divergence(normal(mean, torch.tensor([1.0, 2.0])), normal(0, 1)).sum()
    )
    encoder = VAE(loss=loss, beta=beta)
    encoder.network = SimpleNamespace(
        posterior=lambda _: (mean, log_variance), decoder=lambda _: torch.tensor([[0.5, 0.75]])
    )
    found = encoder.objective(Batch(pixels=torch.tensor([[0.0, 1.0]])), epoch=3)
    assert found.item() == pytest.approx(error + (2 if beta == 2 else 0.00864) * kl)


def test_the_other_losses():
    logits, targets = torch.tensor([math.log(4)] * 2), torch.tensor([1.0, 0.0])  # p = 0.8
    assert MLP().cell_losses(logits, targets).tolist() == pytest.approx([0.223144, 1.609438], abs=1e-6)
    focal = MLP(loss="focal", alpha=0.25, gamma=2).cell_losses(logits, targets)
    assert focal.tolist() == pytest.approx([0.25 * 0.04 * 0.223144, 0.75 * 0.64 * 1.609438], abs=1e-6)

    layer = torch.nn.Linear(2, 1)
    layer.weight.data = torch.tensor([[2.0, -3.0]])
    sparse = autoencoder.sparse_loss(layer, torch.tensor([0.5, 0.5]), torch.tensor([0.0, 0.5]), 0.01)
    assert sparse.item() == pytest.approx(0.125 + 0.05)
    masks = torch.tensor([[1.0, 1, 0, 0]])
    assert unet.dice(torch.tensor([[1.0, 0, 0, 0]]), masks).item() == pytest.approx(2 / 3)
    assert unet.segmentation_loss(torch.zeros(1, 4), masks).item() == pytest.approx(math.log(2) + 0.5)


def test_mean_and_entropy():
    given = members([0.9, 0.5, 1.0], [0.4, 0.5, 0.5])
    assert Mean().predict(given)[:, 0] == pytest.approx([0.65, 0.5, 0.75])
    sure, unsure = 1 - 0.468996, 1 - 0.970951  # one minus the entropies of 0.9 and 0.4, in bits
    assert Entropy().predict(given)[:, 0] == pytest.approx(
        [(0.9 * sure + 0.4 * unsure) / (sure + unsure), 0.5, 1], abs=1e-6
    )


def test_max_auc_finds_a_blend_that_needs_a_negative_weight():
    random = np.random.default_rng(0)
    truth, noise = np.arange(200) % 2, random.normal(size=200) * 3
    given, blend = members(truth + noise, 0.001 * noise), MaxAUC()
    blend.fit(given, labels(truth))
    assert roc_auc_score(truth, blend.predict(given)[:, 0]) == 1 and blend.weights[1, 0] < 0


def test_stacking_is_at_the_optimum_of_the_penalised_likelihood():
    random = np.random.default_rng(0)
    truth = np.arange(200) % 2
    given, stack = members(truth + random.normal(size=200), random.normal(size=200)), Stacking()
    stack.fit(given, labels(truth))
    p = stack.predict(given)[:, 0]
    x = given.scores[..., 0].T
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    weights = np.linalg.lstsq(np.c_[x, np.ones(200)], np.log(p / (1 - p)))[0][:2]
    assert x.T @ (truth - p) == pytest.approx(weights, abs=0.05)


def test_only_a_unanimous_vote_decides():
    given, vote = members([0.1, 0.9, 0.9, 0.5], [0.2, 0.1, 0.8, 0.5], [0.3, 0.9, 0.7, 0.5]), TriageVote()
    vote.fit(given, labels([0, 0, 1, 1]))
    assert vote.decide(given)[:, 0].tolist() == [0, -1, 1, 1]


def test_target_precisions_need_enough_val():
    scores = np.arange(120)
    given, vote = members(scores, scores), TriageVote(normal_precision=0.95, abnormal_precision=0.99)
    vote.fit(given, labels(np.r_[[0] * 60, [1, 0] * 20, [1] * 20]))
    # 60 of 60 show 95.1%, and 60 of 61 only 92.5%. 20 of 20 show 86.1%, and 0.99 ** 299 is the first under 0.05.
    assert vote.decide(given)[:, 0].tolist() == [0] * 60 + [-1] * 40 + [1] * 20
    (remark,) = vote.remarks()
    assert all(part in remark for part in ("too small", '"abnormal"', "86.1%", "299 calls"))


def test_the_template_follows_a_shifted_chest():
    image = torch.rand(1, 1, 32, 32, generator=torch.Generator().manual_seed(0))
    cropper = Template(size=32, keep=0.75)
    cropper.template = image[0, 0, 4:28, 4:28].numpy()
    assert (cropper.encode(Batch(pixels=image.roll((3, -2), (2, 3)))) * 32).tolist() == [[2, 7, 26, 31]]


def test_an_augmented_copy_depends_on_the_image_and_not_on_its_batch():
    images = torch.rand(3, 1, 16, 16)
    together = Augmentation(0, 1, 10, 0.1).apply(images, "abc")
    assert torch.equal(Augmentation(0, 1, 10, 0.1).apply(images[2:], "c"), together[2:])
    assert not torch.equal(Augmentation(0, 2, 10, 0.1).apply(images, "abc"), together)


def test_zoom_and_contrast_stay_in_their_bounds_and_contrast_spares_masks():
    square = torch.zeros(50, 1, 64, 64)
    square[..., 16:48, 16:48] = 1
    names = [str(number) for number in range(50)]
    sides = Augmentation(0, 1, 0, 0, zoom=0.25).apply(square, names)[:, 0, 32].sum(1)
    assert 32 / 1.25 - 0.5 < sides.min() < 28 and 37 < sides.max() < 32 * 1.25 + 0.5
    change, grey = Augmentation(0, 1, 0, 0, contrast=1), torch.full((50, 1, 2, 2), 0.64)
    values = change.apply(grey, names)
    assert 0.5 + 2 * (0.64**2 - 0.5) <= values.min() < 0.5 and 0.8 < values.max() <= 1
    assert torch.allclose(change.apply(grey, names, masks=True), grey)


@pytest.mark.parametrize("method", ["smote", "smote-tomek", "smote-enn"])
def test_resampling_balances_the_classes(method):
    truth = np.arange(60) < 10
    features = np.random.default_rng(0).normal(size=(60, 3)) + 9 * truth[:, None]
    assert np.bincount(_resampled(Samples(features, labels(truth)), method, 0).labels.hard[:, 0]).tolist() == [50, 50]


@pytest.mark.parametrize(
    "name",
    [
        "xrt:trees=30",
        "rf:trees=30",
        "gb:trees=30",
        "knn",
        "knn-tuned",
        "logreg",
        "svm",
        "mlp:lr=0.003,width=32,epochs=40,batch_size=16",
        "softmax:lr=0.05",
    ],
)
def test_each_head_learns_and_ignores_unknown_cells(name):
    features = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    truth = np.c_[features[:, 0] > 0, features[:, 1] > 0, np.zeros(200)].astype(float)
    given = truth.copy()
    given[:150][(features[:150, 1] > 0) & (np.arange(150) % 4 > 0), 1] = np.nan  # as negatives these would mislead
    samples = Samples(features, Labels.from_truth(("a", "b", "one class"), given))
    head = Project.open().catalog.build("head", name)
    head.fit(samples.take(np.arange(120)), samples.take(np.arange(120, 150)))
    scores = head.predict(features[150:])
    assert np.isfinite(scores).all() and all(roc_auc_score(truth[150:, j], scores[:, j]) > 0.9 for j in (0, 1))


@pytest.mark.parametrize("name", ["logreg", "svm", "knn-tuned", "mlp:epochs=30,lr=0.003,width=32"])
def test_a_feature_that_barely_moved_in_training_does_not_drown_the_others(name):
    random, truth = np.random.default_rng(0), np.arange(400) % 2
    features = (random.normal(size=(400, 20)) + truth[:, None]).astype(np.float32)
    features[:, 0] = np.r_[1e-4, np.zeros(299), random.random(100)]  # it wakes up on the last hundred, the test set
    samples, head = Samples(features, labels(truth)), Project.open().catalog.build("head", name)
    head.fit(samples.take(np.arange(250)), samples.take(np.arange(250, 300)))
    assert roc_auc_score(truth[300:], head.predict(features[300:])[:, 0]) > 0.93
