-- One row per lexicon term: its counts and vectors from the page views.
-- word: The term, in lower case
-- title: Its Wikipedia title
-- article: The title, or where it redirects to
-- other_titles: The titles that are the same word, and lead to another article
-- has_views: Whether the article was ever viewed
-- views_reason: Why it lacks a daily series or vector
-- senses: The articles that it may mean, most viewed first
-- counts: Views on each row of days
-- levels: For each regime of days, the factor that levels its views with the first regime's
-- mean: Mean of its scaled and levelled views, over the usable days of the window
-- deviation: Population standard deviation of those views; NULL if flat
-- view_series: The daily series as the metric compares it
-- views: Unit vector of its co-movement in page views
-- sense_series: The daily series of each sense, as the metric compares it
create table $internal.view_terms (
    cohort varchar not null,
    word varchar primary key,
    title varchar not null,
    article varchar not null,
    other_titles varchar[] not null,
    has_views boolean not null,
    views_reason varchar,
    senses varchar[],
    counts bigint[],
    levels double[],
    mean double,
    deviation double,
    view_series float[] using compression uncompressed,
    views float[] using compression uncompressed,
    sense_series float[][] using compression uncompressed
)
