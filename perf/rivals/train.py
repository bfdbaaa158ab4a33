"""Plain fp32 training loops: train.py betavae|finetune TABLE EPOCHS. The β-VAE's networks are ours, for equal work."""

import sys

import pandas as pd
import torch
from common import DEVICE, backbone, embed, loader, normalised
from torch import nn

from bench_encoders.networks.variational import Variational, divergence, reconstruction_error, sample
from bench_encoders.variational import scheduled_beta

table, epochs = pd.read_csv(sys.argv[2]), int(sys.argv[3])
train, val = (table[table["split"] == name] for name in ("train", "val"))


def fit(network, loss, batch_size, lr):
    optimizer = torch.optim.Adam(network.parameters(), lr)
    loaders = [
        loader(rows["path"], batch_size, shuffle=rows is train, persistent_workers=True) for rows in (train, val)
    ]
    for epoch in range(epochs):
        for rows, batches in zip((train, val), loaders, strict=True):
            labels = torch.tensor(rows["label"].to_numpy(), dtype=torch.float32, device=DEVICE)
            network.train(rows is train)
            for pixels, index in batches:
                with torch.set_grad_enabled(rows is train):
                    value = loss(pixels.to(DEVICE), labels[index], epoch)
                if rows is train:
                    optimizer.zero_grad()
                    value.backward()
                    optimizer.step()


if sys.argv[1] == "finetune":
    model = backbone("densenet121.ra_in1k", classes=1)
    criterion = nn.BCEWithLogitsLoss()
    fit(model, lambda pixels, labels, epoch: criterion(model(normalised(pixels))[:, 0], labels), 16, 1e-4)
    model.reset_classifier(0)
    embed([model.eval()], table["path"])
else:
    frozen = backbone("densenet121.ra_in1k").requires_grad_(False)
    for latent in (100, 200):
        vae = Variational(nn.Identity(), 1024, latent, 224).to(DEVICE)

        def objective(pixels, labels, epoch, vae=vae):
            mean, log_variance = vae.posterior(frozen(normalised(pixels)))
            error = reconstruction_error(vae.decoder(sample(mean, log_variance, torch.randn_like(mean))), pixels, "l1")
            return (error + scheduled_beta(epoch) * divergence(mean, log_variance)).mean()

        fit(vae, objective, 8, 7.5e-4)
