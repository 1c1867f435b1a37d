-- One row per lexicon term.
-- match_count: Matches in the window; NULL if the books have never seen it
-- title: Its Wikipedia title
-- article: The title, or where it redirects to
-- has_views: Whether the article was ever viewed
-- stem: Terms with the same stem are inflections of one another
-- senses: The articles that it may mean, most viewed first
create or replace view words as
select
    word,
    match_count,
    title,
    article,
    has_views,
    stem,
    senses
from $internal.terms
