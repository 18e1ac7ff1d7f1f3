"""An SMTP server on loopback. It prints its port, and writes each message into a directory.

Usage: smtp_server.py DIRECTORY plain|starttls|smtps. With TLS it needs `cert.pem` and `key.pem` there, and a sign-in.
"""

import asyncio
import ssl
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


class Inbox:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.count = 0

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        self.count += 1
        recipients = f"X-Recipients: {' '.join(envelope.rcpt_tos)}\r\n".encode()
        (self.directory / f"{self.count}.eml").write_bytes(recipients + (envelope.original_content or b""))
        return "250 OK"


def sign_in(_server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, data: LoginPassword) -> AuthResult:
    return AuthResult(success=data == (b"mailkeep", b"open sesame"), handled=False)


async def serve(directory: Path, mode: str) -> None:
    context = None
    if mode != "plain":
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(directory / "cert.pem", directory / "key.pem")
    inbox, upgrades = Inbox(directory), mode == "starttls"

    def session() -> SMTP:
        return SMTP(
            inbox,
            hostname="localhost",
            tls_context=context if upgrades else None,
            require_starttls=upgrades,
            auth_required=context is not None,
            auth_require_tls=upgrades,
            authenticator=sign_in,
        )

    server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=None if upgrades else context)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(serve(Path(sys.argv[1]), sys.argv[2]))
