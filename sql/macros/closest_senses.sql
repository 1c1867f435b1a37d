-- The least distance between two lists of prepared series, and the places of the two that have it.
create or replace macro $internal.closest_senses(ones, others) as
list_min(
    flatten(
        list_transform(
            ones,
            lambda sense, a: list_transform(
                others,
                lambda rival, b: { 'distance': $internal.distance(sense, rival), 'a': a, 'b': b }
            )
        )
    )
)
