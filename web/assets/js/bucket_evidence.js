// Is it real, and where? The grid of versions and levels, and the grounds for trusting the finding.
import { h } from "./dom.js";
import { moment, naturalOrder, plural } from "./format.js";
import { badge, card, fold, muted, table } from "./widgets.js";

const LEVELS_THAT_FIT = 5;

/** @param {SetupResult} result */
function verdictBadge(result) {
  const tone = result.verdict === "pass" ? "good" : result.verdict === "unsupported" ? "plain" : "bad";
  const details = [result.options, plural(result.hits, "hit"), moment(result.when)].join("\n").trim();
  return badge(tone, `${result.verdict}${result.tested ? "" : " *"}`, details);
}

/** @param {Setup} setup */
function compilerKey(setup) {
  return [setup.target, setup.version, setup.device].join("\n");
}

/** @param {SetupResult[]} results */
function gridTable(results) {
  const levels = [...new Set(results.map((result) => result.level))].sort(levelOrder);
  const compilers = [...new Map(results.map((result) => [compilerKey(result), result])).values()];
  compilers.sort((a, b) => naturalOrder(compilerKey(a), compilerKey(b)));
  const name = (/** @type {Setup} */ { target, version, device }) => [
    h("code", "", target),
    h("div", "muted", [version, device].filter(Boolean).join(" · ")),
  ];
  /** @param {Setup} compiler @param {string} level */
  function cell(compiler, level) {
    const here = results.filter(
      (result) => result.level === level && compilerKey(result) === compilerKey(compiler),
    );
    return here.length
      ? h("div", "tags", here.map(verdictBadge))
      : h("span", { class: "muted", title: "Not tried" }, "–");
  }
  // The longer side goes down the page.
  if (levels.length > Math.max(compilers.length, LEVELS_THAT_FIT)) {
    const rows = levels.map((level) => [level, ...compilers.map((compiler) => cell(compiler, level))]);
    return table(["Level", ...compilers.map(name)], rows);
  }
  const rows = compilers.map((compiler) => [name(compiler), ...levels.map((level) => cell(compiler, level))]);
  return table(["Compiler", ...levels], rows);
}

/** @param {string} a @param {string} b */
function levelOrder(a, b) {
  return Number(b === "default") - Number(a === "default") || naturalOrder(a, b);
}

/** @param {Bucket} bucket */
export function gridCard({ results: all, first_bad, first_fixed }) {
  // Hits under other options add nothing to a cell that has the same verdict for this kernel.
  const cellKey = (/** @type {SetupResult} */ result) =>
    [compilerKey(result), result.level, result.verdict].join();
  const tested = new Set(all.filter((result) => result.tested).map(cellKey));
  const results = all.filter((result) => result.tested || !tested.has(cellKey(result)));
  const range = [
    first_bad && `Oldest version seen to fail: ${first_bad}`,
    first_fixed && `Fixed in ${first_fixed}`,
  ];
  const legend = "* Another kernel of this bucket failed there. This one has not been tried.";
  const body = [h("div", "grid", gridTable(results)), results.some((cell) => !cell.tested) && muted(legend)];
  return card("Versions and levels", range.filter(Boolean).join(" · "), body);
}

/** @param {Bucket} bucket @returns {[tone: string, text: string][]} */
function grounds(bucket) {
  const passes = bucket.results.filter((result) => result.tested && result.verdict === "pass").length;
  /** @type {([string, string] | false)[]} */
  const all = [
    bucket.state === "flaky" && [
      "bad",
      bucket.key.startsWith("flaky ")
        ? "It is flaky: it did not fail each time that it was rerun."
        : "It has been marked as flaky.",
    ],
    bucket.suspect && ["bad", "No level or version passes, so the fault may be in the interpreter."],
    bucket.interpreted
      ? ["warn", "Seen in Lanesmith's interpreter, not on a GPU."]
      : bucket.device?.startsWith("none: ")
        ? ["good", "Seen in the real compiler, on a target that only compiles."]
        : ["good", `Seen in the real compiler${bucket.device ? `, on ${bucket.device}` : ""}.`],
    passes > 0 && ["good", `The same kernel passes in ${plural(passes, "other configuration")}.`],
    !passes && !bucket.suspect && ["warn", "No level or version is known to pass."],
    bucket.reduced ? ["good", `Reduced to ${plural(bucket.lines, "line")}.`] : ["warn", "Not reduced yet."],
    bucket.punning === "idiom" && [
      "warn",
      "It relies on type punning that is common, but not in the standard.",
    ],
  ];
  return all.filter((ground) => ground !== false);
}

/** @param {Bucket} bucket */
export function evidenceCard(bucket) {
  const reasons = bucket.well_defined.map((reason) => h("li", "", reason));
  const items = grounds(bucket).map(([tone, text]) => h("li", { "data-tone": tone }, text));
  const proof = reasons.length > 0 && fold("Why the kernel is well defined", h("ul", "", reasons));
  return card("Is it real?", null, h("ul", "grounds", items), proof);
}
