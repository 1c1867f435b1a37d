// A search box over the page's terms, after the ARIA pattern for a combobox.

const MOST_MATCHES = 8;

// Both sides of a search are put so. It joins what the lexicon does, and also ı to i and ς to σ.
function loosely(term) {
  const marked = term.replace(/[’‘ʼ´′]/g, "'").replace(/[‐‑]/g, "-").replace(/\p{Cf}/gu, "");
  const lower = marked.normalize("NFKC").toLowerCase().replace(/i\u0307|ı/g, "i");
  return lower.replaceAll("ς", "σ").replaceAll("_", " ").trim().replace(/\s+/g, " ");
}

function matchesOf(words, commonestFirst, typed) {
  const text = loosely(typed);
  if (!text) return null;
  const rank = (place) => (words[place] === text ? 0 : words[place].startsWith(text) ? 1 : 2);
  const found = commonestFirst.filter((place) => words[place].includes(text));
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_MATCHES);
}

function searchBox(input, terms, choose) {
  const words = terms.word.map(loosely);
  const commonestFirst = [...terms.word.keys()];
  commonestFirst.sort((a, b) => terms.match_count[b] - terms.match_count[a]);
  const list = html("ul", { id: `${input.id}-matches`, role: "listbox", "aria-label": "Matches" });
  const status = html("p", { role: "status" });
  const popup = html("div", { class: "matches" }, list, status);
  let matches = null;
  let active = 0;

  function draw() {
    popup.hidden = !matches;
    const options = (matches ?? []).map((place, at) => {
      const state = { id: `${list.id}-${at}`, role: "option", "aria-selected": at === active };
      return html("li", { ...state, onclick: () => close(place) }, terms.word[place]);
    });
    show(list, options);
    show(
      status,
      matches?.length === 0 && "Not on this page. `wordtide related` answers for any word.",
    );
    input.setAttribute("aria-expanded", options.length > 0);
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  function search() {
    [matches, active] = [matchesOf(words, commonestFirst, input.value), 0];
    draw();
  }

  function close(chosen) {
    matches = null;
    draw();
    if (chosen === undefined) return;
    input.value = "";
    choose(chosen);
  }

  function onkeydown(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") return close();
    if (event.isComposing || !(move || event.key === "Enter")) return;
    event.preventDefault();
    if (!matches?.length) return search();
    if (!move) return close(matches[active]);
    active = (active + move + matches.length) % matches.length;
    draw();
  }

  // Otherwise the box would lose the focus, and close, before a click lands.
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  const roles = { role: "combobox", "aria-controls": list.id, "aria-autocomplete": "list" };
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  filled(input, { ...roles, ...plain, oninput: search, onkeydown, onblur: () => close() }, []);
  input.after(popup);
  draw();
}
