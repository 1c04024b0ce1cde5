import { type Html, html } from "../../base/web/html.ts";
import type { ThemePreview } from "../find/types.ts";

/** A sample conversation in a theme's colours. */
export function renderThemePreview({ name, colors }: ThemePreview): Html {
  const hex = (token: string): string =>
    /^#[\da-f]{6}$/i.test(colors[token] ?? "") ? (colors[token] as string) : "inherit";
  const ink = (token: string, text: string): Html => html`<span style="color:${hex(token)}">${text}</span>`;
  const code = [
    ink("syntaxKeyword", "const "),
    ink("syntaxVariable", "port"),
    ink("syntaxOperator", " = "),
    ink("syntaxFunction", "pick"),
    ink("syntaxPunctuation", "("),
    ink("syntaxString", '"web"'),
    ink("syntaxPunctuation", ", "),
    ink("syntaxNumber", "80"),
    ink("syntaxPunctuation", ")"),
  ];
  return html`<figure class="preview">
<div class="screen" style="background:${hex("pageBg")};color:${hex("text")}">
<p style="background:${hex("userMessageBg")}">${ink("userMessageText", "Make the port configurable")}</p>
<p>${ink("thinkingText", "Reading the server first…")}</p>
<p style="background:${hex("toolSuccessBg")}">${ink("toolTitle", "edit ")}${ink("accent", "server.ts")}<br>${ink("toolDiffRemoved", "-4 listen(80)")}<br>${ink("toolDiffAdded", "+4 listen(port)")}</p>
<p>${ink("mdHeading", "Done. ")}It now reads ${ink("mdCode", "PORT")}:<br>${code}</p>
<p style="border-top:1px solid ${hex("borderMuted")}">${ink("success", "✓ ok  ")}${ink("warning", "! slow  ")}${ink("error", "✗ failed  ")}${ink("dim", "12k")}</p>
</div>
<figcaption>${name}</figcaption>
</figure>`;
}
