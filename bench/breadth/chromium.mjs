// A page that holds page.mjs, bundled as an application would bundle countmix.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium, openPage } from "../../test/browser/support/browsers.mjs";
import { serve } from "../../test/browser/support/serve.mjs";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

/** `run(name, ...arguments)` calls a function of page.mjs. */
export async function openChromium() {
  const { outputFiles } = await build({ entryPoints: [pathOf("page.mjs")], bundle: true, format: "esm", write: false });
  const server = await serve(pathOf("."), { files: { "/index.html": "", "/bundle.js": outputFiles[0].text } });
  const browser = await launchChromium().catch((error) => {
    server.close();
    throw error;
  });
  const { page } = await openPage(browser, server.url);
  return {
    version: browser.version(),
    run: (name, ...values) =>
      page.evaluate(`import("/bundle.js").then((page) => page.${name}(...${JSON.stringify(values)}))`),
    async close() {
      await browser.close();
      server.close();
    },
  };
}
