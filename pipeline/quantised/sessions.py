"""Open a converted decoder in ONNX Runtime. This needs neither torch nor transformers."""

from pathlib import Path
from typing import TypeAlias

import onnxruntime

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.quantised.cache import cached_path
from commonwhy.pipeline.runtime.pages import letting_go_of, move_to_huge_pages_later

GRAPH_FILE, WEIGHTS_FILE = "decoder.onnx", "decoder.weights"
_GRAPH_VERSION = 5

Session: TypeAlias = onnxruntime.InferenceSession


def decoder_folder(identity: str, bits: int) -> Path:
    """`identity` tells the source's weights from any others."""
    return cached_path("decoders", f"{identity} {bits} {_GRAPH_VERSION}")


def open_session(folder: Path, threads: int) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The shapes differ at every step, so memory set aside for one would only pile up.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    # Idle threads that spin would take the cores from the other stages.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    onnxruntime.disable_telemetry_events()
    try:
        # It copies the weights into a layout of its own, but keeps their scales mapped too.
        with letting_go_of(folder / WEIGHTS_FILE):
            session = Session(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
    # ONNX Runtime's errors have no common class.
    except Exception as error:
        raise ModelUnavailableError(
            f"Could not load the converted model in {folder}: {first_line(error)}."
        ) from error
    move_to_huge_pages_later()
    return session
