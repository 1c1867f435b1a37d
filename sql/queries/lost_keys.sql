-- How many rows of a staged file have a key that the file in its place lacks.
with held as (select hash($key) as key from $earlier),

offered as (select hash($key) as key from $draft)

select count(*) as lost_rows
from held
anti join offered on held.key = offered.key
