// Every day from the first loaded to the last: a square each, and the same in words.

const DAY_STATES = {
  whole: "all 24 hours",
  short: "hours missing, scaled up",
  unusable: "unusable",
  outside: "outside the window",
  absent: "not loaded",
};
const CELL = 7;
const MOST_RUNS = 200;

function dayFacts([, source, hours, isUsable, reason, isInWindow]) {
  const state = !isInWindow ? "outside" : !isUsable ? "unusable" : hours < 24 ? "short" : "whole";
  const detail = state === "short" ? `${hours} of 24 hours, scaled up` : DAY_STATES[state];
  return {
    state,
    source,
    text: `${source}, ${detail}${state === "unusable" && reason ? `: ${reason}` : ""}`,
  };
}

function yearOfDays(year, first, last, factsOf) {
  const [start, end] = [dayNumber(`${year}-01-01`), dayNumber(`${year}-12-31`)];
  const monday = start - ((start + 3) % 7); // day 0 was a Thursday
  const column = (day) => CELL * Math.floor((day - monday) / 7);
  const cells = [];
  for (let day = Math.max(start, first); day <= Math.min(end, last); day++) {
    const { state, text } = factsOf(day);
    const place = {
      x: column(day),
      y: CELL * ((day - monday) % 7),
      width: CELL - 1,
      height: CELL - 1,
    };
    cells.push(
      svg("rect", { class: state, ...place }, svg("title", {}, `${dayText(day)}: ${text}`)),
    );
  }
  const months = ["Jan", "Apr", "Jul", "Oct"].map((name, at) =>
    svg("text", { x: column(Date.UTC(year, 3 * at) / DAY), y: 7 * CELL + 11 }, name),
  );
  const attributes = { viewBox: `0 0 ${54 * CELL} ${7 * CELL + 14}`, role: "img" };
  const picture = svg(
    "svg",
    { ...attributes, "aria-label": `Days of ${year}, as listed below` },
    cells,
    months,
  );
  return html("figure", {}, html("figcaption", {}, year), picture);
}

function calendar(days) {
  const loaded = new Map(days.map((row) => [dayNumber(row[0]), dayFacts(row)]));
  const factsOf = (day) => loaded.get(day) ?? { state: "absent", text: DAY_STATES.absent };
  const [first, last] = [dayNumber(days[0][0]), dayNumber(days.at(-1)[0])];
  const counts = {};
  for (let day = first; day <= last; day++) {
    const { state } = factsOf(day);
    counts[state] = (counts[state] ?? 0) + 1;
  }
  const keys = Object.entries(DAY_STATES)
    .filter(([state]) => counts[state])
    .map(([state, text]) =>
      html("li", { class: state }, `${text}: ${counted(counts[state], "day")}`),
    );
  const years = [];
  for (let year = +dayText(first).slice(0, 4); year <= +dayText(last).slice(0, 4); year++) {
    years.push(yearOfDays(year, first, last, factsOf));
  }
  const stretches = runs(first, last, (day) => factsOf(day).text);
  const items = stretches
    .slice(0, MOST_RUNS)
    .map((run) => html("li", {}, `${runText(run, dayText)}: ${run.kind}`));
  const more = stretches.length > MOST_RUNS && quiet("The table days has the rest.");
  return [
    html("ul", { class: "keys" }, keys),
    html("div", { id: "calendar" }, years),
    html("details", {}, html("summary", {}, "The days as a list"), html("ul", {}, items), more),
  ];
}
