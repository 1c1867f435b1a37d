-- One row per lexicon term: its counts and vectors from the books.
-- word: The term, in lower case
-- stem: Terms with the same stem are inflections of one another
-- match_count: Matches in the window
-- all_matches: Matches in all years that have a total
-- has_all_bigrams: Whether every 2-gram that starts with the term is loaded
-- is_partial: Whether a shard that is not loaded could add to its counts
-- is_composed: Whether its vectors are made from those of its words
-- books_reason: Why it lacks a yearly series or vector
-- bigrams_reason: Why an unseen pair with it has no co-occurrence score
-- context_reason: Why it lacks a context vector
-- counts: Matches in each row of years
-- mean: Mean of its share of the matches, over the window
-- deviation: Population standard deviation of that share; NULL if flat
-- book_series: The yearly series as the metric compares it
-- books: Unit vector of its co-movement in books
-- context: Unit vector of its company in 2-grams
create table $internal.book_terms (
    cohort varchar not null,
    word varchar primary key,
    stem varchar not null,
    match_count bigint,
    all_matches bigint,
    has_all_bigrams boolean not null,
    is_partial boolean not null,
    is_composed boolean not null,
    books_reason varchar,
    bigrams_reason varchar,
    context_reason varchar,
    counts bigint[],
    mean double,
    deviation double,
    book_series float[] using compression uncompressed,
    books float[] using compression uncompressed,
    context float[] using compression uncompressed
)
