// Starts the browsers that are installed on this computer. Chromium and Firefox can reach nothing but loopback.
// CHROMIUM, FIREFOX, WEBKIT_DRIVER and XVFB name the programs where they are not on PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { startWebKit } from "./webkit.mjs";

function findProgram(setting, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const path = process.env[setting] ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`Install ${names[0]}, or set ${setting} to its path.`);
  return path;
}

/** A Playwright browser. */
export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/** A Puppeteer browser, because Playwright drives only its own patched Firefox. */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  return launch({
    browser: "firefox",
    executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
}

/** WebKit, from Debian's webkit2gtk-driver. */
export function launchWebKit() {
  return startWebKit(findProgram("XVFB", ["Xvfb"]), findProgram("WEBKIT_DRIVER", ["WebKitWebDriver"]));
}

/** Opens a URL in a new page of any browser, and records its errors and requests and counts its workers. */
export async function openPage(browser, url, options) {
  const page = await browser.newPage(options);
  const visit = { page, errors: [], requests: [], workers: 0 };
  page.on("pageerror", (error) => visit.errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && visit.errors.push(message.text()));
  page.on("request", (request) => visit.requests.push(request.url()));
  page.on("worker", () => visit.workers++);
  await page.goto(url);
  return visit;
}
