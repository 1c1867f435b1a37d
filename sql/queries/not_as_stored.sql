-- A row if a term's stored neighbours will not do: it needs a note, or they are another article's.
select word
from $internal.terms
where
    word = $internal.word_of($typed)
    and (is_composed or $internal.names_other_article($typed, title, other_titles))
