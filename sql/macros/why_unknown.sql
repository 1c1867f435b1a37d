-- The reason for a term that has no row in the lexicon.
create or replace macro $internal.why_unknown(term) as
case when term <> '' then concat('"', term, '" is not in the lexicon') else 'a term is empty' end
