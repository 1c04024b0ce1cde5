import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Step } from "./steps.ts";

const readAsset = (name: string): string => readFileSync(new URL(name, import.meta.url), "utf8");
const allowed = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** One file that needs no network. The run travels as JSON, and the script puts it in the page as text only. */
export function renderTrace(title: string, steps: Step[]): string {
  const [style, script] = [readAsset("./page.css"), readAsset("./stepper.js")];
  const data = JSON.stringify({ title, steps }).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${allowed(style)}; script-src ${allowed(script)}">
<title>Trace</title>
<style>${style}</style>
</head>
<body>
<header>
  <div><h1 id="title"></h1><p id="totals"></p></div>
  <nav aria-label="Step through the run">
    <button type="button" id="previous" title="← or k">Previous</button>
    <output id="position"></output>
    <button type="button" id="next" title="→ or j">Next</button>
    <button type="button" id="failure" title="f">Next failure</button>
  </nav>
</header>
<main>
  <ol id="timeline" aria-label="Timeline"></ol>
  <article id="detail" tabindex="0" aria-live="polite"></article>
</main>
<script type="application/json" id="run">${data}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}
