"""A dump's bytes, unpacked, in blocks of whole lines."""

import atexit
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtide.errors import DamagedDump, is_refused_memory

BLOCK_BYTES = 1 << 22
# SQL dumps have the longest real lines, about 1 MB.
MAX_LINE_BYTES = 1 << 24
# Zero bytes after a padded block, so that a scanner may load a whole vector at any of its bytes.
PADDING = 64

_HEAD_BYTES = 512
# A first line with a tab is an n-gram that happens to be markup.
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml)[^\t\n]*(?:\n|$)", re.I)
_BZIP2_END_MARK = 0x177245385090
_EMPTY_BZIP2_STREAMS = re.compile(rb"(?:BZh[1-9]%b\0{4})*" % _BZIP2_END_MARK.to_bytes(6))
_CUT_SHORT = "it is cut short, as by an unfinished download or copy"


def blocks(
    path: Path, size: int = BLOCK_BYTES, *, ends_in_newline: bool = False
) -> Iterator[NDArray[np.uint8]]:
    """Blocks of about `size` bytes that end in a newline; only the last may lack it.

    Each block has its own memory, so it stays valid after the next is read. Bad content raises
    DamagedDump, perhaps only after the last block, and a failure to read raises OSError. An
    unpacked file has no checksum: with `ends_in_newline`, one that lacks it counts as cut short.
    """
    for block in padded_blocks(path, size, ends_in_newline=ends_in_newline):
        yield block[:-PADDING]


def padded_blocks(
    path: Path, size: int = BLOCK_BYTES, *, ends_in_newline: bool = False
) -> Iterator[NDArray[np.uint8]]:
    """As `blocks`, each followed by PADDING zero bytes."""
    rest, is_first = b"", True
    with _opened(path) as stream:
        while True:
            # Reading more as a line grows keeps the copying linear.
            buffer = np.empty(len(rest) + max(size, len(rest)) + PADDING, np.uint8)
            buffer.data[: len(rest)] = rest
            filled = len(rest) + stream.readinto(buffer.data[len(rest) : -PADDING])
            if filled == len(rest):
                break
            end = _after_last_newline(buffer[:filled])
            if is_first and end:
                _refuse_web_page(buffer[: min(end, _HEAD_BYTES)].tobytes())
                is_first = False
            _refuse_long_line(buffer[:filled])
            rest = buffer[end:filled].tobytes()
            if end:
                buffer[end : end + PADDING] = 0
                yield buffer[: end + PADDING]
    if rest:
        if is_first:
            _refuse_web_page(rest[:_HEAD_BYTES])
        if ends_in_newline and path.suffix not in _PACKINGS:
            raise DamagedDump(f"{_CUT_SHORT}: its last line has no end")
        yield np.frombuffer(bytearray(rest + bytes(PADDING)), np.uint8)


def _after_last_newline(text: NDArray[np.uint8]) -> int:
    for stop in range(len(text), 0, -8192):
        start = max(0, stop - 8192)
        if (found := text[start:stop].tobytes().rfind(b"\n")) >= 0:
            return start + found + 1
    return 0


def _refuse_long_line(text: NDArray[np.uint8]) -> None:
    while len(text) > MAX_LINE_BYTES:
        if not (end := _after_last_newline(text[: MAX_LINE_BYTES + 1])):
            raise DamagedDump(f"it has a line of over {MAX_LINE_BYTES:,} bytes")
        text = text[end:]


def _refuse_web_page(head: bytes) -> None:
    if _WEB_PAGE.match(head):
        raise DamagedDump("it is an HTML or XML page, probably a server's error message")


class _PackedFile(io.FileIO):
    """Remembers a failed read, which the unpacking libraries report as if it were bad data."""

    failure: OSError | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        return self._watched(super().read, size)

    def readinto(self, buffer: Any, /) -> int:
        return self._watched(super().readinto, buffer)

    def fileno(self) -> int:
        raise io.UnsupportedOperation("a library must not read around this object")

    def _watched(self, read: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return read(argument)
        except OSError as error:
            self.failure = error
            raise


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """A stream with `readinto`, whose failures become DamagedDump unless the disk is at fault."""
    packing, magic, unpack = _PACKINGS.get(path.suffix, ("", b"", nullcontext))
    with _PackedFile(path) as file:
        head = file.read(_HEAD_BYTES)
        if not head:
            raise DamagedDump("it is empty (0 bytes)")
        _refuse_web_page(head)
        if not magic.startswith(head[: len(magic)]):
            raise DamagedDump(
                f"it is not a {packing} file; if it is unpacked, take {path.suffix} off its name"
            )
        file.seek(0)
        try:
            with unpack(file) as stream:
                yield stream
        except ImportError:
            raise
        except Exception as error:  # each library has several types for bad data, OSError too
            if file.failure:
                raise file.failure from None
            if isinstance(error, DamagedDump) or is_refused_memory(error) or not packing:
                raise
            if isinstance(error, EOFError):
                raise DamagedDump(_CUT_SHORT) from error
            raise DamagedDump(f"its {packing} data are corrupt ({error})") from error


def _gzip(file: _PackedFile) -> AbstractContextManager[Any]:
    from isal import igzip, isal_zlib

    # The reader behind `igzip.open`. It inflates straight into our block, where the file object
    # around it would fill a new bytes object and copy that.
    return nullcontext(isal_zlib._GzipReader(file, igzip.READ_BUFFER_SIZE))


@contextmanager
def _bzip2(file: _PackedFile) -> Iterator[Any]:
    import indexed_bzip2

    # A stream ends in a 48-bit mark, a 32-bit checksum and up to 7 bits of padding. Looking first
    # refuses a cut file at once, and trailing bytes, which the library only warns of on stderr.
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - 11))
    tail = int.from_bytes(file.read(11))
    if all((tail >> shift) % (1 << 48) != _BZIP2_END_MARK for shift in range(32, 40)):
        raise DamagedDump(f"{_CUT_SHORT}: it does not end as bzip2 data do")
    file.seek(0)
    # With one thread the library holds the GIL, and files could not be read side by side.
    with indexed_bzip2.open(file, parallelization=2) as stream:
        # Its threads abort the process if they outlive Python, as under an unfinished generator.
        atexit.register(stream.close)
        try:
            yield stream
        finally:
            atexit.unregister(stream.close)
        end = stream.tell_compressed() // 8
    file.seek(end)
    if not _EMPTY_BZIP2_STREAMS.fullmatch(file.read(min(size - end, BLOCK_BYTES))):
        raise DamagedDump("its bzip2 data are corrupt (a stream has no header)")


@contextmanager
def _zip(file: _PackedFile) -> Iterator[Any]:
    if not zipfile.is_zipfile(file):  # the directory is at the end
        raise EOFError
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if len(members) != 1:
            raise DamagedDump(f"it is a zip of {len(members)} files, where a dump has one")
        with archive.open(members[0]) as stream:
            yield stream


_PACKINGS: dict[str, tuple[str, bytes, Callable[[_PackedFile], AbstractContextManager[Any]]]] = {
    ".gz": ("gzip", b"\x1f\x8b", _gzip),
    ".bz2": ("bzip2", b"BZh", _bzip2),
    ".zip": ("zip", b"PK", _zip),
}
