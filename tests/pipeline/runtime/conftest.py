import shutil

import pytest

from tests.support.tiny import write_doubting_system


@pytest.fixture(scope="session")
def like_best(tmp_path_factory, tiny_system):
    """Tiny models in the stages of `best`, with a second opinion and a chat generator."""
    folder = write_doubting_system(tmp_path_factory.mktemp("like-best"), tiny_system)
    shutil.copytree(tiny_system / "conceptor", folder / "conceptor")
    return folder
