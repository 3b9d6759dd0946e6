// A model, its checks and its plots as one HTML file.
import { CountmixError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { checkKeys, checkModel, invalidOption } from "../../core/options.ts";
import type { RunOptions } from "../../core/options.ts";
import { PLACING_OPTIONS } from "../../diagnostics/types.ts";
import type { DiagnoseOptions, Diagnosis } from "../../diagnostics/types.ts";
import { modelTitle, overviewEntries } from "../../report/summary.ts";
import { readSeed, REPLICATE_OPTIONS } from "../../simulate/options.ts";
import type { ReplicateProgress } from "../../simulate/options.ts";
import { diagnose } from "../../workers/diagnose.ts";
import { drawingDocument } from "../dom.ts";
import { checkDiagnosis } from "../envelopes.ts";
import { readFlag } from "../figure.ts";
import { responseName } from "../setting.ts";
import { wordsOf } from "../words.ts";
import { checkSection, residualSection, verdict } from "./checks.ts";
import { coefficientSection, predictionSection, ratioSections, smoothSection, variationSection } from "./estimates.ts";
import { Markup, markup, paragraphs } from "./html.ts";
import type { Content } from "./html.ts";
import { obstacleIn } from "./optional.ts";
import { STYLE } from "./style.ts";

/** The options of `diagnose` go to it. */
export interface ReportOptions extends DiagnoseOptions, RunOptions<ReplicateProgress> {
  title?: string;
  /** What `diagnose` gave for this model. By default it is run; `false` leaves the checks out. */
  diagnosis?: Diagnosis | false;
  /** Whether the plots name the groups. By default they do not, since a label may identify a person. */
  labels?: boolean;
  /** By default 1, so that a model always gives the same report. */
  seed?: number;
}

/** A diagnosis, or why there is none. */
async function diagnosisOf(model: Model, options: ReportOptions, seed: number): Promise<Diagnosis | string> {
  const { diagnosis, replicates, order, coordinates, structures, data, signal, onProgress, workers } = options;
  if (diagnosis === false) return "The checks were left out.";
  if (diagnosis === undefined)
    return diagnose(model, {
      replicates,
      order,
      coordinates,
      structures,
      data,
      seed,
      signal,
      onProgress,
      workers,
    }).catch(obstacleIn);
  if (checkDiagnosis("diagnosis", diagnosis).logLik === model.logLik) return diagnosis;
  const message = "diagnosis belongs to another model. Pass this model's own, or leave it out.";
  throw new CountmixError("invalid-option", message, { option: "diagnosis" });
}

function opening(model: Model, title: string, diagnosis: Diagnosis | string): Content {
  const entries = overviewEntries(model).map(([label, value]) => {
    const isCode = label === "Formula" || label === "Zero part";
    return markup`<dt>${label}</dt><dd>${isCode ? markup`<code>${value}</code>` : value}</dd>\n`;
  });
  const warnings = model.warnings.map(({ message }) => markup`<p><strong>Warning.</strong> ${message}</p>`);
  const checked = typeof diagnosis !== "string";
  const outcome = paragraphs([checked ? verdict(diagnosis) : `The fit has not been checked. ${diagnosis}`]);
  return [
    markup`<header><h1>${title}</h1><p class="lead">${modelTitle(model)}</p></header>\n<dl>\n${entries}</dl>\n`,
    warnings.length > 0 && markup`<div class="alert">${warnings}</div>\n`,
    checked && diagnosis.flagged ? markup`<div class="alert">${outcome}</div>\n` : outcome,
  ];
}

function closing({ varianceComponents, frame }: Model, labels: boolean): string {
  const groups = varianceComponents.length > 0 && !labels ? " Groups are not named." : "";
  return `Made with countmix.${frame ? " This file holds no more of the data than its plots show." : ""}${groups}`;
}

/** The text of one HTML file with the model, its ratios in words, its checks and its plots. It has no script and loads nothing. */
export async function report(model: Model, options: ReportOptions = {}): Promise<string> {
  checkModel(model, "report");
  checkKeys(options, ["title", "diagnosis", "labels", ...PLACING_OPTIONS, ...REPLICATE_OPTIONS]);
  const { title = `A model of ${responseName(model, wordsOf({}))}`, order } = options;
  if (typeof title !== "string") throw invalidOption("title", "a string", title);
  const labels = readFlag("labels", options.labels);
  const seed = readSeed(options.seed ?? 1);
  // Where nothing can be drawn, fail before the long work.
  drawingDocument();
  const diagnosis = await diagnosisOf(model, options, seed);
  const body = [
    opening(model, title, diagnosis),
    ratioSections(model),
    coefficientSection(model),
    smoothSection(model),
    variationSection(model, labels),
    predictionSection(model),
    typeof diagnosis !== "string" && [markup`<h2>Checks of the fit</h2>\n`, checkSection(diagnosis, labels)],
    model.frame && residualSection(model, { labels, seed, x: typeof order === "string" ? order : undefined }),
  ];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
${body}</main>
<footer><p>${closing(model, labels)}</p></footer>
</body>
</html>
`.text;
}
