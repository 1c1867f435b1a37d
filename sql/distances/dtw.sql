-- The dynamic time warping distance between two prepared series.
create or replace macro $internal.distance(one, other) as
-- costs[k] is the best path so far on the k-th diagonal of the band. Each step is an
-- anti-diagonal, which meets every other diagonal; list_reduce wants it to be a list as well.
case
    when one is not null and other is not null then sqrt(
        list_reduce(
            -- Steps past the end change nothing. DuckDB 1.4 mixes up rows whose lengths differ.
            list_transform(range(2 * greatest(len(one), $window_years) - 1), lambda s: [s::double]),
            lambda costs, step: list_transform(
                costs,
                lambda best, k: case
                    when (step[1]::bigint + k + $band) % 2 = 0 or step[1] < abs(k - $band - 1)
                        then best
                    else coalesce(
                        least(best, costs[k - 1], costs[k + 1]) + pow(
                            one[(step[1]::bigint + k - $band + 1) // 2]
                            - other[(step[1]::bigint - k + $band + 3) // 2],
                            2
                        ),
                        best
                    )
                end
            ),
            list_transform(
                range(2 * $band + 1), lambda k: case when k = $band then 0 else 'inf'::double end
            )
        )[$band + 1]
    )
end
