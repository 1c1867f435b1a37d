"""What is known of each term, and why it lacks any signal."""

import numpy as np
import pyarrow as pa

from wordtide.embedded import EmbeddedTerms
from wordtide.model import Model
from wordtide.signals.senses import SenseRows
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.columns import places_in, strings


def facts_of(model: Model, terms: EmbeddedTerms, ids: Array) -> pa.Table:
    """These terms' rows of the table terms, without their vectors."""
    words = [terms.words[at] for at in ids.tolist()]
    columns = {"word": strings(words), "senses": pa.nulls(len(ids), pa.list_(pa.string()))}
    for name, counts in terms.counts.items():
        columns |= {each: counts.facts[each].take(ids) for each in counts.facts.column_names}
        reason = f"{name}_reason"
        is_in_era = model.era and name in model.timelines  # even outside the build's window
        if not is_in_era and (absent := model.sources[name].why_absent()):
            columns[reason] = strings([absent] * len(ids))
        elif reason not in columns:
            seen = zip(words, counts.rows.has[ids], strict=True)
            columns[reason] = strings(
                [None if s else f'"{w}" is not in the {name}' for w, s in seen]
            )
    columns["is_composed"] = pa.array(places_in(columns["word"], strings(terms.composed)) >= 0)
    for signal in model.signals:
        if isinstance(rows := terms.vectors[signal.name], SenseRows):
            columns["senses"] = pa.array(rows.titles(), pa.list_(pa.string())).take(ids)
            continue
        reasons = columns.setdefault(signal.reason, strings([None] * len(ids)))
        unexplained = ~rows.holds(ids) & reasons.is_null().to_numpy(zero_copy_only=False)
        texts = np.full(len(ids), None)
        texts[unexplained] = [
            signal.why_missing(term, model.timelines[signal.source])
            for term in pa.table(columns).filter(unexplained).to_pylist()
        ]
        columns[signal.reason] = reasons.fill_null(pa.array(texts, pa.string()))
    return pa.table(columns)
