// Reads values off a plot as a person would: from the places of its marks and the labels of its axes.
import { expect } from "vitest";

const translation = (element) =>
  element
    .getAttribute("transform")
    .match(/-?[\d.]+(e[+-]?\d+)?/g)
    .map(Number);
const numberIn = (label) => Number(label.replace("−", "-").replace(/[,%+]/g, ""));

export function texts(svg) {
  return [...svg.querySelectorAll("text")].map((text) => text.textContent);
}

/** All of a plot's text, with its lines joined again. */
export function prose(svg) {
  return texts(svg).join(" ").replaceAll("\u00a0", " ");
}

export function panelsOf(svg) {
  return [...svg.querySelectorAll('g[aria-label="x-axis tick label"]')].map((axis) => axis.parentNode);
}

export function tickLabels(panel, axis) {
  return [...panel.querySelectorAll(`g[aria-label="${axis}-axis tick label"] text`)];
}

/** From pixels to values, by the first and the last label of an axis. */
export function ruler(panel, axis, log = false) {
  const ticks = tickLabels(panel, axis);
  const [[p, a], [q, b]] = [ticks[0], ticks.at(-1)].map((tick) => [
    translation(tick)[axis === "x" ? 0 : 1],
    numberIn(tick.textContent),
  ]);
  return (pixel) => {
    const share = (Number(pixel) - p) / (q - p);
    return log ? a * (b / a) ** share : a + share * (b - a);
  };
}

export function marks(panel, selector) {
  return [...panel.querySelectorAll(selector)].map((mark) =>
    Object.fromEntries([...mark.attributes].map(({ name, value }) => [name, value])),
  );
}

/** The corners of a path, as [x, y] in pixels. */
export function corners({ d }) {
  return d.match(/[^MLZ]+/g).map((pair) => pair.split(",").map(Number));
}

/** The lowest and highest value that a rectangle covers. */
export function spanOf({ y, height }, up) {
  return [up(Number(y) + Number(height)), up(y)];
}

export const near = (values, digits = 3) => Array.from(values, (value) => expect.closeTo(value, digits));
