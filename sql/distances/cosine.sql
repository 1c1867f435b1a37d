-- One minus the cosine of two prepared series, which have unit length.
create or replace macro $internal.distance(one, other) as
$internal.clip(1 - list_dot_product(one, other)::double, 0, 2)
