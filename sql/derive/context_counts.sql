-- One row per bigram of a row word and a column word, by their positions.
select
    row_words.position as row_position,
    column_words.position as column_position,
    bigrams.match_count::float as match_count
from $bigrams as bigrams
inner join $row_words as row_words on bigrams.$row_side = row_words.word
inner join $column_words as column_words on bigrams.$column_side = column_words.word
order by row_position, column_position
