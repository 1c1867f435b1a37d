// What the build was made from, and what it lacks.

const KINDS = {
  "1grams": "1-grams",
  "2grams": "2-grams",
  totals: "Totals",
  views: "Page views",
  wiki: "Wiki tables",
};

function yearLines(years) {
  if (!years.length) return quiet("No yearly totals are loaded.");
  const known = new Set(years.map(({ year }) => year));
  const span = (rows) => runText({ first: rows[0].year, last: rows.at(-1).year });
  const scored = years.filter((row) => row.is_in_window);
  const gaps = runs(years[0].year, years.at(-1).year, (year) => known.has(year)).filter(
    (run) => !run.kind,
  );
  const window = scored.length ? `The series use ${span(scored)}.` : "None lies in the window.";
  return [
    html("p", {}, `Totals for ${counted(years.length, "year")}, ${span(years)}. ${window}`),
    gaps.length > 0 &&
      quiet(`No total, so left out: ${gaps.map((run) => runText(run)).join(", ")}.`),
  ];
}

function shardLines(n, shards) {
  if (!shards) return html("p", {}, `${n}-grams: no shard is loaded.`);
  const { loaded, expected, names } = shards;
  const text = `${n}-grams: ${whole(loaded)} of ${counted(expected, "shard")}`;
  const list = [html("summary", {}, "Which shards"), quiet(`Loaded: ${names.join(", ")}.`)];
  return html(
    "div",
    { class: "shards" },
    html("p", {}, text, loaded < expected && ". Words in the others are missing, not zero."),
    html(
      "div",
      { class: "meter" },
      html("span", { style: `width: ${(100 * loaded) / expected}%` }),
    ),
    loaded < expected && html("details", {}, list),
  );
}

function booksPanel(build, { years, shards }) {
  const title = build.corpus ? `Books: ${build.corpus}, release ${build.release}` : "Books";
  return panel(
    title,
    yearLines(years),
    [1, 2].map((n) =>
      shardLines(
        n,
        shards.find((row) => row.n === n),
      ),
    ),
  );
}

function viewsPanel(build, { days }) {
  if (!days.length) return panel("Page views", quiet("No page views are loaded."));
  const devices = build.is_desktop_only
    ? "Desktop views only."
    : "Desktop views, and mobile views where a day's source counts them.";
  const span = html(
    "p",
    {},
    `${counted(days.length, "day")}, ${build.first_day} to ${build.last_day}. `,
    !build.is_sample && devices,
  );
  return panel(
    build.is_sample ? "Stand-in page views" : `Page views: ${build.wiki}.wikipedia`,
    span,
    calendar(days),
  );
}

function filesPanel({ kinds }) {
  const columns = ["files", "lines", "kept", "filtered", "rejected"];
  const rows = kinds.map((row) => [
    KINDS[row.kind] ?? row.kind,
    ...columns.map((name) => whole(row[name])),
  ]);
  return panel(
    "Files",
    table(
      "Lines by kind of file",
      ["Kind", "Files", "Lines", "Kept", "Filtered", "Rejected"],
      rows,
    ),
    quiet(
      "Filtered lines are left out by design, such as tagged n-grams and other wikis. Rejected lines are malformed.",
    ),
  );
}

function rejectsPanel({ kinds, rejects }) {
  const files = kinds.reduce((sum, row) => sum + row.files_with_rejects, 0);
  if (!files) return panel("Rejected lines", quiet("No line was rejected."));
  const entries = rejects.map((file, at) =>
    html(
      "details",
      at < 3 ? { open: "" } : {},
      html(
        "summary",
        {},
        `${file.name}: ${whole(file.rejected)} of ${counted(file.lines, "line")}`,
      ),
      html(
        "ul",
        { class: "samples" },
        file.rejected_samples.map((line) => html("li", {}, line)),
      ),
    ),
  );
  const cut = `These are the worst ${rejects.length} of ${counted(files, "file")}. The table files has them all.`;
  return panel("Rejected lines", files > rejects.length && quiet(cut), entries);
}

function drawSources(build, coverage) {
  const unbuilt = coverage.unbuilt.map(({ measure, reason }) =>
    html("p", {}, `${measure}: ${reason}.`),
  );
  const panels = [
    html("div", { class: "halves" }, booksPanel(build, coverage), filesPanel(coverage)),
    viewsPanel(build, coverage),
    rejectsPanel(coverage),
    unbuilt.length > 0 && panel("Measures that are not built", unbuilt),
  ];
  filled(byId("sources"), {}, panels);
}
