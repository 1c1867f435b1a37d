-- The different texts of a list, in order and joined; NULL if there are none.
create or replace macro $internal.sentences(texts) as
list_aggregate(list_filter(texts, lambda t, i: list_position(texts, t) = i), 'string_agg', '; ')
