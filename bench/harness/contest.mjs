// One shape's fits, by countmix and by each peer.
import { fitSync } from "countmix";
import { generate } from "../shapes.mjs";
import { answerOf, comparableFit, compareAnswers, isSound } from "./answers.mjs";
import { fastest, runPeer } from "./peers.mjs";
import { progress, timeCell } from "./report.mjs";
import { measure } from "./timing.mjs";

/** Seconds after which a peer starts no further run. */
const BUDGET = 8;
/** A peer that has already lost to its rival is still given this long, so that small shapes show every time. */
const LEAST_CAP = 3;

/** mgcv restricts its likelihood, and reports neither it nor the SDs as the others do. */
const SMOOTH_TOLERANCE = { logLik: Infinity, estimates: 0.3, errors: 0.15, sds: Infinity };

/** Nodes per dimension: against glmm, and for checking the default fit, where a number of them can be set. */
function nodesFor(shape) {
  if (shape.rho || shape.zeroSd || shape.peer === "gpboost") return {};
  if (shape.otherSlopeSd || shape.rowSd) return { checked: shape.rowSd ? 14 : 7 };
  return shape.slopeSd ? { raced: 7, checked: 21 } : { raced: 11, checked: 61 };
}

/**
 * `peers` names the packages to run, and `cap` and `nativeCap` limit one run of an R package and of the others.
 * Every timed run in the result has `seconds` and `runs`; every run of a peer that finished has a `check`.
 */
export async function contest(name, shape, { peers, seed, scale, cap, nativeCap }) {
  const data = generate(shape, { seed, scale });
  const nodes = nodesFor(shape);
  const fit = (quadrature) => fitSync(shape.formula, data, { ...shape.options, ...(quadrature && { quadrature }) });
  const comparable = (quadrature) => answerOf(comparableFit(shape.formula, data, { ...shape.options, quadrature }));
  const versus = [];
  if (shape.peer) peers = peers.filter((peer) => peer === shape.peer);

  async function run(label, script, job, quadrature, limit, rival) {
    if (!peers.includes(job.package)) return undefined;
    const limits = { budget: BUDGET, cap: rival?.runs ? Math.min(limit, Math.max(rival.seconds, LEAST_CAP)) : limit };
    const model = { formula: shape.formula, family: "poisson", ...shape.options };
    const outcome = { label, package: job.package, ...(await runPeer(script, { ...model, ...job }, data, limits)) };
    progress(`${name}: ${label} ${timeCell(outcome)}${outcome.error ? `\n${outcome.error}` : ""}`);
    if (outcome.result)
      outcome.check = compareAnswers(comparable(quadrature), outcome.result, shape.wave && SMOOTH_TOLERANCE);
    versus.push(outcome);
    return outcome;
  }

  const ours = await measure(() => fit());
  progress(`${name}: countmix ${timeCell(ours)}`);
  ours.check = nodes.checked
    ? compareAnswers(comparable("auto"), comparable(nodes.checked))
    : { gaps: {}, agree: true };
  ours.check.agree &&= isSound(ours.result);
  ours.label = nodes.checked ? `countmix, ${nodes.checked} nodes` : "Nothing: it must converge";
  const byLaplace = shape.laplaceTarget && (await measure(() => fit("laplace")));
  const twoPart = shape.options?.zeroInflation !== undefined;

  const glmmTMB = await run("glmmTMB", "fit.R", { package: "glmmTMB" }, "laplace", cap);
  const lme4 = twoPart ? undefined : await run("lme4", "fit.R", { package: "lme4" }, "laplace", cap, glmmTMB);
  const mgcv = shape.wave && (await run("mgcv", "fit.R", { package: "mgcv" }, "auto", cap));

  // GPBoost has no correlated effects, and its iterative method needs two factors.
  const methods = [];
  for (const method of shape.slopeSd ? [] : shape.h ? ["iterative", "cholesky"] : ["cholesky"]) {
    methods.push(
      await run(`GPBoost, ${method}`, "fit.py", { package: "gpboost", method }, "laplace", nativeCap, methods[0]),
    );
  }

  // glmm has no zero inflation, and its quadrature needs one factor.
  const glmm = [];
  for (const count of twoPart || !peers.includes("glmm") ? [] : shape.h ? [1] : [1, nodes.raced]) {
    const method = count === 1 ? "Laplace" : `${count} nodes`;
    const quadrature = count === 1 ? "laplace" : count;
    const same = await measure(() => fit(quadrature));
    const peer = await run(`glmm, ${method}`, "fit.py", { package: "glmm", nodes: count }, quadrature, nativeCap);
    glmm.push({ method, ours: same, peer });
  }

  const gpboost = fastest(methods) ?? methods[0];
  return { name, shape, scale, rows: data.y.length, ours, byLaplace, glmmTMB, lme4, mgcv, gpboost, glmm, versus };
}
