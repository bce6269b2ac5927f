"""A file's bytes: read, unpacked within limits, and decoded."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from placeguard.errors import PlaceguardError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BYTES = 4 * 2**30
MAX_EXPANSION = 200
"""How many times its own size a file may unpack to, once that is over `_ALWAYS_UNPACKED`."""
ZIP = b"PK\x03\x04"

_ALWAYS_UNPACKED = 256 * 2**20
_CHUNK_BYTES = 16 * 2**20
_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE = OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile
_TOO_LARGE = f"it is over {MAX_BYTES >> 30} GiB, the most that is read; split it"


def read_bytes(path: str) -> bytes:
    try:
        if path == "-":
            return _read_within(sys.stdin.buffer, MAX_BYTES, _TOO_LARGE)
        file = Path(path).expanduser()
        if file.stat().st_size > MAX_BYTES:
            raise PlaceguardError(_TOO_LARGE)
        with file.open("rb") as stream:
            return stream.read() if file.is_file() else _read_within(stream, MAX_BYTES, _TOO_LARGE)
    except OSError as error:
        raise PlaceguardError(error.strerror or str(error)) from None


def unpack(data: bytes) -> bytes:
    """Undo any compression. A workbook, though it is a zip archive, stays as it is."""
    limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_EXPANSION * len(data)))
    refusal = _TOO_LARGE
    if limit < MAX_BYTES:
        refusal = (
            f"it unpacks to over {MAX_EXPANSION} times its size; if it should, unpack it first"
        )
    try:
        for magic, open_packed in _OPENERS.items():
            if re.match(magic, data):
                data = _read_within(open_packed(io.BytesIO(data)), limit, refusal)
                break
        if data.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise PlaceguardError(refusal)
            if {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):
                data = archive.read(_only_file(archive))
    except (*_DAMAGE, ValueError, RuntimeError) as error:
        raise PlaceguardError(f"it cannot be unpacked, and may be cut short ({error})") from None
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise PlaceguardError("it is a tar archive; extract the file to read")
    return data


def to_utf8(data: bytes, encoding: str) -> bytes:
    """Text with no byte-order mark, whose lines end in LF or CRLF."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise PlaceguardError(f"--encoding {encoding} is unknown; try cp1252 or utf-16") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise PlaceguardError(
            f"line {line} is not {encoding} text; save the file as UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16"
        ) from None
    data = text.removeprefix("\ufeff").encode()
    end = data.find(b"\r", 0, 2**16)
    if 0 <= end < data.find(b"\n") % (len(data) + 1) - 1:
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def _only_file(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]
    if len(names) != 1:
        raise PlaceguardError(f"it is an archive of {len(names)} files; extract the one to read")
    return names[0]


def _read_within(stream: Any, limit: int, refusal: str) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        if content.tell() + len(chunk) > limit:
            raise PlaceguardError(refusal)
        content.write(chunk)
    return content.getvalue()
