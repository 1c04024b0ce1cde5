const byId = (id) => document.getElementById(id);
const { title, steps } = JSON.parse(byId("run").textContent);
const length = steps.reduce((latest, step) => Math.max(latest, step.start + step.duration), 1);
const hasFailed = (step) => step.status !== undefined && step.status !== "ok";
let current = 0;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function formatDuration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

function formatSpending(some) {
  const total = (read) => some.reduce((sum, step) => sum + (read(step) ?? 0), 0);
  const count = (kind) => total((step) => step.tokens?.[kind]).toLocaleString();
  if (!some.some((step) => step.tokens)) return [];
  return [
    `${count("input")} tokens in (${count("cached")} cached), ${count("output")} out`,
    `$${total((step) => step.cost).toFixed(4)}`,
  ];
}

function createRow(step, index) {
  const bar = element("span", "bar");
  bar.style.left = `${(100 * step.start) / length}%`;
  bar.style.width = `${(100 * step.duration) / length}%`;
  const label = step.kind === "prompt" ? (step.parts[0]?.[1].slice(0, 80) ?? step.title) : step.title;
  const row = element(
    "button",
    `${step.kind} ${hasFailed(step) ? "failed" : ""}`,
    element("span", "label", hasFailed(step) ? `${label} (${step.status})` : label),
    element("span", "track", bar),
    element("span", "duration", step.duration ? formatDuration(step.duration) : ""),
  );
  row.addEventListener("click", () => show(index));
  return row;
}

function describe(step) {
  const facts = [step.status, new Date(step.time).toLocaleString(), step.duration && formatDuration(step.duration)];
  return [
    element("h2", "", step.title),
    element("p", "", [...facts, ...formatSpending([step])].filter(Boolean).join(" · ")),
    ...step.parts.flatMap(([heading, text]) => [element("h3", "", heading), element("pre", "", text)]),
  ];
}

function show(index) {
  rows[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(index, steps.length - 1));
  rows[current].setAttribute("aria-current", "step");
  rows[current].scrollIntoView({ block: "nearest" });
  byId("detail").replaceChildren(...describe(steps[current]));
  byId("detail").scrollTop = 0;
  byId("position").textContent = `${current + 1} / ${steps.length}`;
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === steps.length - 1;
  history.replaceState(null, "", `#${current + 1}`);
}

function showNextFailure() {
  if (failures.length > 0) show(failures.find((index) => index > current) ?? failures[0]);
}

const rows = steps.map(createRow);
const failures = steps.flatMap((step, index) => (hasFailed(step) ? index : []));
const [back, forward] = [() => show(current - 1), () => show(current + 1)];
const keys = new Map([
  ["ArrowLeft", back],
  ["k", back],
  ["ArrowRight", forward],
  ["j", forward],
  ["Home", () => show(0)],
  ["End", () => show(steps.length)],
  ["f", showNextFailure],
]);

document.title = byId("title").textContent = title;
byId("totals").textContent = [
  `${steps.length} steps`,
  `${failures.length} failed`,
  formatDuration(length),
  ...formatSpending(steps),
].join(" · ");
for (const row of rows) byId("timeline").append(element("li", "", row));
byId("previous").addEventListener("click", back);
byId("next").addEventListener("click", forward);
byId("failure").addEventListener("click", showNextFailure);
byId("failure").disabled = failures.length === 0;
document.addEventListener("keydown", (event) => {
  if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys.get(event.key)();
});
show((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
