import { type Content, html, renderPage } from "../../base/web/html.ts";

interface Frame {
  /** The gallery's title. */
  site: string;
  title: string;
  /** The way from this page to the gallery's folder. */
  up: "" | "../";
  main: Content;
}

export function renderFrame({ site, title, up, main }: Frame): string {
  return renderPage({
    title,
    allow: "script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src data:",
    head: html`<link rel="icon" href="data:,">
<link rel="stylesheet" href="${up}gallery.css">
<script src="${up}gallery.js" defer></script>`,
    body: html`<nav><a class="brand" href="${up}index.html">${site}</a><a href="${up}index.json">index.json</a></nav>
<main>${main}</main>
<footer>Extensions run with your permissions. Look before you install: <code>pi info &lt;source&gt;</code></footer>`,
  });
}
