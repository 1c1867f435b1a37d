-- The Minkowski distance between two prepared series.
create or replace macro $internal.distance(one, other) as
pow(
    list_sum(list_transform(one, lambda x, i: pow(abs(x - other[i])::double, $p))),
    1 / $p
)
