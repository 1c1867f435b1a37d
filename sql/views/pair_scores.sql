-- One row per vocabulary and two different terms in it, in both orders.
create or replace view pair_scores as
select * from $internal.pair_rows
union all
select * replace (word_b as word_a, word_a as word_b) from $internal.pair_rows
