// Agreement with ratings: a table for each file.

function intervalBar(row, lowest) {
  // A ρ from so few pairs that it has no interval would look like a result.
  if (row.spearman_low === null) return null;
  const at = (value) => `${(100 * (value - lowest)) / (1 - lowest)}%`;
  const line = (name, from, to, y1, y2) =>
    svg("line", { class: name, x1: at(from), x2: at(to), y1, y2 });
  return svg(
    "svg",
    { class: "interval", "aria-hidden": true },
    line("rule", lowest, 1, 8, 8),
    line("rule zero", 0, 0, 0, 16),
    line("range", row.spearman_low, row.spearman_high, 8, 8),
    svg("circle", { cx: at(row.spearman), cy: 8, r: 4 }),
  );
}

function intervalText({ spearman, spearman_low: low, spearman_high: high }) {
  if (low === null) return spearman === null ? "–" : "too few pairs";
  return `${decimals(low)} to ${decimals(high)}`;
}

function benchmarkPanel({ name, rows }) {
  const lowest = Math.min(0, ...rows.map((row) => row.spearman_low ?? 0));
  const cells = rows.map((row) => [
    row.measure,
    whole(row.scored),
    decimals(row.pearson),
    decimals(row.spearman),
    intervalText(row),
    intervalBar(row, lowest),
  ]);
  const headings = [
    "Measure",
    "Scored",
    "r",
    "ρ",
    "95% interval of ρ",
    `ρ, from ${decimals(lowest)} to 1`,
  ];
  return panel(`${name}: ${counted(rows[0]?.pairs ?? 0, "pair")}`, table(name, headings, cells));
}

function drawAccuracy(benchmarks) {
  const note = benchmarks.length
    ? "Pearson’s r and Spearman’s ρ against the ratings. Each measure is judged on the pairs that it scores."
    : [
        "No ratings were given. To see agreement here, run ",
        html("code", {}, "wordtide report --ratings FILE"),
        ".",
      ];
  filled(byId("accuracy"), {}, [quiet(note), benchmarks.map(benchmarkPanel)]);
}
