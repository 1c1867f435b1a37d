-- One row per token of a staged Ngram file that folding may change.
with tokens as (select unnest($tokens) as token from $staged)

select distinct token
from tokens
where
    strlen(token) > length(token)
    and (regexp_matches(token, $unfolded) or token <> nfc_normalize(token))
