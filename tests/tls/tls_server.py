"""A private server that also listens for TLS, with a generated certificate."""

import ssl
import subprocess

from support.host import free_port
from support.resp import Connection
from support.server import Server


def generate_certificate(folder):
    """One file with a key and its self-signed certificate, for servers and clients alike."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", "/CN=localhost", "-keyout", "-"]
    path = folder / "tls.pem"
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path


class TlsConnection(Connection):
    def __init__(self, address, certificate):
        super().__init__(address)
        self._input.close()
        context = ssl.create_default_context(cafile=certificate)
        self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        self._input = self.socket.makefile("rb")


class TlsServer(Server):
    def __init__(self, certificate, *options, **settings):
        self.certificate = certificate
        self.tls_port = free_port()
        options += ("--tls-port", self.tls_port, "--tls-auth-clients", "no")
        for part in ["cert", "key", "ca-cert"]:
            options += (f"--tls-{part}-file", certificate)
        super().__init__(*options, **settings)

    def connect_tls(self, host="127.0.0.1"):
        self._connections.append(TlsConnection((host, self.tls_port), self.certificate))
        return self._connections[-1]
