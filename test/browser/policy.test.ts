// Under a strict Content-Security-Policy, which every response carries.
import { expect, test } from "vitest";
import { codeBlocks } from "../support/markdown.ts";
import { DIST, FIT, FITTED, hostModule, outcomeAt, script } from "./support/site.ts";

const [WITH_BLOB, WITH_FILE] = codeBlocks("docs/embedding.md", "http").map((header) =>
  header.replace("Content-Security-Policy:", "").trim(),
);
const TRUSTED = `${WITH_FILE}; require-trusted-types-for 'script'`;

const usingFile = (url) => `countmix.configure({ workerUrl: ${url} }); ${FIT}`;
const FILE = `"${DIST}/worker.js"`;
const TRUSTED_FILE = `trustedTypes.createPolicy("own", { createScriptURL: (url) => url }).createScriptURL(${FILE})`;

async function under(policy, body) {
  return outcomeAt(await hostModule(script(body, DIST), { headers: { "Content-Security-Policy": policy } }));
}

test.each([
  ["blob: workers", WITH_BLOB, FIT, 1],
  ["the worker as a file", WITH_FILE, usingFile(FILE), 1],
  ["Trusted Types", TRUSTED, usingFile(TRUSTED_FILE), 1],
  ["no workers", WITH_FILE, `countmix.configure({ workers: 0 }); ${FIT}`, 0],
])("it works with %s", async (_, policy, body, workers) => {
  expect(await under(policy, body)).toMatchObject({ outcome: FITTED, errors: [], workers });
});

test("the worker as a file also reads files", async () => {
  const body = `countmix.configure({ workerUrl: ${FILE} });
    return (await countmix.fit(formula, await countmix.readTable(countmix.writeCsv(epilepsy)))).logLik;`;
  expect(await under(WITH_FILE, body)).toMatchObject({ outcome: FITTED, errors: [], workers: 2 });
});

test.each([
  ["WebAssembly", "default-src 'self'; worker-src blob:", FIT, "unsupported", /'wasm-unsafe-eval' to script-src/],
  ["WebAssembly, in fitSync", "default-src 'self'", "countmix.fitSync(formula, epilepsy)", "unsupported", /script-src/],
  ["WebAssembly and workers", "default-src 'self'", FIT, "unsupported", /script-src.*worker-src/],
  ["blob: workers", WITH_FILE, FIT, "worker", /blob: to worker-src.*workerUrl/],
  ["the worker's file", WITH_BLOB, usingFile(FILE), "worker", /worker-src/],
  ["untrusted script URLs", TRUSTED, usingFile(FILE), "worker", /require-trusted-types-for/],
])("a policy that forbids %s is named", async (_, policy, body, code, message) => {
  expect((await under(policy, body)).outcome).toEqual({ typed: true, code, message: expect.stringMatching(message) });
});

test.each([
  ["is missing", "/absent.js"],
  ["is some other script, which never answers", "/silent.js"],
])("a workerUrl that %s is named", async (_, path) => {
  const url = await hostModule(script(usingFile(`"${path}"`), DIST), { files: { "/silent.js": "" } });
  expect((await outcomeAt(url)).outcome).toMatchObject({ code: "worker", message: expect.stringContaining(path) });
});
