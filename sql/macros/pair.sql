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
with asked (typed_a, typed_b, word_a, word_b) as not materialized (
    select
        a,
        b,
        $internal.word_of(a),
        $internal.word_of(b)
),

given as not materialized (
    select
        0 as position,
        asked.word_a,
        asked.word_b,
        term_a.word is not null as is_known_a,
        term_b.word is not null as is_known_b,
        $internal.names_other_article(typed_a, term_a.title, term_a.other_titles) as is_retitled_a,
        $internal.names_other_article(typed_b, term_b.title, term_b.other_titles) as is_retitled_b,
        -- Each fact of both terms, as in: term_a.all_matches as all_matches_a
        $facts,
        -- For each signal, as in: -list_dot_product(term_a.books, term_b.books) as distance_books
        $distances
    from asked
    left join $internal.terms as term_a on asked.word_a = term_a.word
    left join $internal.terms as term_b on asked.word_b = term_b.word
)

select * exclude (position) from $internal.answers('given')
