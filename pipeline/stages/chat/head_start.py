"""Open a converted chat model while Python is still importing and loading the other stages.

ONNX Runtime takes seconds to lay the weights out for its kernels, and needs no lock of Python's.
"""

from functools import partial

import torch

from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.quantised.cache import is_whole
from commonwhy.pipeline.quantised.sessions import WEIGHTS_FILE, decoder_folder, open_session
from commonwhy.pipeline.runtime.memory import available_memory
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.settings import ChatSettings

# With less room than this many times its weights, it waits for its turn, which checks the memory.
_ROOM = 2


def begin_opening(saved: SavedStage, runtime: Runtime) -> None:
    """Nothing is downloaded or converted for it."""
    if not (saved.card.base_revision and runtime.quantises and runtime.device.type == "cpu"):
        return
    folder = decoder_folder(saved.card.base_revision, saved.settings(ChatSettings).bits)
    if is_whole(folder) and _ROOM * (folder / WEIGHTS_FILE).stat().st_size < available_memory():
        runtime.head_starts.begin(folder, partial(open_session, folder, torch.get_num_threads()))
