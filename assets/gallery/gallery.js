/* The gallery's search and its copy button. Packages' text reaches the page only through `textContent`. */

const PAGE_SIZE = 30;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function card({ name, version, description, kinds, publisher, published, page }) {
  const link = element(
    "a",
    "card",
    element("h2", "", name),
    element("small", "", [version, publisher, published?.slice(0, 10)].filter(Boolean).join(" · ")),
    element("p", "summary", description),
    element("p", "kinds", ...kinds.map((kind) => element("span", `kind ${kind}`, kind.slice(0, -1)))),
  );
  link.href = page;
  return element("li", "", link);
}

/** The entries that hold every word. Those whose name holds them come first, and an exact name before all. */
function search(rows, query, kind) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const exactName = words.join(" ");
  const ranks = [[], [], []];
  for (const { entry, name, text } of rows) {
    if ((kind && !entry.kinds.includes(kind)) || !words.every((word) => text.includes(word))) continue;
    ranks[name === exactName ? 0 : words.every((word) => name.includes(word)) ? 1 : 2].push(entry);
  }
  return ranks.flat();
}

function startList(entries) {
  const form = document.querySelector("form");
  const [cards, count, more] = ["cards", "count", "more"].map((id) => document.getElementById(id));
  const rows = entries.map((entry) => ({
    entry,
    name: entry.name.toLowerCase(),
    text: [entry.name, entry.description, ...entry.keywords].join(" ").toLowerCase(),
  }));
  let found = [];

  function showMore() {
    const shown = cards.childElementCount;
    cards.append(...found.slice(shown, shown + PAGE_SIZE).map(card));
    more.hidden = cards.childElementCount >= found.length;
  }

  function update() {
    found = search(rows, form.elements.q.value, form.elements.kind.value);
    const total = `${found.length.toLocaleString("en")} ${found.length === 1 ? "package" : "packages"}`;
    count.textContent = found.length ? total : "No package matches. Try fewer words, or another kind.";
    cards.replaceChildren();
    showMore();
  }

  // The search lives in the address, so that Back and a shared link both return to it.
  function restore() {
    const saved = new URLSearchParams(location.hash.slice(1));
    form.elements.q.value = saved.get("q") ?? "";
    form.elements.kind.value = saved.get("kind") ?? "";
    update();
  }

  form.addEventListener("input", () => {
    update();
    const fields = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `#${new URLSearchParams(fields)}`);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  addEventListener("hashchange", restore);
  restore();
}

function startCopyButton(button) {
  // Browsers offer the clipboard only on secure addresses. Elsewhere, one click selects the command.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}

const data = document.getElementById("entries");
if (data) startList(JSON.parse(data.textContent));
else startCopyButton(document.querySelector(".install button"));
