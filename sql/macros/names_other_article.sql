-- Whether a term, as it is typed, is a title of its word that leads to another article.
create or replace macro $internal.names_other_article(typed, title, other_titles) as
other_titles is not null
and typed::varchar <> lower(typed::varchar)
and replace(typed::varchar, ' ', '_') <> title
and list_contains(
    -- The wiki sets the case of the first letter.
    list_transform(other_titles, lambda t: replace(t, '_', '')[2:]),
    translate(nfc_normalize(typed::varchar), ' _', '')[2:]
)
