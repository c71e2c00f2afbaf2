"""Looks through a whole document for a template's fields, parsing it only if they may be there."""

from ahocorasick_rs import BytesAhoCorasick

from ....schemas.paths import FieldPath
from ....schemas.policies import deep_signatures, recognize
from ..base import SAMPLE_BYTES, Editor, Piece, Stream
from ..charset import decode, readable
from ..limits import MIB, NESTING
from .syntax import ATTRIBUTE, tokens

_OVERLAP = 64


def sample_paths(stream: Stream, editor: Editor) -> None:
    # What is decompressed or transcoded can be read only once.
    whole = True
    if stream.seekable():
        whole = _has_telling_names(stream)
        stream.seek(0)
    seen: set[FieldPath] = set()
    path: FieldPath = ()
    size = tried = 0
    for block in tokens(stream, Piece()):
        for token in block:
            if (size > SAMPLE_BYTES and not whole) or len(path) > NESTING:
                return
            size += len(token[0])
            if token.lastgroup == "close":
                path = path[:-1]
            elif tag := token["open"] or token["leaf"]:
                element = (*path, _local(tag))
                names = (found[1] for found in ATTRIBUTE.findall(token["attributes"] or b""))
                for new in {element, *((*element, "@" + _local(name)) for name in names)} - seen:
                    seen.add(new)
                    editor.field(new, markup=True)
                path = path if token["leaf"] or token[0].endswith(b"/>") else element
        if len(seen) > tried and recognize(seen).recognize:
            return
        tried = len(seen)


def _has_telling_names(stream: Stream) -> bool:
    steps = sorted(frozenset().union(*deep_signatures()))
    spellings = [
        (step, spelling.encode())
        for step in steps
        for spelling in ([f"{step[1:]}="] if step[0] == "@" else [f"<{step}", f":{step}"])
    ]
    automaton = BytesAhoCorasick([spelling for _, spelling in spellings])
    found: set[str] = set()
    data = b""
    while block := stream.read(MIB):
        data = data[-_OVERLAP:] + block
        matches = automaton.find_matches_as_indexes(data, overlapping=True)
        found.update(spellings[at][0] for at, _, _ in matches)
        if any(signature <= found for signature in deep_signatures()):
            return True
    return False


def _local(name: bytes) -> str:
    return readable(decode(name.rpartition(b":")[2]))
