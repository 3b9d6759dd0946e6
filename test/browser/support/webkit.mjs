// WebKit, the engine of Safari, through WebKitWebDriver on a virtual screen: Playwright drives only its own patched build.
// A page has the few methods of Playwright's that the tests need, and `command` sends it any other WebDriver command.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const WAIT_MILLISECONDS = 120_000;
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** Runs in the page, since WebKit shows an automated browser's console to nobody. */
function collectErrors() {
  const errors = (globalThis.collectedErrors = []);
  addEventListener("error", ({ message }) => errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => errors.push(`${reason}`));
  console.error = (...parts) => errors.push(parts.join(" "));
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Tries until `attempt` no longer throws. */
async function eventually(attempt) {
  for (const end = Date.now() + WAIT_MILLISECONDS; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** `evaluate` and `close` emit "pageerror" for the errors since the page loaded. It cannot see requests or workers. */
class Page extends EventEmitter {
  constructor(command) {
    super();
    this.command = command;
  }

  async goto(url) {
    await this.command("POST", "/url", { url });
    await this.evaluate(collectErrors);
  }

  /** The value, through JSON, of an expression or of a function that is given `argument`. Either may be a promise. */
  async evaluate(code, argument = null) {
    const expression = typeof code === "function" ? `(${code})(arguments[0])` : code;
    const script = `return Promise.resolve(${expression}).then((value) => [value, globalThis.collectedErrors?.splice(0)]);`;
    const [value, errors] = await this.command("POST", "/execute/sync", { script, args: [argument] });
    for (const message of errors ?? []) this.emit("pageerror", new Error(message));
    return value ?? undefined;
  }

  /** Waits for an element, by a CSS selector or by an XPath that starts with "/". */
  async waitForSelector(value) {
    const using = value.startsWith("/") ? "xpath" : "css selector";
    return `/element/${(await eventually(() => this.command("POST", "/element", { using, value })))[ELEMENT]}`;
  }

  async click(selector) {
    await this.command("POST", `${await this.waitForSelector(selector)}/click`, {});
  }

  async fill(selector, text) {
    const element = await this.waitForSelector(selector);
    await this.command("POST", `${element}/clear`, {});
    await this.command("POST", `${element}/value`, { text });
  }

  async textContent(selector) {
    return this.command("GET", `${await this.waitForSelector(selector)}/property/textContent`);
  }

  /** The bytes of a PNG. */
  async screenshot() {
    return Buffer.from(await this.command("GET", "/screenshot"), "base64");
  }

  async close() {
    await this.evaluate("0");
    await this.command("DELETE", "");
  }
}

/** A browser with one page at a time. */
export async function startWebKit(xvfb, program) {
  const screen = spawn(xvfb, ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  const [display] = await once(createInterface(screen.stdout), "line");
  const port = await freePort();
  const driver = spawn(program, ["--host=127.0.0.1", `--port=${port}`], {
    env: { ...process.env, DISPLAY: `:${display}` },
    detached: true,
    stdio: "ignore",
  });
  const ended = Promise.all([once(driver, "exit"), once(screen, "exit")]);

  async function send(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit, ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  const browser = {
    async newPage() {
      const alwaysMatch = { timeouts: { script: WAIT_MILLISECONDS } };
      const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch } });
      return new Page((method, path, body) => send(method, `/session/${sessionId}${path}`, body));
    },
    async close() {
      // The driver's process group holds the browser.
      process.kill(-driver.pid);
      screen.kill();
      await ended;
    },
  };
  await eventually(() => send("GET", "/status"));
  return browser;
}
