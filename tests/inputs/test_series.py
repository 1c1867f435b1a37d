from datetime import date

import pytest

from wordtide.errors import WordtideError
from wordtide.inputs.layout import Layout
from wordtide.inputs.series import read_series


def series(path, **options):
    found = read_series(path, Layout(**options))
    points = [date.fromordinal(p).isoformat() if found.is_daily else p for p in found.points]
    return list(zip(points, found.values.tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "1900,1234.5\n1901,0\n1903,-2\n",
        "Deaths\nSource,census\n\nYear,Deaths\n1903,-2\n1902,\n1900,1234.5\n1901,0\n1899,NA\n",
        "1899,\n1900,1234.5\n1901,0\n1903,-2\nTotal,1232.5\n",
        "Jahr;Tote\n1900;1.234,5\n1901;0\n1903;−2\n",
        'year,n\n1900,"1,234.5"\n1901,0\n1903,-2\n',
        "1900\t1\u00a0234,5\n1901\t0\n1903\t-2\n",
        "# year value\n1900.0 1.2345e3\n1901.0 0\n1903.0 -2\n",
        ",place,n,year\n0,Peru,1234.5,1900\n1,Peru,0,1901\n2,Peru,-2,1903\n",
        "DATE,GDP\n1900-01-01,1234.5\n1901-01-01,0\n1902-01-01,.\n1903-01-01,-2\n",
    ],
)
def test_yearly_values_come_sorted_and_an_empty_one_is_not_zero(saved, content):
    assert series(saved(content)) == [(1900, 1234.5), (1901, 0.0), (1903, -2.0)]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y%m%d00", "%Y-%m-%dT23:00:00-05:00"),
        *("%d/%m/%Y", "%m/%d/%Y 0:00", "%m/%d/%y", "%d.%m.%Y"),
        *("%d %b %Y", "%d-%b-%y", '"%B %d, %Y"', '"%a, %d %B %Y"'),
    ],
)
def test_usual_spellings_of_a_date_are_read(saved, spelling):
    path = saved(f"when,n\n{date(2024, 2, 1):{spelling}},5\n{date(2024, 2, 13):{spelling}},6\n")
    assert series(path) == [("2024-02-01", 5.0), ("2024-02-13", 6.0)]


def test_the_order_of_day_and_month_is_never_guessed(saved):
    path = saved("01/01/2024,4\n01/02/2024,5\n")
    with pytest.raises(WordtideError, match=r"line 2: '01/02/2024'.*--day-first or --month-first"):
        series(path)
    assert series(path, day_first=True)[1] == ("2024-02-01", 5.0)
    assert series(path, day_first=False)[1] == ("2024-01-02", 5.0)


def test_a_mark_that_could_be_for_thousands_is_never_guessed(saved):
    path = saved("1900;12\n1901;1.234\n")
    with pytest.raises(WordtideError, match=r"line 2: '1.234'.*--decimal"):
        series(path)
    assert series(path, decimal="point")[1] == (1901, 1.234)
    assert series(path, decimal="comma")[1] == (1901, 1234.0)
    assert series(saved("1900,12\n1901,1.234\n"))[1] == (1901, 1.234)


def test_two_columns_of_values_need_an_option(saved):
    path = saved("year,wheat,rye\n1900,5,7\n1901,6,9\n")
    with pytest.raises(WordtideError, match=r"'wheat', 'rye'.*--columns"):
        series(path)
    assert series(path, columns=("year", "rye")) == [(1900, 7.0), (1901, 9.0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("war,peace\n", "holds no series"),
        ("1900,1\n1901,2\n1900,3\n", "line 3: '1900' repeats line 1"),
        ("1900,1\n1901,2\n1902-01-05,3\n", "line 3: .*years throughout"),
        ("2023-02-27,1\n2023-02-28,1\n2023-02-29,3\n", "line 3: .*not a year or a date"),
        ("13/01/2024,1\n14/01/2024,1\n01/15/2024,3\n", "line 3: .*does not suit"),
        ("date,n\n45292,1\n45293,2\n", "line 2: .*Format the column as dates"),
        ("month,value\n2024-01,1\n2024-02,2\n", "line 2: .*years or dates"),
        ("1900;1.5\n1901;2.5\n1902;2,5\n", "line 3: .*decimal mark"),
        ("year,value\n1900,5\n1901,1,234\n", "line 3: .*quotes around"),
        ("year,value\n1900,\n1901,NA\n", "no values"),
    ],
)
def test_a_faulty_series_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(WordtideError, match=message):
        series(saved(content))
