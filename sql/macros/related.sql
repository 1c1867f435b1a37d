-- One row per neighbour of a lexicon term, best first, for k up to the setting lexicon.neighbours.
--     The term's own inflections are left out, unless inflections is true.
create or replace macro related(word, k := 10, measure := $default_measure, inflections := false)
as table
-- The arguments are bound first, without aliases: a column or alias would capture their names.
-- noqa: disable=LT02
with asked (asked_word, asked_k, keeps_inflections, asked_measure) as not materialized (
    select
        $internal.word_of(word),
        k,
        inflections,
        case
            when list_contains($stored, lower(measure)) then lower(measure)
            else error(
                concat('There are no stored neighbours under ', measure, '. Choose from ', $listed)
            )
        end
),

ranked as not materialized (
    select
        case when asked.keeps_inflections then stored.rank else stored.plain_rank end as rank,
        stored.neighbour,
        stored.score,
        asked.asked_k,
        asked.asked_measure
    from asked
    inner join $internal.neighbour_rows as stored
        on asked.asked_word = stored.word and asked.asked_measure = stored.measure
)

select
    ranked.rank,
    ranked.neighbour,
    ranked.score,
    $internal.percentile_of(ranked.score, measures.random_scores) as percentile
from ranked
inner join measures on ranked.asked_measure = measures.measure
where ranked.rank <= least(ranked.asked_k, $k)
order by ranked.rank
