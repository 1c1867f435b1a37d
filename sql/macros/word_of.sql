-- A term as the lexicon keys it: in its one spelling, with single spaces between its words.
create or replace macro $internal.word_of(term) as
trim(
    regexp_replace(
        case
            when strlen(term::varchar) = length(term::varchar)
                then lower(replace(term::varchar, 'I', $lower_i))
            else regexp_replace(
                nfc_normalize(
                    regexp_replace(
                        list_aggregate(
                            list_transform(
                                string_split(
                                    lower(replace(nfc_normalize(term::varchar), 'I', $lower_i)), ''
                                ),
                                -- Each variant stands after a chr(1), and its plain form follows.
                                lambda c: case
                                    when contains($variants, c)
                                        then
                                            split_part(
                                                split_part($plain_forms, chr(1) || c, 2), chr(1), 1
                                            )
                                    else c
                                end
                            ),
                            'string_agg',
                            ''
                        ),
                        $dotted_i,
                        'i',
                        'g'
                    )
                ),
                $final_sigma,
                '\1ς\2',
                'g'
            )
        end,
        '[\t-\r\x1c-\x1f _]+',
        ' ',
        'g'
    ),
    ' '
)
