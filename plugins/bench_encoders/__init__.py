"""The built-in encoders."""

from bench_encoders.autoencoder import Autoencoder
from bench_encoders.betavae import BetaVAE
from bench_encoders.concat import Concat
from bench_encoders.finetune import Finetune
from bench_encoders.frozen import Frozen
from bench_encoders.metadata import Metadata
from bench_encoders.open_clip import OpenClip
from bench_encoders.pixels import Pixels
from bench_encoders.precomputed import Precomputed
from bench_encoders.template import Template
from bench_encoders.transformers import Transformers
from bench_encoders.unet import UNet
from bench_encoders.vae import VAE
from bench_encoders.xrv import XRV
from benchmark import hookimpl


@hookimpl
def bench_encoders() -> list[type]:
    return [
        Autoencoder,
        BetaVAE,
        Concat,
        Finetune,
        Frozen,
        Metadata,
        OpenClip,
        Pixels,
        Precomputed,
        Template,
        Transformers,
        UNet,
        VAE,
        XRV,
    ]
