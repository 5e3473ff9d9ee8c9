// The campaign's condition in words, and the pages for when there is nothing to list.
import { h } from "./dom.js";
import { duration, plural, short } from "./format.js";
import { isSnapshot } from "./source.js";
import { badge, commandLine, lanesmithCommand, notice } from "./widgets.js";

/** @type {Record<Condition, {tone: string, label: string}>} */
const CONDITIONS = {
  running: { tone: "good", label: "Running" },
  none: { tone: "warn", label: "No campaign" },
  stopped: { tone: "warn", label: "Stopped" },
  degraded: { tone: "warn", label: "Degraded" },
  stalled: { tone: "bad", label: "Stalled" },
  failed: { tone: "bad", label: "Failed" },
  dead: { tone: "bad", label: "Dead" },
};

/** @param {Condition} condition */
export function conditionBadge(condition) {
  return badge(CONDITIONS[condition].tone, condition);
}

/** @param {Campaign} campaign @param {number} now */
function explainCampaign(campaign, now) {
  const troubles = campaign.targets
    .filter((target) => target.set_aside || target.stalled)
    .map((target) => `${target.name} is ${target.set_aside ? `set aside: ${target.set_aside}` : "silent"}.`)
    .join(" ");
  const ending = `ended ${duration(now - campaign.ended)} ago (${campaign.end_reason || "no reason given"})`;
  switch (campaign.condition) {
    case "dead":
      return [
        "The campaign is dead.",
        `Process ${campaign.pid} on ${campaign.host} has been silent for ${duration(now - campaign.heartbeat)}, ` +
          "and did not end cleanly.",
      ];
    case "failed":
      return ["The campaign failed.", `It ${ending}.`];
    case "stalled":
      return ["The campaign is stalled.", `It is alive, but no target is running kernels. ${troubles}`];
    case "degraded":
      return ["Not every target is being tested.", troubles];
    case "stopped":
      return campaign.runs
        ? [
            "Nothing is being fuzzed.",
            `The last campaign ${ending}, after ${plural(campaign.kernels, "kernel")}.`,
          ]
        : ["The last campaign tested nothing.", `It ${ending}.`];
    default:
      return ["", ""];
  }
}

/** @param {Health} health */
export function describeCondition(health) {
  const { tone, label } = CONDITIONS[health.condition];
  const [headline, detail] = health.campaign ? explainCampaign(health.campaign, health.now) : ["", ""];
  return {
    tone,
    headline,
    detail,
    label: health.rate ? `${label} · ${short(health.rate)} kernels/s` : label,
  };
}

/** @param {Health} health */
export function gettingStarted(health) {
  const step = (/** @type {string} */ text, /** @type {Node} */ command) => h("li", "", text, command);
  return notice(
    health.exists === false ? "There is no database yet" : "No campaign has run yet",
    h(
      "ol",
      "steps",
      step("See which compilers Lanesmith finds on this machine.", commandLine("lanesmith devices")),
      step(
        "Start a campaign, from the folder where the dashboard was started.",
        lanesmithCommand("fuzz --time 10m", health),
      ),
    ),
    !isSnapshot && h("p", "muted", "Leave this page open: it picks the campaign up by itself."),
  );
}

/** For a database without buckets. @param {Health} health */
export function noFindings(health) {
  if (health.condition === "none") return gettingStarted(health);
  const isAlive = health.campaigns.some((campaign) => campaign.alive);
  return notice(
    isAlive ? "No findings yet" : "No findings",
    h(
      "p",
      "",
      `${plural(health.kernels, "kernel")} tested in ${plural(health.runs, "run")}. `,
      h("a", { href: "#/health" }, "See what is being tested."),
    ),
    !isAlive && [h("p", "", "To go on, with fresh seeds:"), lanesmithCommand("fuzz --time 1h", health)],
  );
}
