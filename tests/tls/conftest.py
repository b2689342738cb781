"""In this folder, every server also listens for TLS."""

import pytest

from tls.tls_server import TlsServer, generate_certificate


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return generate_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def start_server(request, cleanup, certificate):
    def start(*options, **settings):
        if "flavour" in request.fixturenames:
            settings["flavour"] = request.getfixturevalue("flavour")
        return cleanup.enter_context(TlsServer(certificate, *options, **settings))

    return start


@pytest.fixture
def watch_tls(watch):
    return lambda *servers, **settings: watch(*servers, sampling=["--tls", "--exact"], **settings)
