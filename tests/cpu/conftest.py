import pytest

pytest.register_assert_rewrite("costs", "marked")

from costs import SENSITIVE_RUN  # noqa: E402


@pytest.fixture
def sample(start_agent):
    """Starts a run whose report can be asked for at any time."""
    return lambda servers, *options: start_agent(servers, *SENSITIVE_RUN, *options, listen=True)
