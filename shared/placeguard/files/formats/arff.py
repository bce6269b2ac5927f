"""Weka's attribute-relation format, in its dense form."""

import re

from placeguard.errors import PlaceguardError
from placeguard.files.columns import ColumnFinder, Header
from placeguard.files.formats import delimited, grid
from placeguard.files.kinds import LABELLED
from placeguard.files.table import Table

_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))""")
_SINGLE_QUOTED = re.compile(rb"(?<![^,\n]) *'((?:[^'\\\n]++|\\.)*+)'")
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}


def is_arff(data: bytes) -> bool:
    return re.match(rb"(?i)(?:\s++|%.*+)*+@relation\s", data) is not None


def read(data: bytes, finder: ColumnFinder) -> Table:
    marker = re.search(rb"(?im)^[ \t]*@data\b", data)
    if marker is None:
        raise PlaceguardError("it is an ARFF file with no @data line")
    head, body = data[: marker.end()].decode(), data[marker.end() :]
    if re.search(rb"(?m)^\{", body):
        raise PlaceguardError("it is a sparse ARFF file; save it in the dense form")
    names = ["".join(spellings) for spellings in _ATTRIBUTE.findall(head)]
    if names and not finder.fits(names) and finder.kind is LABELLED:
        names[-1] = "label"  # Weka's convention.
    header = Header(0, 0, names, finder.match(names))
    body = _SINGLE_QUOTED.sub(_requote, re.sub(rb"(?m)^[ \t]*%.*", b"", body))
    cells, lines = delimited.split(body, ",", len(names))
    return grid.to_table(cells, lines + head.count("\n"), header, ",")


def _requote(match: re.Match[bytes]) -> bytes:
    text = re.sub(rb"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), match[1])
    return b'"' + text.replace(b'"', b'""') + b'"'
