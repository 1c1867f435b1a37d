// Every pair among a few terms. It is one tab stop, and the arrow keys move within it.

function drawHeatMap(holder, places, words, score, choose) {
  const scores = places.map((a) => places.map((b) => (a === b ? NaN : score(a, b))));
  const known = scores.flat().filter((value) => !Number.isNaN(value));
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const hint = "Choose a cell to compare its two terms.";
  const readout = html("p", { class: "quiet", id: "heat-readout" }, hint);

  const cells = places.map((a, row) =>
    places.map((b, column) => {
      const value = scores[row][column];
      const text = a === b ? words[a] : `${words[a]} and ${words[b]}: ${scoreText(value)}`;
      const heat = high > low ? (value - low) / (high - low) : 1;
      const look = Number.isNaN(value)
        ? { class: a === b ? "same" : "missing" }
        : { class: "heat", style: `--heat: ${Math.round(100 * heat)}%` };
      const read = () => show(readout, text);
      const onclick = () => a !== b && choose(a, b);
      const onkeydown = (event) => {
        const moves = {
          ArrowUp: [-1, 0],
          ArrowDown: [1, 0],
          ArrowLeft: [0, -1],
          ArrowRight: [0, 1],
        };
        const move = moves[event.key];
        if (!move && event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        if (move) cells[row + move[0]]?.[column + move[1]]?.focus();
        else onclick();
      };
      const onfocus = (event) => {
        for (const cell of cells.flat()) cell.tabIndex = cell === event.target ? 0 : -1;
        read();
      };
      const events = { onclick, onkeydown, onfocus, onpointerenter: read };
      return html("td", {
        ...look,
        ...events,
        "aria-label": text,
        tabindex: row === 0 && column === 1 ? 0 : -1,
      });
    }),
  );

  const heading = (place, scope) =>
    html("th", { scope, title: words[place] }, isolated(words[place]));
  const head = html(
    "tr",
    {},
    html("td"),
    places.map((place) => heading(place, "col")),
  );
  const rows = places.map((place, row) => html("tr", {}, heading(place, "row"), cells[row]));
  const parts = [html("thead", {}, head), html("tbody", {}, rows)];
  const grid = html("table", { role: "grid", "aria-label": "Heat map of scores" }, parts);
  const scale = html("p", { class: "scale quiet" }, scoreText(low), html("span"), scoreText(high));
  show(holder, grid, scale, readout);
}
