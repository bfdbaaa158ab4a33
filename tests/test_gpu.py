import shutil

import pytest
import torch
from studies import scores, study

import benchmark
from benchmark import Batch, Runtime, train_network
from benchmark.runner.steps import configure_torch

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]


@pytest.fixture(autouse=True)
def as_in_a_worker(monkeypatch):
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8")


def test_cuda_agrees_with_the_cpu():
    study(20)
    found = []
    for device in ("cpu", "cuda"):
        benchmark.run("timm:model=resnet10t,init=scratch,size=32", "logreg:c=0.01", device=device, precision="fp32")
        found.append(scores())
    assert found[1] == pytest.approx(found[0], abs=1e-3)


def test_training_on_cuda_gives_the_same_predictions_twice():
    study(20)
    tuned = "finetune:model=resnet10t,init=scratch,size=48,epochs=6,batch_size=5,rotate=5,zoom=0.2,contrast=0.2"
    encoders = [tuned, "betavae-xception:init=scratch,size=48,backbone.epochs=1,epochs=1", "vae:size=24,epochs=2"]
    found = []
    for _ in range(2):
        assert not benchmark.run(encoders, "logreg:tta=1", device="cuda").failed
        found.append(scores())
        for folder in ("results", ".bench-cache"):
            shutil.rmtree(folder)
    assert found[0] == found[1]


class Pictures:
    def __len__(self):
        return 45  # batches of two sizes

    def take(self, rows):
        return Batch(pixels=torch.arange(45 * 64.0, device="cuda").sin().view(45, 1, 8, 8)[rows])


def trained(replay, scratch=None, stop=None, branching=False):
    """The weights, and how often the loss was called in training."""
    runtime, calls = Runtime("cuda:0", "bf16", scratch=scratch), []
    configure_torch(runtime)
    nn = torch.nn
    network = nn.Sequential(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.Dropout(), nn.Flatten(), nn.Linear(288, 1))

    def loss(batch, epoch):
        calls.append(network.training)
        value = network(batch.pixels).float()
        return value.abs().mean() if branching and batch.pixels.sum().item() > 0 else (value - 1).square().mean()

    def each_epoch(epoch):
        if epoch == stop:
            raise KeyboardInterrupt
        return Pictures()

    options = {"epochs": 8, "batch_size": 8, "lr": 0.01, "anneal": True, "each_epoch": each_epoch, "replay": replay}
    train_network(network, loss, Pictures(), Pictures(), runtime, **options)
    return torch.cat([values.flatten() for values in network.state_dict().values()]).tolist(), sum(calls)


@pytest.mark.parametrize("branching", [False, True])
def test_replayed_steps_give_the_weights_of_plain_ones(branching):
    (plain, all_calls), (replayed, calls) = (trained(replay, branching=branching) for replay in (False, True))
    assert replayed == pytest.approx(plain, abs=2e-3)
    assert (all_calls, calls) == (48, 48 if branching else 13)


def test_replayed_training_goes_on_from_a_checkpoint(work, monkeypatch):
    monkeypatch.setattr("benchmark.runner.checkpoint._TIME_SHARE", 1)
    with pytest.raises(KeyboardInterrupt):
        trained(True, work, stop=4)
    assert trained(True, work) == (trained(True)[0], 4)
