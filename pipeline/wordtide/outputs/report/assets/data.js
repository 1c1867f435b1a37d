// Reading what pipeline/report/packing.py wrote. A term is named by its place in the word list.

async function unpacked({ kind, bytes }) {
  const Numbers = { int16: Int16Array, int32: Int32Array, float32: Float32Array }[kind];
  const text = atob(bytes);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const width = Numbers.BYTES_PER_ELEMENT;
  const count = planes.length / width;
  const joined = new Uint8Array(planes.length);
  for (let byte = 0; byte < width; byte++) {
    for (let at = 0; at < count; at++) joined[at * width + byte] = planes[byte * count + at];
  }
  return new Numbers(joined.buffer);
}

const rowOf = (numbers, row, width) => [...numbers.subarray(row * width, (row + 1) * width)];

function sortedIndex(numbers, wanted) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return numbers[low] === wanted ? low : -1;
}

async function openMeasure(measure, explorer) {
  const parts = [measure.nearest, measure.pair_steps, measure.scores, measure.in_lexicon];
  const [nearest, pairs, scores, inLexicon] = await Promise.all(parts.map((p) => p && unpacked(p)));
  for (let at = 1; at < pairs.length; at++) pairs[at] += pairs[at - 1];
  const size = explorer.terms.word.length;
  const listed = (numbers, place, width) => rowOf(numbers, place, width).filter((at) => at >= 0);
  return {
    name: measure.name,
    description: measure.description,
    reasons: measure.reasons,
    nearest: (place) => listed(nearest, place, explorer.neighbours),
    score: (a, b) => scores[sortedIndex(pairs, Math.min(a, b) * size + Math.max(a, b))] ?? NaN,
    inLexicon: (place) =>
      inLexicon
        ? listed(inLexicon, place, explorer.lexicon_neighbours).map(
            (n) => explorer.lexicon_names[n],
          )
        : [],
  };
}

async function openSeries(series) {
  if (!series) return null;
  const z = await unpacked(series.z);
  const isDaily = typeof series.first === "string";
  const first = isDaily ? dayNumber(series.first) : series.first;
  return {
    isDaily,
    step: series.step,
    points: series.spans.map((span) => first + span * series.step),
    of(place) {
      const row = sortedIndex(series.places, place);
      return row < 0 ? null : rowOf(z, row, series.spans.length).map((n) => n / series.scale);
    },
  };
}
