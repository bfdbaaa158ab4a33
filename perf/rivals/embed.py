"""DenseNet121 features: embed.py onnx|timm TABLE. `embed.py export` writes the ONNX file, untimed."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from PIL import Image

MODEL = "densenet121.ra_in1k"


def with_onnx(paths):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession("../densenet121.onnx", options)
    mean, std = (np.float32(v).reshape(3, 1, 1) for v in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)))

    def read(path):
        return np.asarray(Image.open(path).convert("L").resize((224, 224), Image.Resampling.BILINEAR))

    with ThreadPoolExecutor(options.intra_op_num_threads) as pool:
        images = np.stack(list(pool.map(read, paths)))[:, None]
    # Small batches are its quickest on a CPU.
    batches = ((images[i : i + 2] / np.float32(255) - mean) / std for i in range(0, len(images), 2))
    return np.concatenate([session.run(None, {"x": batch})[0] for batch in batches])


if sys.argv[1] == "export":
    import torch
    from common import backbone

    shapes = ({0: torch.export.Dim("n")},)
    example = (torch.zeros(2, 3, 224, 224),)
    torch.onnx.export(backbone(MODEL).cpu(), example, "densenet121.onnx", input_names=["x"], dynamic_shapes=shapes)
elif sys.argv[1] == "onnx":
    np.save("features.npy", with_onnx(pd.read_csv(sys.argv[2])["path"]))
else:
    from common import backbone, embed

    np.save("features.npy", embed([backbone(MODEL)], pd.read_csv(sys.argv[2])["path"])[0])
