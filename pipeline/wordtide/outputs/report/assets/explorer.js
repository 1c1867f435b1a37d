// One term at a time: its neighbours, its series beside another's, and its heat map.

class Explorer {
  constructor(content, defaultMeasure, series) {
    Object.assign(this, {
      content,
      defaultMeasure,
      series,
      terms: content.terms,
      opened: new Map(),
    });
    this.words = content.terms.word;
  }

  static async start(content, defaultMeasure) {
    const [years, days] = await Promise.all([content.years, content.days].map(openSeries));
    const explorer = new Explorer(content, defaultMeasure, { years, days });
    explorer.connect();
    await explorer.followAddress();
  }

  connect() {
    const { vocabulary, measures } = this.content;
    byId("explorer").hidden = false;
    show(byId("search-label"), `Search ${counted(this.words.length, "term")} of “${vocabulary}”`);
    show(byId("neighbours-heading"), `Nearest in “${vocabulary}”`);
    show(
      byId("measure"),
      measures.map(({ name }) => html("option", {}, name)),
    );
    searchBox(byId("search"), this.terms, (place) => this.go(place, this.measure.name));
    searchBox(byId("compare"), this.terms, (place) => this.compare(this.place, place));
    byId("measure").addEventListener("change", (event) => this.go(this.place, event.target.value));
    addEventListener("hashchange", () => this.followAddress());
    let width;
    new ResizeObserver(([{ contentRect }]) => {
      if (this.pair && contentRect.width !== width) this.compare(...this.pair);
      width = contentRect.width;
    }).observe(byId("explorer"));
  }

  // The address holds the term and the measure, so that links and the back button work.
  addressOf(place, measure) {
    return `#${new URLSearchParams({ word: this.words[place], measure })}`;
  }

  go(place, measure) {
    location.hash = this.addressOf(place, measure);
  }

  async followAddress() {
    const address = location.hash;
    const asked = new URLSearchParams(address.slice(1));
    if (this.measure && address && !asked.has("word")) return; // a link to a section
    const named = (name) => this.content.measures.find((measure) => measure.name === name);
    const packed =
      named(asked.get("measure")) ?? named(this.defaultMeasure) ?? this.content.measures[0];
    if (!this.opened.has(packed)) this.opened.set(packed, openMeasure(packed, this.content));
    const measure = await this.opened.get(packed);
    if (this.measure && location.hash !== address) return; // overtaken by a later choice
    const place = this.words.indexOf(asked.get("word"));
    Object.assign(this, { measure, place: place < 0 ? this.content.opening : place });
    const wasInList = byId("neighbours-panel").contains(document.activeElement);
    this.draw();
    if (wasInList) byId("word").focus();
  }

  draw() {
    const { place, measure, words } = this;
    const nearest = measure.nearest(place);
    byId("measure").value = measure.name;
    show(byId("meaning"), `${measure.description}.`);
    show(byId("word"), words[place]);
    show(byId("word-facts"), this.facts());
    show(
      byId("neighbours"),
      nearest.map((other) => this.neighbour(other)),
    );
    show(byId("neighbours-note"), !nearest.length && this.whyAlone());
    const wider = measure.inLexicon(place).map((word, at) => [at > 0 && ", ", this.mention(word)]);
    const heading = html("span", { class: "quiet" }, "In the whole lexicon: ");
    show(byId("in-lexicon"), wider.length > 0 && [heading, wider]);
    byId("heat-panel").hidden = !nearest.length;
    const reveal = (a, b) => this.reveal(a, b);
    if (nearest.length)
      drawHeatMap(byId("heat-map"), [place, ...nearest], words, measure.score, reveal);
    this.compare(place, nearest[0]);
  }

  facts() {
    const [matches, article, views] = ["match_count", "article", "daily_views"].map(
      (name) => this.terms[name][this.place],
    );
    const inBooks = matches !== null && `${whole(matches)} matches in books`;
    const daily =
      views === null ? "" : `, about ${views < 10 ? views.toFixed(1) : whole(views)} views a day`;
    return present([inBooks, article && `article ${article}${daily}`]).join(" · ");
  }

  whyAlone() {
    const reasons = present(this.measure.reasons.map((name) => this.terms[name][this.place]));
    const why =
      [...new Set(reasons)].join("; ") || "no other term here is tied to it under this measure";
    return `No neighbours: ${why}.`;
  }

  link(place, attributes, ...children) {
    return html("a", { href: this.addressOf(place, this.measure.name), ...attributes }, children);
  }

  mention(word) {
    const place = this.words.indexOf(word);
    return place < 0 ? isolated(word) : this.link(place, {}, isolated(word));
  }

  neighbour(other) {
    const word = this.words[other];
    const score = html(
      "span",
      { class: "score" },
      scoreText(this.measure.score(this.place, other)),
    );
    const onclick = () => this.reveal(this.place, other);
    const button = html(
      "button",
      { type: "button", "data-place": other, onclick },
      isolated(word),
      score,
    );
    const label = { "aria-label": `Go to ${word}`, title: `Go to ${word}` };
    return html("li", {}, button, this.link(other, label, "→"));
  }

  compare(a, b) {
    this.pair = [a, b];
    const places = [...new Set(present(this.pair))];
    for (const button of byId("neighbours").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", a === this.place && +button.dataset.place === b);
    }
    const keys = places.map((place, at) =>
      html("bdi", { class: `key ${"ab"[at]}` }, this.words[place]),
    );
    show(byId("legend"), keys);
    const terms = (reasons) =>
      places.map((place) => ({ place, word: this.words[place], reason: reasons[place] }));
    const { years, days } = this.series;
    const hasBoth = [years, days].every((series) => places.some((place) => series?.of(place)));
    const height = hasBoth || innerWidth < 760 ? 168 : 290;
    drawChart(byId("years"), "Books", years, terms(this.terms.books_reason), height);
    drawChart(byId("days"), "Page views", days, terms(this.terms.views_reason), height);
  }

  // On a phone the charts are a screen away from what was chosen.
  reveal(a, b) {
    this.compare(a, b);
    byId("series-panel").scrollIntoView({ block: "nearest" });
  }
}
