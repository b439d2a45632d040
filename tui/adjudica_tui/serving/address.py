"""Where a server listens and is reached. No link or text may cross a network unencrypted."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from yarl import URL

from adjudica.api.options import Certificate, Host, Port, PrivateKey, PublicUrl
from adjudica.base.errors import InputError, access_error

_EVERY_ADDRESS = ("", "0.0.0.0", "::")


@dataclass(frozen=True, kw_only=True)
class Address:
    """The options of `serve`. An unsafe combination of them raises InputError."""

    host: Host = "127.0.0.1"
    port: Port = 8000
    cert: Certificate = None
    key: PrivateKey = None
    public_url: PublicUrl = None

    def __post_init__(self) -> None:
        if bool(self.cert) != bool(self.key):
            raise InputError("--cert and --key go together.", remedy="Give both, or neither.")
        if not (self.public or self.cert or _is_loopback(self.host)):
            raise InputError(
                f"On {self.host or 'every address'}, the links and the texts would cross the "
                "network unencrypted.",
                remedy="Give --cert and --key, or the https address of a proxy in front as "
                "--public-url. Or leave out --host, and let judges come through an SSH tunnel.",
            )

    @property
    def public(self) -> URL | None:
        """The address of the proxy in front, if there is one."""
        if self.public_url is None:
            return None
        url = _parse_url(self.public_url)
        if url.scheme != "https" or not url.host or url.user or url.query or url.fragment:
            raise InputError(
                f"--public-url cannot be {self.public_url!r}.",
                remedy="Give an https address with no login or query, such as "
                "https://example.org/judging.",
            )
        return url

    def base_url(self, port: int) -> URL:
        """Return what every link begins with, given the port that was bound."""
        host = socket.getfqdn() if self.host in _EVERY_ADDRESS else self.host
        return self.public or URL.build(
            scheme="https" if self.cert else "http", host=host, port=port
        )

    def allows_origin(self, origin: str, requested: str) -> bool:
        """Say whether a page at `origin` is this server's own, in a request to a given host."""
        page, public = _parse_url(origin), self.public
        if public and _origin_of(page) == _origin_of(public):
            return True
        # A tunnel may end at any port, so this goes by the host that the browser asked for.
        own = _parse_url(f"{'https' if self.cert else 'http'}://{requested}")
        is_ours = bool(own.host and (self.cert or _is_loopback(own.host)))
        return is_ours and _origin_of(page) == _origin_of(own)

    def tls_context(self) -> ssl.SSLContext | None:
        if not (self.cert and self.key):
            return None
        cert, key = Path(self.cert).expanduser(), Path(self.key).expanduser()
        for path in cert, key:
            try:
                path.open("rb").close()
            except OSError as error:
                raise access_error(path, error) from None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            # With no password given, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(cert, key, password="")
        except ssl.SSLError:
            raise InputError(
                f"{cert} and {key} are not a certificate and its key.",
                remedy="Give both in PEM, and the key without a passphrase.",
            ) from None
        return context


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _parse_url(text: str) -> URL:
    """Parse an address, or return an empty one, which has no host."""
    try:
        return URL(text.strip())
    except ValueError:
        return URL()


def _origin_of(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port
