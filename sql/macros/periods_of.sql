-- The numbers of the periods that some years fall in, when [first_year, last_year) is cut up.
create or replace macro $internal.periods_of(years, first_year, last_year, period) as
list_distinct(
    list_transform(
        list_filter(years, lambda y: y >= first_year and y < last_year),
        lambda y: ((y - first_year) // period)::smallint
    )
)
