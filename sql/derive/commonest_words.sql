-- One row per commonest word, in rank order. A token that folding changes is counted as its word.
select shards.word
from $shard_words as shards
anti join $unfolded as unfolded on shards.word = unfolded.token
group by shards.word
order by sum(shards.match_count) desc, shards.word asc
limit $size
