-- A database of format 1 is read-only, so what the commands read of it is shown in today's shape.
create view $internal.terms as
select
    books.*,
    views.* exclude (word, cohort, counts, mean, deviation),
    null::varchar[] as other_titles
from wordtide.internal.book_terms as books
inner join wordtide.internal.view_terms as views on books.word = views.word;

create view $internal.series as
select
    'views' as source,
    word,
    mean
from wordtide.internal.view_terms;

create view $internal.neighbour_rows as select * from wordtide.internal.neighbour_rows;
create view $internal.pair_rows as select * from wordtide.internal.pair_rows;
create view $internal.cooccurrences as select * from wordtide.internal.cooccurrences;
create macro $internal.word_of(term) as wordtide.internal.word_of(term);
create macro $internal.names_other_article(typed, title, other_titles) as false;
