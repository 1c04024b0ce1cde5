import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { Html, html } from "../../base/web/html.ts";
import type { IndexEntry } from "../find/index-file.ts";
import { renderFrame } from "./layout.ts";

/** The entries are in the page, because a page opened from disk may not fetch them. `gallery.js` draws the cards. */
export function renderHomePage(site: string, entries: IndexEntry[]): string {
  const data = new Html(JSON.stringify(entries).replaceAll("<", "\\u003c"));
  const choice = (value: string, label: string, count: number): Html =>
    html`<label><input type="radio" name="kind" value="${value}"${!value && html` checked`}><span>${label} <small>${count}</small></span></label>`;
  const kinds = RESOURCE_KINDS.map((kind) =>
    choice(kind, kind, entries.filter((entry) => entry.kinds?.includes(kind)).length),
  );
  const main = html`<header class="hero">
<h1>${site}</h1>
<p>Extensions, skills, prompts and themes for Pier and Pi.</p>
<form role="search">
<input type="search" name="q" placeholder="Search packages" aria-label="Search packages" autocomplete="off">
<fieldset aria-label="Kind">${choice("", "all", entries.length)}${kinds}</fieldset>
</form>
</header>
<p id="count" role="status"></p>
<ul id="cards"></ul>
<button id="more" type="button" hidden>Show more</button>
<noscript>The list needs JavaScript. <a href="index.json">index.json</a> holds the same entries.</noscript>
<script id="entries" type="application/json">${data}</script>`;
  return renderFrame({ site, title: site, up: "", main });
}
