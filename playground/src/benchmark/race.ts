// Timings of one task, as bars on a common scale.
import { h } from "../ui/dom.ts";
import { badge } from "../ui/states.ts";

export interface Race {
  readonly title: string;
  readonly verdict: string;
  readonly agree: boolean;
  readonly agreement: string;
  /** The contender comes first. */
  readonly lanes: readonly { readonly name: string; readonly time: number; readonly shown: string }[];
}

export function raceBars({ title, verdict, agree, agreement, lanes }: Race): HTMLElement {
  const slowest = Math.max(...lanes.map(({ time }) => time));
  const rows = lanes.map(({ name, time, shown }) => {
    const bar = h("i");
    bar.style.width = `${(100 * time) / slowest}%`;
    return h("li", {}, h("span", {}, name), h("span", { className: "track" }, bar), h("b", {}, shown));
  });
  return h(
    "section",
    { className: "race", ariaLabel: title },
    h("header", {}, h("h3", {}, title), agree ? badge(agreement, "good") : badge("The answers differ", "bad")),
    h("p", {}, verdict),
    h("ul", {}, ...rows),
  );
}
