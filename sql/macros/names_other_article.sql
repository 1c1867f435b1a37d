-- Whether a term, as it is typed, is a title of its word that leads to another article.
create or replace macro $internal.names_other_article(typed, word, title, other_titles) as
-- In plain lower case it names none.
translate(typed::varchar, ' _', '') not in (replace(word, ' ', ''), replace(title, '_', ''))
and list_contains(
    -- The wiki sets the case of the first letter.
    list_transform(other_titles, lambda t: replace(t, '_', '')[2:]),
    translate(nfc_normalize(typed::varchar), ' _', '')[2:]
)
