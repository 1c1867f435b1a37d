-- A series that is not flat, as the build's metric compares it: ranked, centred and scaled.
create or replace macro $internal.prepared(series) as
-- A list of one item, transformed, gives a name to a value that is then worked out only once.
list_transform(
    list_transform(
        [
            case
                when $is_ranked
                    then
                        list_transform(
                            series,
                            lambda v: list_sum(
                                list_transform(series, lambda w: sign(v - w))
                            )::double
                        )
                else series
            end
        ],
        lambda raw: list_transform(
            raw, lambda v: v - case when $is_centred then list_avg(raw) else 0 end
        )
    ),
    lambda centred: list_transform(
        centred,
        lambda v: v
        / sqrt(list_dot_product(centred, centred) / case when $is_unit then 1 else len(centred) end)
    )
)[1]
