import base64
import gzip
import hashlib
from pathlib import Path
from random import Random

import pytest

from tests.download.site import ERROR_PAGE, Reply, answer, drop_after
from tests.shared import DATA, needs_data
from wordtide.sources.web.client import BACK_OFF_SECONDS, DownloadError, NotPublished
from wordtide.sources.web.ratings import RATINGS, RatingsChecksum
from wordtide.sources.web.remote import Checksum, Remote
from wordtide.sources.web.transfer import fetch

NAME = "dump.gz"
BODY, NEW_BODY = (gzip.compress(Random(seed).randbytes(5000), mtime=0) for seed in (0, 1))
ATTEMPTS = len(BACK_OFF_SECONDS) + 1


def md5(body):
    return Checksum("md5", hashlib.md5(body).hexdigest())


@pytest.fixture
def get(site, client, tmp_path):
    site.files[NAME] = BODY

    def run(*faults, **known):
        site.faults[NAME] = list(faults)
        fetch(client, Remote(site.url + NAME, Path(NAME), **known), tmp_path)
        assert [path.name for path in tmp_path.iterdir()] == [NAME]
        return (tmp_path / NAME).read_bytes()

    return run


def ranges(site):
    return [headers["Range"] for _, _, headers in site.requests]


def test_the_user_agent_names_the_tool_and_its_operator(get, site):
    assert get() == BODY
    agent = site.requests[0][2]["User-Agent"]
    assert agent.startswith("wordtide/") and "(operator@example.org)" in agent


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_dropped_connection_is_resumed(get, site, validator):
    site.validator = validator
    assert get(drop_after(1000), drop_after(1000)) == BODY
    assert ranges(site) == [None, "bytes=999-", "bytes=1998-"]


def test_attempts_that_gain_ground_are_not_counted(get):
    assert get(*[drop_after(200)] * 3 * ATTEMPTS) == BODY


def test_a_later_run_resumes_and_no_half_file_looks_done(get, site, tmp_path):
    with pytest.raises(DownloadError, match="503 Service Unavailable, in 7 attempts"):
        get(drop_after(1000), *[answer(503)] * ATTEMPTS)
    assert not (tmp_path / NAME).exists()
    assert (tmp_path / f"{NAME}.part").read_bytes() == BODY[:1000]
    assert get() == BODY
    assert ranges(site)[-1] == "bytes=999-"


def test_a_server_that_ignores_range_starts_the_file_again(get, site):
    site.obeys_range = False
    assert get(drop_after(1000), drop_after(3000)) == BODY


@pytest.mark.parametrize("etag", [None, 'W/"weak"'])
def test_without_a_strong_validator_nothing_is_resumed(get, site, etag):
    site.validator = None
    assert get(drop_after(1000, ETag=etag)) == BODY
    assert ranges(site) == [None, None]


@pytest.mark.parametrize("obeys_if_range", [True, False])
@pytest.mark.parametrize("new", [NEW_BODY, gzip.compress(b"short")], ids=["same size", "shorter"])
def test_a_file_that_changes_between_attempts_is_never_spliced(get, site, obeys_if_range, new):
    def drop_and_change(reply):
        site.files[NAME] = new
        return drop_after(1000)(reply)

    site.obeys_if_range = obeys_if_range
    assert get(drop_and_change) == new


def test_the_wrong_range_is_not_appended(get):
    wrong = answer(206, {"Content-Range": f"bytes 5-{len(BODY) - 1}/{len(BODY)}"}, BODY[5:])
    assert get(drop_after(1000), wrong) == BODY


def test_a_cut_reply_of_no_stated_length_is_noticed_by_the_listed_size(get):
    assert get(drop_after(1000, **{"Content-Length": None}), size=len(BODY)) == BODY


def test_more_bytes_than_were_listed_are_refused(get):
    endless = drop_after(10**6, **{"Content-Length": None})
    with pytest.raises(DownloadError, match="more than the file's 100 bytes"):
        get(*[endless] * ATTEMPTS, size=100)


def test_failures_back_off(get, sleeps):
    assert get(answer(500), answer(502), answer(429), drop_after(0)) == BODY
    assert sleeps == [2, 4, 8, 16]


@pytest.mark.parametrize(
    ("value", "seconds"), [("120", 120), ("Mon, 01 Jan 2024 00:05:00 GMT", 300), ("soon", 2)]
)
def test_retry_after_is_honoured(get, sleeps, value, seconds):
    assert get(answer(429, {"Retry-After": value, "Date": "Mon, 01 Jan 2024 00:00:00 GMT"})) == BODY
    assert sleeps == [seconds]


def test_a_very_long_retry_after_ends_all_requests(get, site, sleeps):
    for _ in range(2):
        with pytest.raises(DownloadError, match="wait of 86,400 s"):
            get(answer(503, {"Retry-After": "86400"}))
    assert (sleeps, len(site.requests)) == ([], 1)


@pytest.mark.parametrize(("status", "error"), [(403, DownloadError), (404, NotPublished)])
def test_a_refusal_is_not_retried(get, site, status, error):
    with pytest.raises(error, match=str(status)):
        get(answer(status))
    assert len(site.requests) == 1


def test_an_error_page_with_status_200_does_not_cost_the_part(get, site):
    assert get(drop_after(1000), answer(200)) == BODY
    assert ranges(site)[-1] == "bytes=999-"


def test_an_unlabelled_error_page_is_never_saved(get, tmp_path):
    with pytest.raises(DownloadError, match="perhaps an error page"):
        get(*[answer(200, {})] * ATTEMPTS)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_file_published_with_its_checksum_is_kept_for_ingest_to_judge(get):
    assert get(answer(200, {}), checksum=md5(ERROR_PAGE)) == ERROR_PAGE


def test_a_wrong_checksum_means_fetching_again(get):
    assert get(answer(200, {}, NEW_BODY), checksum=md5(BODY)) == BODY


def test_a_checksum_that_stays_wrong_leaves_nothing(get, tmp_path):
    with pytest.raises(DownloadError, match="checksum is wrong"):
        get(checksum=md5(NEW_BODY))
    assert list(tmp_path.iterdir()) == []


def test_googles_hash_header_is_verified_even_after_a_later_run_resumes(get, site):
    digest = base64.b64encode(hashlib.md5(BODY).digest()).decode()
    headers = {"x-goog-hash": f"crc32c=n03x6A==, md5={digest}"}
    with pytest.raises(DownloadError):
        get(drop_after(1000, **headers), answer(403))
    assert get(lambda reply: Reply(206, NEW_BODY[999:], reply.headers)) == BODY
    assert ranges(site)[2:] == ["bytes=999-", None]


def test_a_gzip_file_labelled_as_an_encoding_stays_packed(get):
    assert get(lambda reply: Reply(200, BODY, {"Content-Encoding": "gzip"})) == BODY


@pytest.mark.parametrize("path", ["../dump.gz", "/dump.gz", "a/../../dump.gz"])
def test_a_remote_cannot_leave_its_folder(site, path):
    with pytest.raises(ValueError, match="outside"):
        Remote(site.url, Path(path))


def test_the_ratings_checksum_ignores_layout_but_not_content(tmp_path):
    digest = hashlib.sha256(b"cup mug 4.50\nsun tax 0.33\n").hexdigest()

    def matches(text):
        (tmp_path / "ratings").write_bytes(text)
        return RatingsChecksum("sha256", digest).matches(tmp_path / "ratings")

    assert matches(b"Sun\ttax\t0.3333\r\ncup mug 4.5\r\n\r\n")
    assert not any(map(matches, [b"sun tax 0.43\ncup mug 4.5", b"cup mug 4.5", ERROR_PAGE, b""]))


@needs_data
@pytest.mark.parametrize(
    ("name", "copy"), [("EN-MTurk-287.txt", "mturk-287.csv"), ("EN-MC-30.txt", "mc-30.tsv")]
)
def test_the_ratings_checksums_are_those_of_the_real_sets(tmp_path, name, copy):
    (tmp_path / name).write_bytes((DATA / "ratings" / copy).read_bytes().replace(b",", b"\t"))
    assert RatingsChecksum("sha256", RATINGS[name][1]).matches(tmp_path / name)
