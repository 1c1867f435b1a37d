-- The share of random pairs, in percent, that score lower, from a measure's random_scores.
create or replace macro $internal.percentile_of(score, scores) as
case
    when score is not null and len(scores) > 0
        then ($percents::double[])[
            -- The margin keeps rounding from lifting a score above those that equal it.
            greatest(1, len(list_filter(scores, lambda s: s + 1e-5 * abs(s) < score)))
        ]
end
