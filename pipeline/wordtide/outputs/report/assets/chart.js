// Up to two standardised series on one axis of time.

const CHART = { left: 30, right: 8, top: 6, bottom: 20 };

function pearson(a, b) {
  const centred = (values) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => value - mean);
  };
  const dot = (x, y) => x.reduce((sum, value, at) => sum + value * y[at], 0);
  const [x, y] = [centred(a), centred(b)];
  const spread = Math.sqrt(dot(x, x) * dot(y, y));
  return spread > 1e-9 ? dot(x, y) / spread : null;
}

function roundTicks(low, high, most, smallest = 0) {
  const rough = Math.max((high - low) / most, smallest);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((n) => n * unit).find((size) => size >= rough);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) ticks.push(+(n * step).toFixed(6));
  return ticks;
}

// As [point, label]. Days are marked by years, months or days, whichever there is room for.
function timeTicks(low, high, most, isDaily) {
  if (!isDaily) return roundTicks(low, high, most, 1).map((year) => [year, String(year)]);
  const days = Array.from({ length: high - low + 1 }, (_, at) => [low + at, dayText(low + at)]);
  const [ending, letters] =
    days.length > 1000 ? ["-01-01", 4] : days.length > 70 ? ["-01", 7] : ["", 10];
  const marks = days.filter(([, text]) => text.endsWith(ending));
  const every = Math.ceil(marks.length / most);
  return marks
    .filter((_, at) => at % every === 0)
    .map(([day, text]) => [day, text.slice(0, letters)]);
}

// A gap in time lifts the pen. "h0" lets a lone point show as a dot.
function linePath(series, values, x, y) {
  const { points, step } = series;
  const moves = values.map((value, at) => {
    const place = `${x(points[at]).toFixed(1)} ${y(value).toFixed(1)}`;
    return points[at] - points[at - 1] === step ? `L${place}` : `M${place}h0`;
  });
  return moves.join("");
}

function plot(series, lines, width, height, label) {
  const { left, right, top, bottom } = CHART;
  const [first, last] = [series.points[0], series.points.at(-1)];
  const values = lines.flatMap((line) => line.values);
  const [low, high] = [Math.min(-0.5, ...values), Math.max(0.5, ...values)];
  const x = (point) => left + ((point - first) / (last - first || 1)) * (width - left - right);
  const y = (z) => top + ((high - z) / (high - low)) * (height - top - bottom);
  const levels = roundTicks(low, high, 5).map((z) => [
    svg("line", {
      class: z ? "rule" : "rule zero",
      x1: left,
      x2: width - right,
      y1: y(z),
      y2: y(z),
    }),
    svg("text", { x: left - 6, y: y(z) + 4, "text-anchor": "end" }, signed(String(z))),
  ]);
  const times = timeTicks(first, last, Math.max(2, Math.floor(width / 80)), series.isDaily)
    .filter(([point, text]) => x(point) + 3.5 * text.length < width)
    .map(([point, text]) =>
      svg("text", { x: x(point), y: height - 4, "text-anchor": "middle" }, text),
    );
  const weight = series.points.length > width ? "fine" : "";
  const paths = lines.map((line) =>
    svg("path", { class: `line ${line.side} ${weight}`, d: linePath(series, line.values, x, y) }),
  );
  const cursor = svg("line", { class: "cursor", y1: top, y2: height - bottom, x1: -1, x2: -1 });
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
  const picture = svg(
    "svg",
    { ...attributes, tabindex: 0 },
    levels,
    times,
    paths.reverse(),
    cursor,
  );
  return { picture, cursor, x };
}

// The pointer or the arrow keys pick a point, whose values replace the caption's figure.
function followCursor({ picture, cursor, x }, series, lines, readout) {
  const resting = readout.textContent;
  const last = series.points.length - 1;
  let current = 0;
  const moveTo = (at) => {
    current = Math.max(0, Math.min(last, at));
    const point = series.points[current];
    filled(cursor, { x1: x(point), x2: x(point) }, []);
    const values = lines.map((line) =>
      html("b", { class: line.side }, ` ${decimals(line.values[current])}`),
    );
    show(readout, series.isDaily ? dayText(point) : point, values);
  };
  const rest = () => {
    filled(cursor, { x1: -1, x2: -1 }, []);
    show(readout, resting);
  };
  const onpointermove = (event) => {
    const gaps = series.points.map((point) => Math.abs(x(point) - event.offsetX));
    moveTo(gaps.indexOf(Math.min(...gaps)));
  };
  const onkeydown = (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const move = { ArrowLeft: -stride, ArrowRight: stride, Home: -last, End: last }[event.key];
    if (!move) return;
    event.preventDefault();
    moveTo(current + move);
  };
  filled(picture, { onpointermove, onkeydown, onpointerleave: rest, onblur: rest }, []);
}

// `terms` are {place, word, reason}.
function drawChart(figure, source, series, terms, height) {
  const all = terms.map((term, at) => ({
    ...term,
    side: "ab"[at],
    values: series?.of(term.place),
  }));
  const lines = all.filter((line) => line.values);
  const isThinned = series?.step > 1;
  const title = `${source}, z-scores${isThinned ? ` as ${series.step}-day means` : ""}`;
  const r = lines.length === 2 && decimals(pearson(lines[0].values, lines[1].values));
  const readout = html(
    "span",
    { class: "readout" },
    r && `Pearson r${isThinned ? " of the means" : ""} = ${r}`,
  );
  const reasons = all
    .filter((line) => !line.values)
    .map((line) => line.reason ?? `"${line.word}" has no series`);
  const note = reasons.length > 0 && quiet(`Not drawn: ${[...new Set(reasons)].join("; ")}.`);
  show(
    figure,
    html("figcaption", {}, html("h3", {}, lines.length ? title : source), readout),
    note,
  );
  if (!lines.length) return;
  const label = `${title}, of ${lines.map((line) => line.word).join(" and ")}`;
  const drawn = plot(series, lines, figure.clientWidth, height, label);
  followCursor(drawn, series, lines, readout);
  figure.firstChild.after(drawn.picture);
}
