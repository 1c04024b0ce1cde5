import { afterEach, expect, test, vi } from "vitest";
import { redactSecrets } from "../../src/base/secrets.ts";

const SECRET = "s3cr3tValue0123456789abcdefghijkl";

afterEach(() => vi.unstubAllEnvs());

test.each([
  `curl -H "Authorization: Basic ${SECRET}" example.test`,
  `curl -u me:${SECRET} example.test`,
  `export DB_PASSWORD='${SECRET} with spaces'`,
  `{"apiKey": "${SECRET}"}`,
  `deploy --token ${SECRET}`,
  `postgres://me:${SECRET}@db/app`,
  `https://example.test/?access_token=${SECRET}&page=2`,
  `sk-ant-${SECRET} and ghp_${SECRET} and npm_${SECRET}`,
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${SECRET}\n-----END OPENSSH PRIVATE KEY-----`,
])("the secret in %j is hidden", (text) => {
  expect(redactSecrets(text)).not.toContain(SECRET);
});

test.each([
  "max_tokens: 4096",
  "the token is checked first",
  "docker run -u 1000:1000 app",
  "a risk-assessment-for-everyone",
])("%j is left alone", (text) => expect(redactSecrets(text)).toBe(text));

test("known values, secret variables and secret fields are hidden throughout data", () => {
  vi.stubEnv("DEPLOY_TOKEN", SECRET);
  const data = { list: [`a ${SECRET} b`, "x%2Fy"], nested: { password: "short", tokens: 5, path: "a.ts" } };
  expect(redactSecrets(data, ["x/y"])).toEqual({
    list: ["a [redacted] b", "[redacted]"],
    nested: { password: "[redacted]", tokens: 5, path: "a.ts" },
  });
});

test.each(['token="', "eyJ", "eyJaaaaaaaa.", "://", "-----BEGIN PRIVATE KEY-----", "sk-"])(
  "megabytes of %j finish",
  (piece) => {
    expect(redactSecrets(`${piece.repeat(200_000)}`).length).toBeGreaterThan(0);
  },
);
