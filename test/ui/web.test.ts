import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownRenderer } from "../../src/base/web/markdown.ts";

const render = markdownRenderer();

test("Markdown from outside yields only the renderer's own tags and web links", () => {
  const pieces = [
    "<script>",
    "<code>",
    "<pre>",
    "<kbd>",
    "</script>",
    "<img src=x onerror=y ",
    "<!--",
    ">",
    "<",
    '"',
    "[a](",
    "![a](",
    "javascript:x",
    "https://x.y/",
    "&#106;avascript:x",
    ")",
    "\n\n",
    "```",
    "\n",
    "| a |\n|-|\n",
    "- [ ] ",
    "[a]: ",
    "[a]",
    "*",
    " ",
  ];
  const ownTag =
    /<\/?(p|pre|code|em|strong|blockquote|ul|li|hr|br|h\d|table|thead|tbody|t[rhd]|a)>|<p class="verbatim">|<input disabled="" type="checkbox">|<a href="(https?:\/\/|mailto:)[^"<>]*" rel="[a-z ]+">/g;
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
    expect(render(parts.join("")).markup.replace(ownTag, "")).not.toContain("<");
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});

test("nesting past the parser's stack is shown as it was typed", () => {
  expect(render(`${">".repeat(20_000)} deep`).markup).toContain("deep");
});
