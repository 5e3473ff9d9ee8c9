// Is it real, and where? The grid of versions and levels, and the grounds for trusting the finding.
import { h } from "./dom.js";
import { moment, naturalOrder, plural } from "./format.js";
import { badge, card, table } from "./widgets.js";

/** @param {SetupResult} result */
function verdictBadge(result) {
  const tone = result.verdict === "pass" ? "good" : result.verdict === "unsupported" ? "plain" : "bad";
  const details = [result.options, plural(result.hits, "hit"), moment(result.when)]
    .filter(Boolean)
    .join("\n");
  return badge(tone, `${result.verdict}${result.tested ? "" : " *"}`, details);
}

/** @param {Setup} setup */
function compilerKey(setup) {
  return [setup.target, setup.version, setup.device].join("\n");
}

/** @param {Bucket} bucket */
export function gridCard({ results, first_bad, first_fixed }) {
  const levels = [...new Set(results.map((result) => result.level))].sort(naturalOrder);
  const rows = [...new Set(results.map(compilerKey))].sort(naturalOrder).map((key) => {
    const own = results.filter((result) => compilerKey(result) === key);
    const { target, version, device } = own[0];
    const cells = levels.map((level) => {
      const here = own.filter((result) => result.level === level);
      return here.length
        ? h("div", "tags", here.map(verdictBadge))
        : h("span", { class: "muted", title: "Not tried" }, "–");
    });
    return [
      [h("code", "", target), h("div", "muted", [version, device].filter(Boolean).join(" · "))],
      ...cells,
    ];
  });
  const range = [first_bad && `First bad in ${first_bad}`, first_fixed && `Fixed in ${first_fixed}`];
  return (
    results.length > 0 &&
    card(
      "Versions and levels",
      range.filter(Boolean).join(" · "),
      table(["Compiler", ...levels.map((level) => level || "default")], rows),
      results.some((result) => !result.tested) &&
        h("p", "muted", "* Another kernel of this bucket failed there. This one has not been tried."),
    )
  );
}

/** @param {Bucket} bucket @returns {[tone: string, text: string][]} */
function grounds(bucket) {
  const passes = bucket.results.filter((result) => result.tested && result.verdict === "pass").length;
  /** @type {([string, string] | false)[]} */
  const all = [
    bucket.state === "flaky" && ["bad", "It is flaky: it did not fail again when it was rerun."],
    bucket.suspect && ["bad", "No level or version passes, so the fault may be in the PTX interpreter."],
    bucket.interpreted
      ? ["warn", "Seen in Lanesmith's PTX interpreter, not on a GPU."]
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
  return card(
    "Is it real?",
    null,
    h(
      "ul",
      "grounds",
      grounds(bucket).map(([tone, text]) => h("li", { "data-tone": tone }, text)),
    ),
    reasons.length > 0 &&
      h("details", "fold", h("summary", "", "Why the kernel is well defined"), h("ul", "", reasons)),
  );
}
