-- Always one row: every measure for two lexicon terms, in any order or letter case. It holds
--     one article for each word; where capitals name another, page views are left out.
-- percentile: The share of random pairs, in percent, with a lower score under the default measure
-- books_distance: The distance between the yearly series
-- views_distance: The distance between the daily series
-- signals: Which of books, context and views went into relatedness
-- article_a: The article whose views stand for word_a
-- article_b: The article whose views stand for word_b
-- same_article: Whether two different terms share an article, so that their views agree trivially
-- sense_a: The sense of word_a that gave twsr_senses
-- sense_b: The sense of word_b that gave twsr_senses
-- is_composed: Whether a phrase was scored from its words
-- is_partial: Whether a shard that is not loaded could change a score
-- reason: Why any measure is NULL
create or replace macro pair(a, b) as table
-- The arguments are bound first, without aliases: a column or alias would capture their names.
-- noqa: disable=LT02
with asked (position, typed_a, typed_b, word_a, word_b) as not materialized (
    select
        0,
        a,
        b,
        $internal.word_of(a),
        $internal.word_of(b)
)

select * exclude (position) from $answers
