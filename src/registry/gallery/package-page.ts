import { formatCount, plural } from "../../base/quantities.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import { type Content, externalLink, type Html, html } from "../../base/web/html.ts";
import { formatSize } from "../../core/tools/truncate.ts";
import { describeReading, installCommand, READING_CAVEAT, singular } from "../find/labels.ts";
import type { Profile } from "../find/types.ts";
import { renderFrame } from "./layout.ts";
import { renderReadme } from "./readme.ts";
import { renderThemePreview } from "./theme-preview.ts";

/** Lets a narrow screen break a scoped name at its slash. */
function breakable(text: string): Content {
  return text.split(/(?<=\/)/).map((piece) => html`${piece}<wbr>`);
}

function facts(rows: [label: string, value: Content][]): Html {
  return html`<dl>${rows.map(([label, value]) => value && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

function card(id: string, title: string, body: Content): Html {
  return html`<section class="panel" id="${id}"><h2>${title}</h2>${body}</section>`;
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
    ["Dependencies", breakable(Object.keys(profile.dependencies).join(", ") || "none")],
    ["Install scripts", Object.keys(profile.installScripts).join(", ") || "none"],
    ["Skills", skillTokens.listed > 0 && `~${formatCount(skillTokens.listed)} tokens a request`],
    ["Home", homepage && externalLink(homepage, breakable(homepage.replace(/^https?:\/\//, "")))],
  ]);
}

function resourceList({ resources }: Profile, kind: ResourceKind): Html {
  const items = resources[kind].map(({ name, description }) =>
    description
      ? html`<li><details><summary><code>${name}</code><span class="purpose">${description}</span></summary></details></li>`
      : html`<li><code>${name}</code></li>`,
  );
  return card(kind, plural(items.length, singular(kind)), html`<ul class="resources">${items}</ul>`);
}

/** `registry` is where the package comes from, when that is not npm's own. */
export function renderPackagePage(site: string, profile: Profile, registry?: string): string {
  const { name, source, kinds, reading, readme, deprecated, themePreviews } = profile;
  const links = kinds.map(
    (kind) =>
      html`<a class="kind ${kind}" href="#${kind}">${plural(profile.resources[kind].length, singular(kind))}</a>`,
  );
  const main = html`<header class="package">
<h1>${breakable(name)}</h1>
<p class="lead">${profile.description}</p>
<p class="kinds">${links}<a class="kind" href="#about">about</a></p>
${deprecated && html`<p class="warning">Deprecated: ${deprecated}</p>`}
<div class="install"><code>${breakable(installCommand(source))}</code><button type="button" hidden>Copy</button></div>
${registry && html`<p class="hint">Your npm configuration must point to <code>${registry}</code></p>`}
</header>
${themePreviews.length > 0 && html`<div class="previews">${themePreviews.map(renderThemePreview)}</div>`}
<div class="columns">
<article class="readme">${readme.trim() ? renderReadme(readme) : html`<p class="hint">This package has no README.</p>`}</article>
<aside>
${card("about", "About", about(profile))}
${kinds.map((kind) => resourceList(profile, kind))}
${reading && card("reading", "What the code appears to do", [facts(describeReading(reading)), html`<p class="hint">${READING_CAVEAT}</p>`])}
</aside>
</div>`;
  return renderFrame({ site, title: `${name} · ${site}`, up: "../", main });
}
