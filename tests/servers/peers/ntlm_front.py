"""Stands before the EWS fake as IIS would: TLS, and NTLM with a required channel binding, checked by pyspnego."""

import base64
import hashlib
import http.client
import ssl
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import spnego
from spnego.channel_bindings import GssChannelBindings

PORT, BACK, PASSWORD, HASH = sys.argv[1:]
CERTIFICATE = ssl.PEM_cert_to_DER_cert(Path("server.pem").read_text())
BINDING = GssChannelBindings(application_data=b"tls-server-end-point:" + hashlib.new(HASH, CERTIFICATE).digest())


class Front(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self) -> None:
        super().setup()
        self.context = spnego.server(
            protocol="ntlm", channel_bindings=BINDING, options=spnego.NegotiateOptions.use_ntlm
        )

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        challenge = None if self.context.complete else self.step()
        if not self.context.complete:
            offer = f"NTLM {base64.b64encode(challenge).decode()}" if challenge else "NTLM"
            return self.answer(401, {"WWW-Authenticate": offer}, b"")
        back = http.client.HTTPConnection(BACK.removeprefix("http://"))
        basic = base64.b64encode(f"archiver:{PASSWORD}".encode()).decode()
        back.request("POST", self.path, body, {"Authorization": f"Basic {basic}"})
        response = back.getresponse()
        self.answer(
            response.status, {"Content-Encoding": response.getheader("Content-Encoding", "identity")}, response.read()
        )

    def step(self) -> bytes | None:
        token = base64.b64decode(self.headers["Authorization"].removeprefix("NTLM "))
        # pyspnego would also take a message that has no binding.
        if token[8] == 3 and hashlib.md5(BINDING.pack()).digest() not in token:
            return None
        try:
            return self.context.step(token)
        except spnego.exceptions.SpnegoError:
            return None

    def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("server.pem", "server.key")
    server = ThreadingHTTPServer(("127.0.0.1", int(PORT)), Front)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
