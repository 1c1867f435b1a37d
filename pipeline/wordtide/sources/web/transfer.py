"""One file: fetched into NAME.part, resumed where that is safe, verified, then renamed."""

import base64
import re
from collections.abc import Callable
from pathlib import Path

import httpx

from wordtide.sources.web.client import Client, TryAgain, declared_length, refuse_web_page
from wordtide.sources.web.remote import Checksum, Remote
from wordtide.system.atomic import move_into_place

# How a file of each kind begins. The others are Ngram totals: a header, or a year's counts.
_BEGINNINGS = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh", ".zip": rb"PK"}
_TOTALS_BEGINNING = rb"\s*(#|\d+[,\t])"


def fetch(
    client: Client, remote: Remote, folder: Path, advance: Callable[[float], None] = lambda _: None
) -> None:
    """Bring `remote` to its place below `folder`. `advance` is given the bytes gained.

    Raises DownloadError, and leaves what can be resumed.
    """
    transfer = _Transfer(client, remote, folder / remote.path, advance)
    client.retrying(remote.url, transfer.attempt)


def unfinished(target: Path) -> Path:
    return target.with_name(f"{target.name}.part")


class _Transfer:
    def __init__(
        self, client: Client, remote: Remote, target: Path, advance: Callable[[float], None]
    ) -> None:
        self.client, self.remote, self.target, self.advance = client, remote, target, advance
        self.draft = unfinished(target)
        # Two lines: the version of the file that the draft is from, and its MD5 if that was sent.
        self.validator = target.with_name(f"{target.name}.part.validator")
        self.md5 = ""
        self.furthest = 0

    def attempt(self) -> None:
        furthest = self.furthest
        try:
            self._receive()
        except TryAgain as error:
            error.has_advanced = self.furthest > furthest and self.validator.exists()
            raise
        self._verify(self.remote.checksum or (Checksum("md5", self.md5) if self.md5 else None))
        move_into_place(self.draft, self.target)
        self.validator.unlink(missing_ok=True)

    def _receive(self) -> None:
        start, headers = 0, {}
        if self.draft.exists() and self.validator.exists():
            # Asking again for the last byte keeps the range valid when the draft is already whole.
            start = max(0, self.draft.stat().st_size - 1)
            saved = self.validator.read_text(encoding="ascii", errors="replace")
            version, _, self.md5 = saved.partition("\n")
            if start and _is_validator(version):
                headers = {"Range": f"bytes={start}-", "If-Range": version}
        with self.client.open(self.remote.url, headers=headers) as response:
            if response.status_code == 200:
                refuse_web_page(response)
                start, size = 0, declared_length(response)
                self._check_size(size)
                self._start_afresh(response)
            else:
                size = self._size_if_continued(response, headers)
                self._check_size(size)
            self._write(response, start, self.remote.size if size is None else size)

    def _check_size(self, size: int | None) -> None:
        if size is not None and self.remote.size not in (None, size):
            raise TryAgain(f"the server offers {size:,} bytes, but listed {self.remote.size:,}")

    def _start_afresh(self, response: httpx.Response) -> None:
        self._discard()
        self.draft.parent.mkdir(parents=True, exist_ok=True)
        self.draft.touch()
        self.md5 = _google_md5(response)
        if version := _validator_of(response):
            self.validator.write_text(f"{version}\n{self.md5}", encoding="ascii")

    def _size_if_continued(self, response: httpx.Response, asked: dict[str, str]) -> int:
        """The whole file's size, if this is the rest of the same version of it."""
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        # Some servers obey Range but not If-Range.
        is_same = _validator_of(response) in (None, asked.get("If-Range"))
        if not (sent and is_same and asked.get("Range") == f"bytes={sent[1]}-"):
            self._discard()
            raise TryAgain("the file changed on the server, or the wrong part of it was sent")
        return int(sent[2])

    def _write(self, response: httpx.Response, at: int, size: int | None) -> None:
        with self.draft.open("r+b") as file:
            file.seek(at)
            for chunk in response.iter_raw():
                self.client.check_running(self.remote.url)
                at += file.write(chunk)
                if size is not None and at > size:
                    self._discard()
                    raise TryAgain(f"the server sent more than the file's {size:,} bytes")
                if at > self.furthest:
                    self.advance(at - self.furthest)
                    self.furthest = at
        if size is not None and at < size:
            raise TryAgain(f"the connection ended after {at:,} of {size:,} bytes")

    def _verify(self, checksum: Checksum | None) -> None:
        if checksum:
            # A match is enough. Wikimedia publishes a few damaged files with their checksums;
            # ingest remembers those, so they are not fetched again.
            cause = None if checksum.matches(self.draft) else "its checksum is wrong"
        else:
            beginning = _BEGINNINGS.get(self.target.suffix, _TOTALS_BEGINNING)
            with self.draft.open("rb") as file:
                is_right = re.match(beginning, file.read(64))
            cause = None if is_right else "the server sent something else, perhaps an error page"
        if cause:
            self._discard()
            raise TryAgain(cause)

    def _discard(self) -> None:
        self.validator.unlink(missing_ok=True)
        self.draft.unlink(missing_ok=True)


def _validator_of(response: httpx.Response) -> str | None:
    offered = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    return next(filter(_is_validator, offered), None)


def _is_validator(text: str) -> bool:
    """If-Range takes a date or an entity tag, but not a weak one."""
    return bool(re.fullmatch(r"[!-~][ -~]*", text)) and not text.startswith("W/")


def _google_md5(response: httpx.Response) -> str:
    """Google Cloud Storage sends a file's MD5 with the whole of it, but not always with a range."""
    found = re.search(r"md5=([A-Za-z0-9+/]{22}==)", response.headers.get("x-goog-hash", ""))
    stored = response.headers.get("x-goog-stored-content-encoding", "identity")
    if not found or stored != "identity":  # the hash is of bytes other than those sent
        return ""
    return base64.b64decode(found[1]).hex()
