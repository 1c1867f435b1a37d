-- One row per pair that a command has measured, in order, as the macro pair gives it.
with given as (select * from $measured)

select * exclude (position) from $internal.answers('given')
order by position
