import pytest
from tmux_terminal import Terminal


@pytest.fixture
def terminal(cleanup, tmp_path):
    return cleanup.enter_context(Terminal(tmp_path))
