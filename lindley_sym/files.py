"""Users' files: read as they were saved, written whole, and never written over while in use."""

import codecs
import io
import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import Any, Literal, TypeAlias

from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_LINE_LENGTH

# A path, "-" for standard input, or a file that is already open.
Source: TypeAlias = str | os.PathLike[str] | io.IOBase
_Use: TypeAlias = Literal["input", "output"]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A file of any size is read in pieces, and the start of it has to show its encoding.
_START_BYTES, _PIECE_BYTES = 2**24, 2**16

_uses: ContextVar[dict[tuple[int, int], _Use]] = ContextVar("uses")


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, no file is both read and written, under whatever names it is reached."""
    token = _uses.set({})
    try:
        yield
    finally:
        _uses.reset(token)


def reserve_output(path: str | os.PathLike[str]) -> None:
    """Say that `path` will be written, so that reading it is refused before any work is done."""
    _record(path, "output", str(path))


def _record(file: str | os.PathLike[str] | int, use: _Use, name: str) -> None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return
    identity = status.st_dev, status.st_ino
    if S_ISREG(status.st_mode) and _uses.get({}).setdefault(identity, use) != use:
        raise InputError(f"the output would overwrite the input {name}: name another file")


def source_name(source: Source) -> str:
    """What messages call a file."""
    if isinstance(source, io.IOBase):
        return "the open file"
    return "standard input" if os.fspath(source) == "-" else os.fspath(source)


def read_text(source: Source, most_bytes: int) -> str:
    """A whole text file, without its byte-order mark, and with `\\n` at the end of each line."""
    text = "".join(_read_pieces(source, most_bytes)).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(source: Source) -> Generator[str, None, None]:
    """The lines of a text file of any size, with their own endings."""
    last = ""
    for piece in _read_pieces(source):
        *lines, last = io.StringIO(last + piece, newline="")
        yield from lines
        if len(last) > MAX_LINE_LENGTH:
            raise InputError(
                f"{source_name(source)} has a line past the limit of {MAX_LINE_LENGTH:,} characters"
            )
    yield last


def _read_pieces(source: Source, most_bytes: int | None = None) -> Iterator[str]:
    name = source_name(source)
    if "\0" in name:
        raise InputError(f"{name[:40]!r} cannot be the name of a file")
    try:
        with ExitStack() as stack:
            if isinstance(source, io.TextIOBase):
                yield from iter(lambda: source.read(_PIECE_BYTES), "")
                return
            if isinstance(source, io.IOBase):
                stream: Any = source
            elif os.fspath(source) == "-":
                stream = sys.stdin.buffer
            else:
                stream = stack.enter_context(open(source, "rb"))
            with suppress(io.UnsupportedOperation):
                _record(stream.fileno(), "input", name)
            for piece in _decoded(stream, name, most_bytes):
                if "\0" in piece:
                    raise UnicodeError
                yield piece
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252: save it as text or CSV in UTF-8"
        ) from None


def _decoded(stream: Any, name: str, most_bytes: int | None) -> Iterator[str]:
    from charset_normalizer import from_bytes

    start = stream.read(most_bytes or _START_BYTES) + stream.readline(_START_BYTES)
    if most_bytes and len(start) > most_bytes:
        raise InputError(f"{name} is larger than the limit of {most_bytes:,} bytes")
    # UTF-16 comes in pairs of bytes. Formulas and tables look nothing like prose, so no chunk of
    # them is judged by its looks.
    even = start.ljust(len(start) + len(start) % 2)
    match = from_bytes(
        even, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise UnicodeError
    parts = (iter(partial(part.read, _PIECE_BYTES), b"") for part in (io.BytesIO(start), stream))
    return codecs.iterdecode(chain.from_iterable(parts), match.encoding)


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` by `content` in one step, so that a failure leaves what was there."""
    reserve_output(path)
    target = Path(path)
    data = content.encode() if isinstance(content, str) else content
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device is written to, never replaced.
            return
        target = target.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lindley-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
