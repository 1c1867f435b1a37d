"""Polite HTTP: who is asking, how many connections, and when to try again."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
import tenacity

from wordtide.errors import WordtideError
from wordtide.system.version import __version__

Value = TypeVar("Value")

# Wikimedia allows one IP address three. This leaves one for whatever else the machine fetches.
CONNECTIONS = 2
BACK_OFF_SECONDS = (2, 4, 8, 16, 32, 64)
ATTEMPTS = len(BACK_OFF_SECONDS) + 1
MAX_RETRY_AFTER_SECONDS = 3600
# After this many addresses have failed in a row, the fault is not in the files.
MAX_FAILURES_IN_A_ROW = 4
TIMEOUT_SECONDS = 60
# A month's listing of hourly files is about 200 kB.
MAX_TEXT_BYTES = 1 << 24


class DownloadError(WordtideError):
    """An address could not be fetched, and trying again now would not help."""


class NotPublished(DownloadError):
    """The server has no such file."""


class TryAgain(Exception):
    """One attempt failed. `has_advanced` says that it got further than any before it."""

    def __init__(self, cause: str, wait: float | None = None, has_advanced: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.has_advanced = wait, has_advanced


class Client(httpx.Client):
    def __init__(self, contact: str | None = None) -> None:
        operator = f" ({contact})" if contact else ""
        super().__init__(
            headers={
                "User-Agent": f"wordtide/{__version__}{operator} httpx/{httpx.__version__}",
                # Ranges, sizes and checksums all refer to the file as it is stored.
                "Accept-Encoding": "identity",
            },
            limits=httpx.Limits(max_connections=CONNECTIONS),
            timeout=httpx.Timeout(TIMEOUT_SECONDS, pool=None),
            follow_redirects=True,
        )
        self._pause = threading.Lock()  # held while the server has asked us to wait
        self._failures_in_a_row = 0
        self.stop_cause: str | None = None  # once set, no more requests are made

    def retrying(self, url: str, attempt: Callable[[], Value]) -> Value:
        """Call `attempt` until it does not raise TryAgain. Raises DownloadError."""
        try:
            value = self._patience(url)(attempt)
        except NotPublished:
            raise
        except (TryAgain, DownloadError) as error:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW and not self.stop_cause:
                self.stop_cause = f"{MAX_FAILURES_IN_A_ROW} files failed in a row"
            spent = f"{url}: {error}, in {ATTEMPTS} attempts. Run the command again later."
            raise (DownloadError(spent) if isinstance(error, TryAgain) else error) from None
        self._failures_in_a_row = 0
        return value

    def _patience(self, url: str) -> tenacity.Retrying:
        """Back off after each failure, or for as long as the server asks."""
        failure = TryAgain("")

        def before(_: tenacity.RetryCallState) -> None:
            with self._pause:
                self.check_running(url)

        def after(state: Any) -> None:
            nonlocal failure
            failure = state.outcome.exception()
            if failure.has_advanced:
                state.attempt_number = 1
            if failure.wait and failure.wait > MAX_RETRY_AFTER_SECONDS:
                self.stop_cause = f"the server asks for a wait of {failure.wait:,.0f} s"
                self.check_running(url)

        def sleep(seconds: float) -> None:
            with nullcontext() if failure.wait is None else self._pause:
                time.sleep(max(failure.wait or 0, seconds))

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TryAgain),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_chain(*map(tenacity.wait_fixed, BACK_OFF_SECONDS)),
            before=before,
            after=after,
            sleep=sleep,
            reraise=True,
        )

    def check_running(self, url: str) -> None:
        if self.stop_cause:
            raise DownloadError(f"{url}: stopped, as {self.stop_cause}. Try again later.")

    @contextmanager
    def open(
        self, url: str, method: str = "GET", headers: dict[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """One attempt's response, with status 200, 206 or 416 and its body unread."""
        try:
            with self.stream(method, url, headers=headers) as response:
                _check_status(url, response)
                yield response
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise DownloadError(f"{url}: {error} Check [download] in settings.toml.") from None
        except httpx.RequestError as error:
            raise TryAgain(f"the connection failed ({error or type(error).__name__})") from None

    def read(self, url: str, parse: Callable[[str], Value]) -> Value | None:
        """A small text, parsed; None if there is none. `parse` raises TryAgain on an error page."""

        def attempt() -> Value:
            body = bytearray()
            with self.open(url) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_TEXT_BYTES:
                        raise DownloadError(f"{url} is over {MAX_TEXT_BYTES:,} bytes: no listing.")
            return parse(body.decode(errors="replace"))

        try:
            return self.retrying(url, attempt)
        except NotPublished:
            return None

    def size_of(self, url: str) -> int | None:
        """A file's size, if the server tells. Raises NotPublished."""

        def attempt() -> int | None:
            with self.open(url, "HEAD") as response:
                refuse_web_page(response)
                response.read()  # or the connection would not be used again
                return declared_length(response)

        return self.retrying(url, attempt)


def declared_length(response: httpx.Response) -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


def refuse_web_page(response: httpx.Response) -> None:
    if response.headers.get("Content-Type", "").lower().startswith("text/html"):
        raise TryAgain("the server sent a web page in place of the file")


def _check_status(url: str, response: httpx.Response) -> None:
    status = response.status_code
    if status in (200, 206) or (status == 416 and "Range" in response.request.headers):
        return
    answer = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if status in (404, 410):
        raise NotPublished(f"{url}: {answer}. Check [download] in settings.toml.")
    if status in (408, 429) or status >= 500:
        raise TryAgain(answer, _retry_after(response))
    raise DownloadError(f"{url}: {answer}. Check the address and contact under [download].")


def _retry_after(response: httpx.Response) -> float | None:
    """Retry-After holds seconds or a date. A date is read by the server's clock, not ours."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    if until := _http_date(value):
        now = _http_date(response.headers.get("Date", "")) or datetime.now(UTC)
        return (until - now).total_seconds()
    return None


def _http_date(text: str) -> datetime | None:
    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC)
    except ValueError:
        return None
