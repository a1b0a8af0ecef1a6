"""The files that ship with the program, and running the networks among them."""

import os
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from diatomgui import resources

RESOURCES = Path(resources.__file__).parent
_loading = Lock()


def weights(name: str) -> Path:
    """A network or the starter model. `DIATOMGUI_WEIGHTS` names a folder to use instead."""
    return Path(os.environ.get("DIATOMGUI_WEIGHTS", RESOURCES / "weights")) / name


@cache
def _session(name: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Callers spread images over the cores; only the slowest network is worth a second thread.
    options.intra_op_num_threads = 2 if name == "transformer" else 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it keeps a plan for every image size met
    return onnxruntime.InferenceSession(weights(f"{name}.onnx"), options, ["CPUExecutionProvider"])


def load_networks() -> None:
    """Ahead of need, so that the first correction does not wait for them."""
    for name in ("convnet", "transformer", "tracer", "finder"):
        with _loading:
            _session(name)


def run_network(name: str, views: np.ndarray) -> list[np.ndarray]:
    """The outputs for a `(batch, channels, rows, columns)` array."""
    with _loading:
        session = _session(name)
    outputs: list[np.ndarray] = session.run(None, {"view": np.ascontiguousarray(views, np.float32)})
    return outputs
