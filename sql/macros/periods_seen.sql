-- The periods in which a pair was seen. None means 0 only if no shard or word could be missing.
create or replace macro $internal.periods_seen(together, is_seen, are_known, is_complete) as
case
    when together > 0 then together
    when is_complete and (is_seen or are_known) then 0
end
