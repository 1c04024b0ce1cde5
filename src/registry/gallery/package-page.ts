import { formatCount, plural } from "../../base/quantities.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import { type Content, externalLink, Html, html } from "../../base/web/html.ts";
import { markdownRenderer } from "../../base/web/markdown.ts";
import { formatSize } from "../../core/tools/truncate.ts";
import { describeReading, installCommand, READING_CAVEAT, singular } from "../find/labels.ts";
import type { Profile } from "../find/types.ts";
import { renderFrame } from "./layout.ts";
import { renderThemePreview } from "./theme-preview.ts";

/** READMEs use these for layout, and read well without them. Any other tag is shown as text. */
const LAYOUT_TAG =
  /<!--[^<]*-->|<\/?(?:a|b|br|center|code|details|div|em|h[1-6]|hr|i|img|kbd|li|p|picture|source|span|strong|sub|summary|sup|table|tbody|t[dhr]|thead|ul|video)(?:[\s/][^<>]*)?>/gi;

/** Character references such as `&middot;` are kept: in text, they can only ever be text. */
function withoutLayout(markup: string): Html {
  const escaped = html`${markup.replace(LAYOUT_TAG, "").replace(/\s+/g, " ")}`.markup;
  return new Html(escaped.replace(/&amp;(#?\w+;)/g, "&$1"));
}

const renderReadme = markdownRenderer({ embedded: withoutLayout });

/** Lets a narrow screen break a scoped name at its slash. */
function breakable(text: string): Content {
  return text.split(/(?<=\/)/).map((piece) => html`${piece}<wbr>`);
}

function facts(rows: [label: string, value: Content][]): Html {
  return html`<dl>${rows.map(([label, value]) => value && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

function card(title: string, body: Content): Html {
  return html`<section class="panel"><h2>${title}</h2>${body}</section>`;
}

function about(profile: Profile): Html {
  const { size, skillTokens, homepage } = profile;
  return facts([
    ["Version", profile.version],
    ["Commit", profile.commit?.slice(0, 12)],
    ["Published", profile.published?.slice(0, 10)],
    ["Publisher", profile.publisher],
    ["Stated author", profile.author],
    ["Licence", profile.license ?? "none stated"],
    ["Size", `${formatSize(size.bytes)} in ${plural(size.files, "file")}`],
    ["Dependencies", Object.keys(profile.dependencies).join(", ") || "none"],
    ["Install scripts", Object.keys(profile.installScripts).join(", ") || "none"],
    ["Skills", skillTokens.listed > 0 && `~${formatCount(skillTokens.listed)} tokens a request`],
    ["Home", homepage && externalLink(homepage, homepage.replace(/^https?:\/\//, ""))],
  ]);
}

function resourceList({ resources }: Profile, kind: ResourceKind): Html {
  const items = resources[kind].map(
    ({ name, description }) => html`<li><code>${name}</code>${description && html`<p>${description}</p>`}</li>`,
  );
  return card(plural(items.length, singular(kind)), html`<ul class="resources">${items}</ul>`);
}

/** `registry` is where the package comes from, when that is not npm's own. */
export function renderPackagePage(site: string, profile: Profile, registry?: string): string {
  const { name, source, kinds, reading, readme, deprecated, themePreviews } = profile;
  const main = html`<header class="package">
<h1>${breakable(name)}</h1>
<p class="lead">${profile.description}</p>
<p class="kinds">${kinds.map((kind) => html`<span class="kind ${kind}">${singular(kind)}</span>`)}</p>
${deprecated && html`<p class="warning">Deprecated: ${deprecated}</p>`}
<div class="install"><code>${breakable(installCommand(source))}</code><button type="button" hidden>Copy</button></div>
${registry && html`<p class="hint">Your npm configuration must point to <code>${registry}</code></p>`}
</header>
${themePreviews.length > 0 && html`<div class="previews">${themePreviews.map(renderThemePreview)}</div>`}
<div class="columns">
<article class="readme">${readme.trim() ? renderReadme(readme) : html`<p class="hint">This package has no README.</p>`}</article>
<aside>
${card("About", about(profile))}
${kinds.map((kind) => resourceList(profile, kind))}
${reading && card("What the code appears to do", [facts(describeReading(reading)), html`<p class="hint">${READING_CAVEAT}</p>`])}
</aside>
</div>`;
  return renderFrame({ site, title: `${name} · ${site}`, up: "../", main });
}
