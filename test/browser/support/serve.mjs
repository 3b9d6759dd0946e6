import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
};

/**
 * Serves a folder on a free port of loopback, and gives `{ url, close }`. `files` adds contents by path, such as
 * "/index.html"; `headers` go with every response.
 */
export async function serve(root, { files = {}, headers = {} } = {}) {
  const contents = { "/favicon.ico": "", ...files };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    const body = contents[path] ?? (await readFile(join(root, path)).catch(() => undefined));
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body === undefined ? 404 : 200, { "Content-Type": type, ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A page that runs one module. */
export function pageWith(script) {
  return `<!doctype html><title>test</title><div id="root"></div>
    <script type="module" src="${script}"></script>`;
}
