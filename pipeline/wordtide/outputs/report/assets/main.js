const { build, coverage, accuracy, explorer } = JSON.parse(byId("content").textContent);
const notice = (...text) => byId("notices").append(html("p", { class: "notice" }, text));

const spans = [
  build.first_year !== null && `Books ${build.first_year} to ${build.last_year}`,
  build.first_day !== null && `Page views ${build.first_day} to ${build.last_day}`,
];
show(
  byId("summary"),
  present(spans).map((text) => html("span", {}, text)),
);
show(
  byId("footer"),
  `Build ${build.id}, made ${build.built_at} UTC by wordtide ${build.version}.`,
  !build.is_sample && build.corpus && " Google Books Ngram data are CC BY 3.0.",
  !build.is_sample && build.first_day && " Wikimedia page views are CC0.",
);
if (build.is_sample) {
  document.title += " (sample)";
  notice(html("strong", {}, "This build is the sample. "), build.note);
}
if (explorer?.note) notice(explorer.note);
drawAccuracy(accuracy);
drawSources(build, coverage);

if (!explorer) {
  notice(
    "This build has no vocabulary to explore. Add one, or set lexicon.all_pairs, and score again.",
  );
} else if (!explorer.measures.length) {
  notice("This build has no measure, so there are no neighbours to explore.");
} else if (!window.DecompressionStream) {
  notice("Exploring the words needs a browser from mid-2023 or later.");
} else {
  await Explorer.start(explorer, build.default_measure);
}
document.body.dataset.ready = "";
