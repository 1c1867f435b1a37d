-- One row per ingested dump.
-- name: Its published name; for 2020 Ngrams, with its release and corpus
-- lines: All its lines, counted apart; each is kept, filtered or rejected
-- kept: Lines whose counts are staged
-- filtered: Lines left out by design, such as tagged n-grams and other wikis
-- rejected: Malformed lines
-- rejected_samples: A few of the malformed lines
-- kind: 1grams, 2grams, totals, views or wiki
-- staged_as: The folder below staged/ that holds its data
create table files (
    name varchar not null,
    lines bigint not null,
    kept bigint not null,
    filtered bigint not null,
    rejected bigint not null,
    rejected_samples varchar[] not null,
    kind varchar not null,
    staged_as varchar not null
)
