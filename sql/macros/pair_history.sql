-- One row per window of width years, every step years, with the series standardised inside it.
-- first_year: The window's first year
-- last_year: Its last year, inclusive
-- twsr_books: TWSR within the window; NULL if a series is flat there
-- pearson: The correlation of the two yearly series within the window
-- periods: The window's co-occurrence periods that have a total
-- periods_together: Those in which the words stood side by side
-- cooccurrence: periods_together over periods
create or replace macro pair_history(a, b, width := 50, step := 10, period := $period) as table
-- The arguments are bound first, without aliases: a column or alias would capture their names.
-- noqa: disable=LT02
with asked (term_a, term_b, span, stride, period_years) as (
    select
        $internal.word_of(a),
        $internal.word_of(b),
        case when width >= 2 then width else error('A window is at least 2 years wide.') end,
        case when step >= 1 then step else error('A step is at least 1 year.') end,
        period
),

starts as (
    select
        *,
        -- The last window is the first to reach the last year, and may be shorter.
        unnest(
            range($first_year, greatest($first_year + 1, $last_year - span + 1 + stride), stride)
        ) as window_start
    from asked
),

windows as (
    select
        *,
        least(window_start + span - 1, $last_year) as window_end
    from starts
    where window_start <= $last_year
),

shares as (
    select
        windows.window_start,
        years.year,
        books_a.counts[years.position] / years.total_matches as share_a,
        books_b.counts[years.position] / years.total_matches as share_b
    from windows
    inner join years on years.year between windows.window_start and windows.window_end
    inner join $internal.series as books_a on windows.term_a = books_a.word
    inner join $internal.series as books_b on windows.term_b = books_b.word
    where books_a.source = 'books' and books_b.source = 'books'
),

series as (
    select
        window_start,
        list(share_a order by year) as series_a,
        list(share_b order by year) as series_b,
        corr(share_a, share_b) as pearson
    from shares
    group by window_start
    having min(share_a) < max(share_a) and min(share_b) < max(share_b)
),

prepared as (
    select
        window_start,
        pearson,
        $internal.prepared(series_a) as prepared_a,
        $internal.prepared(series_b) as prepared_b,
        2 * pow(len(series_a), $bound_power) as bound
    from series
)

select
    windows.window_start as first_year,
    windows.window_end as last_year,
    $internal.clip(
        10 * (1 - $internal.distance(prepared.prepared_a, prepared.prepared_b) / prepared.bound),
        0,
        10
    ) as twsr_books,
    prepared.pearson,
    together.periods,
    together.periods_together,
    together.score as cooccurrence
from windows
left join prepared on windows.window_start = prepared.window_start
cross join
    cooccurrence(
        windows.term_a,
        windows.term_b,
        windows.window_start,
        windows.window_end + 1,
        windows.period_years
    ) as together
order by windows.window_start
