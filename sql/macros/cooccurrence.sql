-- Always one row: in how many periods of [first_year, last_year) two terms stood side by side.
-- periods: The periods that have a year with a total; a last, shorter one counts as one
-- periods_together: Those in which the words stood side by side, in either order
-- score: periods_together over periods
-- is_partial: Whether a shard that is not loaded could raise the score
-- reason: Why the score is NULL
create or replace macro cooccurrence(a, b, first_year, last_year, period) as table
-- The arguments are bound first, without aliases: a column or alias would capture their names.
-- noqa: disable=LT02
with asked (word_a, word_b, from_year, until_year, length) as not materialized (
    select
        $internal.word_of(a),
        $internal.word_of(b),
        first_year,
        last_year,
        case when period >= 1 then period else error('A period is at least 1 year.') end
),

counted as not materialized (
    select
        $internal.periods_of($years, asked.from_year, asked.until_year, asked.length) as known,
        $internal.periods_of(
            list_concat(forward.years, backward.years),
            asked.from_year,
            asked.until_year,
            asked.length
        ) as together,
        coalesce(forward.years, backward.years) is not null as is_seen,
        books_a.all_matches is not null and books_b.all_matches is not null as are_known,
        books_a.has_all_bigrams and books_b.has_all_bigrams as is_complete,
        [
            case
                when books_a.word is null then $internal.why_unknown(asked.word_a) else
                    books_a.bigrams_reason
            end,
            case
                when books_b.word is null then $internal.why_unknown(asked.word_b) else
                    books_b.bigrams_reason
            end
        ] as reasons
    from asked
    left join $internal.terms as books_a on asked.word_a = books_a.word
    left join $internal.terms as books_b on asked.word_b = books_b.word
    left join bigrams as forward
        on asked.word_a = forward.first_word and asked.word_b = forward.second_word
    left join bigrams as backward
        on asked.word_b = backward.first_word and asked.word_a = backward.second_word
),

judged as not materialized (
    select
        len(known) as periods,
        $internal.periods_seen(
            len(list_intersect(together, known)), is_seen, are_known, is_complete
        ) as periods_together,
        is_complete,
        reasons
    from counted
)

select
    periods,
    periods_together,
    periods_together / nullif(periods, 0) as score,
    periods_together is not null and not is_complete as is_partial,
    case
        when periods = 0 then 'no year of the window has a total'
        when periods_together is null then $internal.sentences(reasons)
    end as reason
from judged
