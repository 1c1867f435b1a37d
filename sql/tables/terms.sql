-- One row per lexicon term: what the sources know of it, and its vectors.
-- stem: Terms with the same stem are inflections of one another
-- is_composed: Whether its vectors are made from those of its words
-- match_count: Matches in the window of the books
-- all_matches: Matches in all years that have a total
-- has_all_bigrams: Whether every 2-gram that starts with the term is loaded
-- is_partial: Whether a shard that is not loaded could add to its counts
-- bigrams_reason: Why an unseen pair with it has no co-occurrence score
-- title: Its Wikipedia title
-- article: The title, or where it redirects to
-- other_titles: The titles that are the same word, and lead to another article
-- has_views: Whether the article was ever viewed
-- senses: The articles that it may mean, most viewed first
create table $internal.terms (
    word varchar primary key,
    stem varchar not null,
    is_composed boolean not null,
    match_count bigint,
    all_matches bigint,
    has_all_bigrams boolean not null,
    is_partial boolean not null,
    bigrams_reason varchar,
    title varchar not null,
    article varchar not null,
    other_titles varchar[] not null,
    has_views boolean not null,
    senses varchar[],
    -- Why it lacks a signal, and each signal's vector, as in: books_reason varchar, books float[]
    $signal_columns
)
