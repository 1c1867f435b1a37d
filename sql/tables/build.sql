-- One row: this build.
-- id: The name of its folder below builds/
-- built_at: When it was made, in UTC
-- version: The release of wordtide that made it
-- format_version: The warehouse format
-- is_sample: Whether it comes from the bundled sample
-- note: What the sample is, if so
-- corpus: The Ngram corpus
-- release: The Ngram release
-- wiki: The Wikipedia whose views are loaded
-- language: The language by which words are folded and stemmed
-- first_year: The first loaded year
-- last_year: The last loaded year
-- first_day: The first loaded day
-- last_day: The last loaded day
-- is_desktop_only: Whether no loaded day counts mobile views
-- default_measure: What related ranks by, and what the percentile of pair refers to
-- settings: The settings that shape scores, as JSON
create table build (
    id varchar not null,
    built_at timestamp not null,
    version varchar not null,
    format_version integer not null,
    is_sample boolean not null,
    note varchar,
    corpus varchar,
    release integer,
    wiki varchar,
    first_year integer,
    last_year integer,
    first_day date,
    last_day date,
    is_desktop_only boolean,
    default_measure varchar not null,
    settings varchar not null,
    language varchar not null
)
