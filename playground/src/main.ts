// The frame of the site: four parts, of which the address chooses one.
import { benchmarkView } from "./benchmark/view.ts";
import { exploreView } from "./explore/view.ts";
import { fitView } from "./fit-view.ts";
import { planView } from "./plan/view.ts";

const PARTS = new Map([
  ["#fit", fitView],
  ["#explore", exploreView],
  ["#plan", planView],
  ["#benchmark", benchmarkView],
]);

/** A part is built when first visited, and then keeps its state and its running work. */
const built = new Map<string, HTMLElement>();

function route(): void {
  const current = PARTS.has(location.hash) ? location.hash : "#fit";
  for (const part of new Set(["#fit", current])) {
    if (!built.has(part)) built.set(part, document.querySelector("main")!.appendChild(PARTS.get(part)!()));
  }
  for (const [part, view] of built) view.hidden = part !== current;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === current ? "page" : null;
    if (link.hash === current) document.title = `${link.textContent} · countmix playground`;
  }
}

function followTheme(): void {
  const toggle = document.querySelector<HTMLButtonElement>("#theme")!;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark: boolean): void => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    toggle.ariaPressed = String(dark);
  };
  toggle.onclick = () => apply(toggle.ariaPressed !== "true");
  system.onchange = () => apply(system.matches);
  apply(system.matches);
}

addEventListener("hashchange", route);
followTheme();
route();
