// WebKit, the engine of Safari, through WebKitWebDriver on a virtual screen: Playwright drives only its own patched build.
// A page has the few methods of Playwright's that the tests need, and `command` sends it any other WebDriver command.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const WAIT_MILLISECONDS = 120_000;
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const ARGS = ["--automation", "--enable-write-console-messages-to-stdout=true"];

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

/** Emits "pageerror" for each uncaught error and `console.error`. It cannot see requests or workers. */
class Page extends EventEmitter {
  constructor(command) {
    super();
    this.command = command;
  }

  goto(url) {
    return this.command("POST", "/url", { url });
  }

  /** The value, through JSON, of an expression or of a function that is given `argument`. Either may be a promise. */
  async evaluate(code, argument = null) {
    const script = `return ${typeof code === "function" ? `(${code})(arguments[0])` : code};`;
    return (await this.command("POST", "/execute/sync", { script, args: [argument] })) ?? undefined;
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

  close() {
    return this.command("DELETE", "");
  }
}

/** A browser with one page at a time. */
export async function startWebKit(xvfbRun, program) {
  const port = await freePort();
  const driver = spawn(xvfbRun, ["--auto-servernum", program, "--host=127.0.0.1", `--port=${port}`], {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(driver, "exit");
  let page;
  createInterface(driver.stdout).on("line", (line) => {
    if (/CONSOLE (\w+ )?ERROR/.test(line)) page?.emit("pageerror", new Error(line));
  });

  async function send(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit, ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  const browser = {
    async newPage() {
      const alwaysMatch = { "webkitgtk:browserOptions": { args: ARGS }, timeouts: { script: WAIT_MILLISECONDS } };
      const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch } });
      return (page = new Page((method, path, body) => send(method, `/session/${sessionId}${path}`, body)));
    },
    /** Ends the driver's process group, which holds the screen and the browser. */
    async close() {
      process.kill(-driver.pid);
      await ended;
    },
  };
  await eventually(() => send("GET", "/status"));
  return browser;
}
