-- One row per word and candidate neighbour under one bigram measure, from scored_partners.
-- With is_padded, a word short of k also gets the first words of the alphabet, which tie at 0.
with both_ways as not materialized (
    select
        * exclude (place_b) rename (place_a as word_place),
        place_b as neighbour_place
    from $partners
    union all by name
    select
        * exclude (place_a) rename (place_b as word_place),
        place_a as neighbour_place
    from $partners
),

merits as not materialized (
    select
        word_place,
        neighbour_place,
        $measure as score,
        if($is_padded, together_count, 0) as tie_count,
        is_inflection,
        -- One number that never falls as the rank improves: 1 / periods is more than the tie adds.
        $measure::double + if($is_padded, ln(together_count) * 1e-6, 0) as merit
    from both_ways
    where $measure is not null
),

-- Sorting every pair would cost far more than finding each word's k-th best first.
bars as materialized (
    select
        word_place,
        (max(merit, $k) filter (where not is_inflection))[$k] as merit
    from merits
    group by word_place
),

directed as materialized (
    select merits.* exclude (merit)
    from merits
    inner join bars on merits.word_place = bars.word_place
    where merits.merit >= coalesce(bars.merit, '-inf'::double)
),

complete as (
    select
        lexicon.place,
        lexicon.stem
    from $terms as books
    inner join $lexicon as lexicon on books.word = lexicon.word
    where $is_padded and books.all_matches is not null and books.has_all_bigrams
),

-- Up to the first word of one stem more than k, so that k remain without a word's own.
first_stems as (
    select min(place) as place
    from complete
    group by stem
    order by place
    limit $k + 1
),

fillers as materialized (
    select * from complete
    where place <= (select if(count(*) > $k, max(place), 'inf'::float) from first_stems)
),

short as materialized (
    select * from complete
    where place not in (
        select bars.word_place from bars
        where bars.merit is not null
    )
),

padding as (
    select
        short.place as word_place,
        fillers.place as neighbour_place,
        0::float as score,
        0 as tie_count,
        short.stem = fillers.stem as is_inflection
    from short
    cross join fillers
    where short.place <> fillers.place
)

select * from directed
union all
select padding.* from padding
anti join directed as seen
    on padding.word_place = seen.word_place and padding.neighbour_place = seen.neighbour_place
