from datetime import date

import pytest

from wordtide.errors import WordtideError
from wordtide.inputs.layout import Layout
from wordtide.inputs.series import read_series


def series(path, **options):
    found = read_series(path, Layout(**options))
    is_yearly = all((day.month, day.day) == (1, 1) for day in found.days)
    points = [day.year if is_yearly else day.isoformat() for day in found.days]
    return [each for each in zip(points, found.values, strict=True) if each[1] is not None]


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
        "year,n\n1900/01,1234.5\n1901/02,0\n1903/04,(2)\n\nSource: the census\n",
        "Source,Bank\n\nCountry,Code,1900,1901,1902,1903,\nPeru,PER,1234.5,0,,-2,\n",
        "Name,1903 [YR1903],1902 [YR1902],1901 [YR1901],1900 [YR1900]\nPeru,-2,..,0,1234.5\n",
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
        ("month,value\nJan,1\nFeb,2\n", "line 2: 'Jan' is not a year or a date"),
        ("1900;1.5\n1901;2.5\n1902;2,5\n", "line 3: .*decimal mark"),
        ("year,value\n1900,5\n1901,1,234\n", "line 3: .*quotes around"),
        ("year,value\n1900,\n1901,NA\n", "no values"),
    ],
)
def test_a_faulty_series_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(WordtideError, match=message):
        series(saved(content))


@pytest.mark.parametrize(
    ("unit", "first", "second"),
    [
        ("month", "2024-01", "2024-04"),
        ("month", "2024M01", "2024M04"),
        ("month", "Jan-24", "Apr-24"),
        ("month", "January 2024", "April 2024"),
        ("month", "2024 JAN", "2024 APR"),
        ("month", "1/2024", "4/2024"),
        ("month", "202401", "202404"),
        ("quarter", "2024Q1", "2024-Q2"),
        ("quarter", "Q1 2024", "Q2 2024"),
        ("week", "2024-W01", "2024-W14"),
    ],
)
def test_a_month_quarter_or_week_is_read_as_its_first_day(saved, unit, first, second):
    found = read_series(saved(f"when,n\n{first},5\n{second},6\n"), Layout())
    assert (found.unit, found.days) == (unit, [date(2024, 1, 1), date(2024, 4, 1)])


def test_the_year_and_month_may_have_a_column_each(saved):
    path = saved("Year,Month,Sales\n2024,12,5\n2024,2,6\n")
    assert series(path) == [("2024-02-01", 6), ("2024-12-01", 5)]
    path = saved("Year,Quarter,Sales\n2024,Q4,5\n2024,2,6\n")
    assert series(path) == [("2024-04-01", 6), ("2024-10-01", 5)]
    assert series(saved("Year,Month,Peak\n1900,May,5\n1901,June,6\n")) == [(1900, 5), (1901, 6)]


def test_google_trends_below_one_is_a_half(saved):
    path = saved("Category: All\n\nWeek,flu: (Peru)\n2024-01-07,<1\n2024-01-14,<1\n2024-01-21,9\n")
    assert [value for _, value in series(path)] == [0.5, 0.5, 9]


@pytest.mark.parametrize(
    "content",
    [
        "Entity,Code,Year,Value\n"
        + "".join(f"Chad,TCD,{1900 + n},{n}\nPeru,PER,{1900 + n},{5 + n}\n" for n in range(3)),
        "Entity,1900,1901,1902\nChad,0,1,2\nPeru,5,6,7\n",
    ],
)
def test_one_of_several_entities_is_chosen_by_an_option(saved, content):
    with pytest.raises(WordtideError, match=r"'Chad', 'Peru'.*--entity"):
        series(saved(content))
    assert series(saved(content), entity=("peru",)) == [(1900, 5), (1901, 6), (1902, 7)]
    with pytest.raises(WordtideError, match="no row for --entity 'Mali'"):
        series(saved(content), entity=("Mali",))


@pytest.mark.parametrize("code", ["-999999", "-99.99", "9999", "-888", "-1", "1e20"])
def test_a_code_for_no_value_is_never_taken_for_one_unasked(saved, code):
    values = [12, code, 15, 11, code, 19]
    path = saved("".join(f"{year},{value}\n" for year, value in enumerate(values, 1900)))
    with pytest.raises(WordtideError, match=f"line 2: {code} .*--missing-code {code}"):
        series(path)
    assert series(path, missing_code=code) == [(1900, 12), (1902, 15), (1903, 11), (1905, 19)]
    assert series(path, missing_code="none")[1] == (1901, float(code))


def test_a_second_code_is_asked_about_too(saved):
    path = saved("1900,5\n1901,-32768\n1902,6\n1903,-99\n1904,8\n")
    with pytest.raises(WordtideError, match="-99 looks like a code"):
        series(path, missing_code=("-32768",))
    assert series(path, missing_code=("-32768", "-99")) == [(1900, 5), (1902, 6), (1904, 8)]


@pytest.mark.parametrize("values", [[0, 3, 99, 1], [900, 999, 950, 930], [-1, 0, -1, 4, 2]])
def test_ordinary_extremes_are_values(saved, values):
    path = saved("".join(f"{year},{value}\n" for year, value in enumerate(values, 1900)))
    assert [value for _, value in series(path)] == values
