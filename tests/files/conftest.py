import pytest

from commonwhy.core.warnings import collecting_warnings


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def warned():
    heard = []
    with collecting_warnings(heard):
        yield heard
