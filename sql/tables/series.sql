-- One row per source and term that it has seen.
-- counts: Its count in each of the source's periods, such as the rows of years or of days
-- levels: For each regime of periods, the factor that levels its rate with the first regime's
-- mean: Mean of its levelled rate, over the periods that are used; NULL if flat
-- deviation: Population standard deviation of that rate; NULL if flat
create table $internal.series (
    source varchar not null,
    word varchar not null,
    counts bigint[] not null,
    levels double[] not null,
    mean double,
    deviation double
)
