"""What passes between the workbench and the encoder's process: JSON and arrays, never code."""

import struct
from typing import IO, Any

_LENGTH = struct.Struct("<Q")


def send(stream: IO[bytes], message: dict[str, Any]) -> None:
    from workbench.models.archive import pack

    data = pack(message)
    stream.write(_LENGTH.pack(len(data)))
    stream.write(data)
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any]:
    """The next message. EOFError says that the other process has ended."""
    from workbench.models.archive import read

    (length,) = _LENGTH.unpack(_exactly(stream, _LENGTH.size))
    return read(_exactly(stream, length))


def _exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
