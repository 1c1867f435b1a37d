-- The share of random pairs, in percent, that score lower under a measure.
create or replace macro percentile(of_measure, score) as
$internal.percentile_of(
    score,
    (
        -- Renamed, so that an argument called measure is not taken for this table's column.
        select known.known_scores
        from (
            select
                measure as known_measure,
                random_scores as known_scores
            from measures
        ) as known
        where known.known_measure = of_measure
    )
)
