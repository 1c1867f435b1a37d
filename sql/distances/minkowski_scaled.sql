-- The Minkowski distance between two prepared series, for a p at which plain powers overflow.
create or replace macro $internal.distance(one, other) as
-- A list of one item, transformed, gives a name to a value that is then worked out only once.
list_transform(
    [list_max(list_transform(one, lambda x, i: abs(x - other[i])::double))],
    lambda most: most * pow(
        list_sum(
            list_transform(one, lambda x, i: pow(abs(x - other[i]) / greatest(most, 1e-30), $p))
        ),
        1 / $p
    )
)[1]
