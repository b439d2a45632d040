"""One JSON value to a line, with a checksum. A sealed line is itself valid JSON."""

import json
import zlib
from typing import Any

_BODY = len('{"crc32":"00000000","data":')


def _head(body: bytes) -> bytes:
    return b'{"crc32":"%08x","data":' % zlib.crc32(body)


def seal(value: object) -> bytes:
    body = json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
    return _head(body) + body + b"}\n"


def verified(line: bytes) -> bytes | None:
    """Return the JSON inside a sealed line, or None if the line is not whole."""
    # Carriage returns come from copying a folder through a tool that rewrites line ends.
    line = line.rstrip(b"\r\n")
    body = line[_BODY:-1]
    return body if line.endswith(b"}") and line[:_BODY] == _head(body) else None


def parse_all(bodies: list[bytes]) -> list[Any]:
    """Parse verified lines in one call, which is several times faster than one by one."""
    values: list[Any] = json.loads(b"[" + b",".join(bodies) + b"]")
    return values
