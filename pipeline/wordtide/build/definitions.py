"""What fills in the tables, macros and checks of sql/, from the tables of measures and signals."""

import math
from collections.abc import Iterable, Mapping

from wordtide.build.percentiles import percentile_values
from wordtide.embedded import EmbeddedTerms
from wordtide.kernels.formulas import Formula
from wordtide.kernels.metrics import Metric, bound
from wordtide.measures import COMPOSED_NOTE, MEASURES
from wordtide.model import Model
from wordtide.signals.senses import Senses
from wordtide.signals.signal import Signal
from wordtide.sources.catalogue import SOURCES, all_signals, signals_of
from wordtide.sources.ngrams.bigrams import NO_PERIODS
from wordtide.text import Sql, literal
from wordtide.warehouse.sql import INTERNAL

# z-scores differ by at most a few hundred, so up to this power their differences fit a double.
MAX_PLAIN_POWER = 20
# The columns of the table terms that macros/answers reads, beside the reasons.
_FACTS = ["all_matches", "has_all_bigrams", "is_partial", "is_composed", "has_views", "article"]
_RAW = " using compression uncompressed"  # as vectors and scores do not compress, but take time


def listed(items: Iterable[str], joint: str = ", ") -> Sql:
    return Sql(joint.join(items) or "null")


def reason_columns(signals: Iterable[Signal], sources: Iterable[str]) -> list[str]:
    return [*dict.fromkeys([*(f"{name}_reason" for name in sources), *(s.reason for s in signals)])]


def answer_facts(model: Model) -> list[str]:
    return [*_FACTS, "senses", "bigrams_reason", *reason_columns(model.signals, model.timelines)]


def answer_values(
    model: Model, random_scores: list[float], default: str, note: str | None
) -> dict[str, object]:
    """For macros/answers. `random_scores` are those of the `default` measure."""
    built, books = {signal.name for signal in model.signals}, model.books
    series = {name: source.signals[0].name for name, source in SOURCES.items()}
    blends = any(MEASURES[name].signals is None for name in model.measures)
    blended = [signal.name for signal in model.signals if signal.say and blends]
    names = [
        f"case when {_distance(name)} is not null then {literal(name)} end" for name in blended
    ]
    reasons = [
        f"{c}_{side}" for c in reason_columns(model.signals, model.timelines) for side in "ab"
    ]
    closest = "distance_sense_series" if "sense_series" in built else "null::struct(a int, b int)"
    lacks_periods = books.bigrams.files and books.totals and not model.periods.numbers
    return {
        "scores": listed(f"{_score(model, name)} as {name}" for name in MEASURES),
        "default_score": Sql(default),
        "series_distances": listed(
            f"{_distance(name) if name in built else 'null::double'} as {source}_distance"
            for source, name in series.items()
        ),
        "blended": listed(names),
        "closest": Sql(closest),
        "reasons": listed([*reasons, literal(note)]),
        "has_context": Sql("distance_context is not null" if "context" in built else "false"),
        "asks_bigrams": bool(model.counted) if model.era else books.name in model.timelines,
        "lacks_bigram_shards": len(books.bigrams.names) < books.bigrams.expected,
        "no_periods": NO_PERIODS if lacks_periods else None,
        "composed_note": COMPOSED_NOTE,
        **model.periods.scoring_values(),
        **percentile_values(random_scores),
    }


def _distance(signal: str) -> str:
    return f"distance_{signal}{'.distance' * isinstance(all_signals()[signal], Senses)}"


def _score(model: Model, measure: str) -> str:
    """`Scoring.scores`, in SQL. Planning dwarfs running, so each operator is spared."""
    if measure not in model.scoring.formulas:
        return f"pairs.{measure}" if measure in model.counted else "null::double"

    def weighted(formula: Formula) -> str:
        terms = (f"{literal(w)} * {_distance(signal)}" for signal, w in formula.weights.items())
        return " - ".join([literal(formula.offset), *terms])

    first, *_ = formulas = model.scoring.formulas[measure]
    if first.offset == first.high and first.low == 0:  # it passes its range only by rounding
        return f"abs({weighted(first)})"
    score = f"coalesce({', '.join(map(weighted, formulas))})"
    limits = f"{literal(first.low)}, {literal(first.high)}"
    return f"{INTERNAL}.clip({score}, {limits})" if len(formulas) == 1 else score


def database_values(
    model: Model, random: Mapping[str, list[float]], stored: list[str], k: int
) -> dict[str, object]:
    """For the views and macros. `stored` names the measures that have neighbours."""
    metric, years, default = model.metric, model.books.timeline, model.default_measure
    used = years.used_points.tolist()
    return {
        **answer_values(model, random.get(default, []), default, None),
        "facts": listed(
            f"term_{s}.{name} as {name}_{s}" for name in answer_facts(model) for s in "ab"
        ),
        "distances": listed(map(_stored_distance, model.signals)),
        "cooccurrences": Sql(f"{INTERNAL}.cooccurrences"),
        "k": k,
        "default_measure": default,
        "stored": stored,
        "listed": ", ".join(stored) or "none",
        "years": Sql(f"'{years.points}'::integer[]"),
        "first_year": min(used, default=1),
        "last_year": max(used, default=0),
        "window_years": len(used),
        "period": model.periods.length,
        "p": metric.power,
        "band": metric.band,
        "bound_power": math.log2(bound(metric, 2) / 2),  # the bound is 2 * n ^ this
        "is_ranked": metric.name == "spearman",
        "is_centred": metric.name != "cosine",
        "is_unit": metric.is_cosine,
    }


def _stored_distance(signal: Signal) -> str:
    vectors = f"term_a.{signal.name}, term_b.{signal.name}"
    macro = "closest_senses" if isinstance(signal, Senses) else "distance"
    distance = (
        f"-list_dot_product({vectors})::double"
        if signal.is_embedding
        else f"{INTERNAL}.{macro}({vectors})"
    )
    if SOURCES[signal.source].is_by_title:
        distance = f"case when not (is_retitled_a or is_retitled_b) then {distance} end"
    return f"{distance} as distance_{signal.name}"


def distance_file(metric: Metric) -> str:
    if metric.power is None:
        return "distances/cosine" if metric.is_cosine else "distances/dtw"
    return f"distances/minkowski{'_scaled' * (metric.power > MAX_PLAIN_POWER)}"


def table_values(terms: EmbeddedTerms) -> dict[str, object]:
    """The columns that the tables have for each signal and each measure."""
    signals = all_signals().values()
    columns = [f"{name} varchar" for name in reason_columns(signals, SOURCES)]
    columns += [f"{s.name} float[]{'[]' * isinstance(s, Senses)}{_RAW}" for s in signals]
    common = {name for name, rows in terms.vectors.items() if 2 * rows.has.sum() > len(rows.has)}
    scores = (
        f"{name} {m.sql_type}{_RAW * any(s.name in common for s in signals_of(m))}"
        for name, m in MEASURES.items()
    )
    return {"signal_columns": listed(columns), "measure_columns": listed(scores)}


def check_values() -> dict[str, object]:
    """NaN sorts above every number, so it fails these too."""
    faults = []
    for signal in all_signals().values():
        vector = f"flatten({signal.name})" if isinstance(signal, Senses) else signal.name
        squares = f"list_dot_product({vector}, {vector})"
        faults.append(
            f"abs({squares} - 1) > 1e-3" if signal.is_embedding else f"not isfinite({squares})"
        )
    wrong = []
    for name, measure in MEASURES.items():
        slack = 1e-3 if measure.signals is None else 0  # a blend is not clipped
        low, high = max(measure.range[0], -1e30) - slack, min(measure.range[1], 1e30) + slack
        wrong.append(f"{name} not between {low} and {high}")
    return {"has_wrong_vector": listed(faults, " or "), "has_wrong_score": listed(wrong, " or ")}


def column_comments() -> dict[str, str]:
    signals = all_signals().values()
    return {
        **dict.fromkeys(reason_columns(signals, SOURCES), "Why the term lacks such a signal"),
        **{signal.name: f"A signal's vector, from the {signal.source}" for signal in signals},
        **{name: measure.description for name, measure in MEASURES.items()},
    }
