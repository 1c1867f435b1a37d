"""Page view dumps, read a line at a time with regular expressions."""

import calendar
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from urllib.parse import unquote_to_bytes

NUMBER = rb"\d{1,12}"
HOURS = rb"(?:[A-X](?:%s|\?))+" % NUMBER
EZ_DAY = rb"[A-_](?:\*\?|%s)" % HOURS
HOURLY = re.compile(rb"(.*) (%s) \d+" % NUMBER)
EZ = re.compile(rb"(.*) (%s) ([^ ]+)" % NUMBER)
COMPLETE = re.compile(
    rb"(.*?)(?: (?:\d+|null))? (desktop|mobile-web|mobile-app) (%s) ((?:[A-_]%s)+)"
    % (NUMBER, NUMBER)
)
HEADER = re.compile(rb"# In this file data are missing for (hour|day)\(s\)(.*)")
MIDNIGHT = datetime.min.time()


@dataclass
class Reading:
    views: Counter = field(default_factory=Counter)  # by (title, day, "desktop" or "mobile")
    lines: Counter = field(default_factory=Counter)  # by "kept", "filtered" or "rejected"
    missing: set = field(default_factory=set)  # the starts of hours
    letters: set = field(default_factory=set)  # of the kept lines of pageview_complete
    has_mobile: bool = False
    is_extrapolated: bool = False


def title(raw, is_escaped):
    """The article's title, or None if no article can have it."""
    if is_escaped:
        raw = unquote_to_bytes(raw)
    elif re.fullmatch(rb'"(?:[^"\\]|\\["\\])*"', raw) and re.search(rb'[" ]', raw[1:-1]):
        raw = re.sub(rb"\\(.)", rb"\1", raw[1:-1])
    try:
        text = raw.decode().replace(" ", "_")
    except UnicodeDecodeError:
        return None
    if len(text[:1].title()) == 1:
        text = text[0].title() + text[1:]
    if text in ("", "-") or len(text.encode()) > 255 or re.search("[\0-\x1f\x7f]", text):
        return None
    return text


def read(data, source, first_day, is_monthly, wiki):
    """Every whole line of a dump's unpacked bytes."""
    reading = Reading()
    for line in data.removeprefix(b"\xef\xbb\xbf").split(b"\n")[:-1]:
        fate = _line(line.removesuffix(b"\r"), reading, source, first_day, is_monthly, wiki)
        reading.lines[fate] += 1
    return reading


def _line(line, reading, source, first_day, is_monthly, wiki):
    is_ez, is_complete = source == "pagecounts-ez", source == "pageview_complete"
    if is_ez and line.startswith(b"#"):
        _header(line, reading, first_day, is_monthly)
        return "filtered"
    codes = {wiki + (".z" if is_ez else ""): "desktop", f"{wiki}.m": "mobile"}
    codes = {f"{wiki}.wikipedia": None} if is_complete else {**codes, f"{wiki}.zero": "mobile"}
    code, space, rest = line.partition(b" ")
    if not space or code.decode("latin-1") not in codes:
        return "filtered" if re.search(rb"[\d?,]\Z" if is_ez else rb"\d\Z", line) else "rejected"
    access = codes[code.decode()]
    if is_ez:
        row = _ez(rest, access, reading, first_day, is_monthly)
    elif is_complete:
        row = _complete(rest, first_day, is_monthly)
    else:
        found = HOURLY.fullmatch(rest)
        row = found and (found[1], access, [(first_day, int(found[2]))])
    if not row:
        return "rejected"
    raw, access, counts = row
    is_escaped = source.startswith("pagecounts") or (is_complete and first_day.year < 2016)
    if (name := title(raw, is_escaped)) is None:
        return "filtered"
    reading.letters.update(re.findall(rb"[A-_]", rest.split(b" ")[-1]) if is_complete else ())
    reading.has_mobile |= access == "mobile"
    for day, count in counts:
        if count:
            reading.views[name, day, access] += count
    return "kept"


def day_count(first_day, is_monthly):
    return calendar.monthrange(first_day.year, first_day.month)[1] if is_monthly else 1


def ez_hour(first_day, day, hour):
    return datetime.combine(first_day, MIDNIGHT) + timedelta(days=day, hours=hour - 1)


def _header(line, reading, first_day, is_monthly):
    found = HEADER.match(line)
    if not found or (found[1] == b"day") != is_monthly:
        return
    reading.is_extrapolated = True
    for number in map(int, re.findall(rb"\b\d\d?\b", found[2])):
        if is_monthly and 1 <= number <= day_count(first_day, True):
            reading.missing |= {ez_hour(first_day, number - 1, hour) for hour in range(24)}
        elif not is_monthly and number < 24:
            reading.missing.add(ez_hour(first_day, 0, number))


def _ez(rest, access, reading, first_day, is_monthly):
    found = EZ.fullmatch(rest)
    grammar = rb"%s(?:,%s)*,?" % (EZ_DAY, EZ_DAY) if is_monthly else HOURS
    if not found or not re.fullmatch(grammar, found[3]):
        return None
    counts, missing = [], set()
    for group in found[3].rstrip(b",").split(b",") if is_monthly else [b"A" + found[3]]:
        day = group[0] - 65
        if day >= day_count(first_day, is_monthly):
            return None
        if group[1:] == b"*?":
            missing |= {ez_hour(first_day, day, hour) for hour in range(24)}
        for letter, count in re.findall(rb"([A-X])(\d+|\?)", group[1:]):
            start = ez_hour(first_day, day, letter[0] - 65)
            if count == b"?":
                missing.add(start)
            else:
                counts.append((start.date(), int(count)))
    if not (missing or reading.is_extrapolated) and sum(n for _, n in counts) != int(found[2]):
        return None
    reading.missing |= missing
    return found[1], access, counts


def _complete(rest, first_day, is_monthly):
    if not (found := COMPLETE.fullmatch(rest)):
        return None
    pairs = [(mark[0] - 65, int(n)) for mark, n in re.findall(rb"([A-_])(\d+)", found[4])]
    marks = day_count(first_day, True) if is_monthly else 24
    if max(mark for mark, _ in pairs) >= marks or sum(n for _, n in pairs) != int(found[3]):
        return None
    counts = [(first_day + timedelta(mark if is_monthly else 0), n) for mark, n in pairs]
    return found[1], "desktop" if found[2] == b"desktop" else "mobile", counts


def period_days(reading, source, first_day, is_monthly):
    """By day: the hours covered, desktop views, mobile views, and whether mobile is counted."""
    hours = {}
    for number in range(24 * day_count(first_day, is_monthly)):
        start = ez_hour(first_day, 0, number + (source != "pagecounts-ez"))
        if start not in reading.missing and (reading.lines or source != "pagecounts-ez"):
            hours.setdefault(start.date(), []).append(start.hour)
    if not is_monthly and len(reading.letters) >= 6 and reading.views.total() >= 10_000:
        hours = {first_day: sorted(letter[0] - 65 for letter in reading.letters)}
    totals = Counter()
    for (_, day, access), count in reading.views.items():
        totals[day, access] += count
    days = {}
    for day, covered in hours.items():
        has_mobile = reading.has_mobile
        if source == "pageview_complete":
            has_mobile = day >= date(2016, 1, 1) or totals[day, "mobile"] > 0
        days[day] = (covered, totals[day, "desktop"], totals[day, "mobile"], has_mobile)
    return days
