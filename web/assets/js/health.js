// The health page: plots, targets, pending reductions, avoided features and campaigns.
import { timeChart } from "./chart.js";
import { conditionBadge, gettingStarted } from "./condition.js";
import { h, show } from "./dom.js";
import { count, duration, plural, short } from "./format.js";
import { nameErrors } from "./opencl_errors.js";
import { bucketUrl, isBug, isOpen, isPending, overviewUrl } from "./rows.js";
import { rowList } from "./source.js";
import { ago, badge, card, compilerLabel, fold, kindLabel, table, tile } from "./widgets.js";

const MOST_PENDING_SHOWN = 6;
const BUG_STEPS = 120;
const TWO_CHARTS_WIDTH = 860;
// The time since the last campaign gets no more of a plot than this share of the rest.
const IDLE_SHARE = 0.3;

/** @param {Health} health @param {Row[]} bugs */
function healthTiles(health, bugs) {
  const open = bugs.filter(isOpen).length;
  const heartbeat = Math.max(0, ...health.campaigns.map((campaign) => campaign.heartbeat));
  return [
    {
      label: "Kernels a second",
      value: short(health.rate),
      hint: ["last heartbeat ", ago(heartbeat, health.now)],
    },
    { label: "Kernels tested", value: short(health.kernels), hint: `in ${plural(health.runs, "run")}` },
    {
      label: "Distinct bugs",
      value: count(bugs.length),
      hint: `${count(open)} open, ${count(bugs.length - open)} fixed`,
    },
    {
      label: "Pending reductions",
      value: count(health.pending),
      hint: "failures with no bug yet",
      href: overviewUrl({ state: "pending" }),
    },
  ].map(tile);
}

/**
 * From the list itself, so that the plot ends at the tile's figure whatever was merged or marked.
 * @param {Row[]} bugs @param {number} start @param {number} end
 */
function bugSpans(bugs, start, end) {
  const step = Math.max(end - start, 1) / BUG_STEPS;
  return Array.from({ length: BUG_STEPS }, (_, at) => {
    const [from, to] = [start + at * step, start + (at + 1) * step];
    return {
      start: from,
      end: to,
      value: bugs.filter((bug) => bug.first_seen <= to || at === BUG_STEPS - 1).length,
    };
  });
}

/** @param {Health} health @param {Row[]} bugs @param {number} room */
function chartCards({ series, now, campaigns }, bugs, room) {
  if (!series.length) return null;
  const last = series[series.length - 1].end;
  const idleEnd = Math.min(now, last + (last - series[0].start) * IDLE_SHARE);
  const end = campaigns.some((campaign) => campaign.alive) ? last : Math.max(last, idleEnd);
  const width = Math.max(240, (room > TWO_CHARTS_WIDTH ? room / 2 : room) - 40);
  /** @param {import("./chart.js").Span[]} spans @param {number} until @param {string} label @param {string} unit @param {number} leastStep */
  const plot = (spans, until, label, unit, leastStep) =>
    card(label, null, timeChart(spans, { width, end: until, label, unit, leastStep }));
  const first = bugs.reduce((least, bug) => Math.min(least, bug.first_seen), series[0].start);
  const latest = bugs.reduce((most, bug) => Math.max(most, bug.first_seen), end);
  const rates = series.map((point) => ({ ...point, value: point.rate }));
  return h(
    "div",
    "halves",
    plot(bugSpans(bugs, first, latest), latest, "Distinct bugs over time", "bugs", 1),
    plot(rates, end, "Kernels a second", "kernels/s", 0.01),
  );
}

/** An export does not tell. @param {Campaign} campaign */
function processLabel({ host, pid }) {
  return host && h("div", "muted", `${host}, process ${pid}`);
}

/** @param {Campaign} campaign @param {TargetHealth} target */
function targetStatus(campaign, target) {
  if (target.set_aside)
    return [badge("bad", "set aside"), h("div", "prose muted", nameErrors(target.set_aside))];
  if (!campaign.alive) return conditionBadge(campaign.condition);
  return target.stalled
    ? badge("bad", "silent")
    : badge("good", target.activity || (target.last_activity ? "running" : "starting"));
}

/** @param {TargetHealth} target */
function targetGaps({ unsupported_reasons, levels_left_out, only_compiles }) {
  const lines = unsupported_reasons.map(({ reason, runs }) => `${count(runs)} unsupported: ${reason}`);
  if (only_compiles) lines.unshift("It only compiles: no wrong code can show here.");
  if (levels_left_out) lines.push(`Levels left out: ${levels_left_out}`);
  return lines.map((line) => h("div", "muted gap", nameErrors(line)));
}

/** @param {Campaign[]} campaigns */
function outlookCard(campaigns) {
  const lines = campaigns.map(
    (campaign) =>
      campaign.outlook && h("p", "", campaign.outlook, campaigns.length > 1 && processLabel(campaign)),
  );
  return lines.some(Boolean) && card("Will more time pay?", "from how often its new bugs were seen", lines);
}

/** @param {Campaign[]} campaigns */
function coverageCard(campaigns) {
  const byName = Map.groupBy(
    campaigns.flatMap(({ targets }) => targets),
    ({ name }) => name,
  );
  const folds = [...byName].map(([name, targets]) => {
    const parts = /** @type {const} */ (["features", "operations"]).map((noun) => {
      const had = new Set(targets.flatMap((target) => target[noun] ?? []));
      const missing = [...new Set(targets.flatMap((target) => target[`missing_${noun}`] ?? []))].filter(
        (each) => !had.has(each),
      );
      const names = (/** @type {string} */ label, /** @type {string[]} */ all) =>
        all.length > 0 && h("p", "", h("strong", "", `${label}: `), h("code", "", all.join(", ")));
      const total = had.size + missing.length;
      return {
        total,
        text: `${count(had.size)} of ${count(total)} ${noun}`,
        body: [names(`Has not had the ${noun}`, missing), names(`Has had the ${noun}`, [...had])],
      };
    });
    return (
      parts[0].total > 0 &&
      fold(
        `${name}: ${parts.map(({ text }) => text).join(", ")}`,
        parts.map(({ body }) => body),
      )
    );
  });
  return folds.some(Boolean) && card("What each target has had", "of what can be generated for it", folds);
}

/** @param {Campaign[]} campaigns @param {number} now */
function targetsCard(campaigns, now) {
  const rows = campaigns.flatMap((campaign) =>
    campaign.targets.map((target) => [
      [h("code", "", target.name), campaigns.length > 1 && processLabel(campaign), targetGaps(target)],
      targetStatus(campaign, target),
      campaign.alive ? short(Number(target.rate.toFixed(2))) : "–",
      count(target.runs),
      count(target.unsupported),
      count(target.restarts),
      ago(target.last_activity, now),
    ]),
  );
  const figures = [">Runs a second", ">Runs", ">Unsupported", ">Restarts", ">Last activity"];
  return card("Targets", null, table(["Target", "Status", ...figures], rows, "No target has reported."));
}

/** @param {Map<string, Row>} rows @param {number} now */
function pendingCard(rows, now) {
  const pending = [...rows.values()].filter(isPending);
  const oldest = pending.sort((a, b) => a.first_seen - b.first_seen).slice(0, MOST_PENDING_SHOWN);
  const cells = oldest.map((row) => [
    h("a", { href: bucketUrl(row.id) }, h("code", "", row.id)),
    kindLabel(row.kind),
    compilerLabel(row),
    duration(now - row.first_seen),
  ]);
  return card(
    "Pending reductions",
    pending.length > oldest.length &&
      h("a", { href: overviewUrl({ state: "pending" }) }, `All ${count(pending.length)}`),
    table(["Failure", "Kind", "Compiler", ">Waiting"], cells, "No failure is waiting."),
  );
}

/** @param {Campaign[]} campaigns @param {Map<string, Row>} rows */
function avoidedCard(campaigns, rows) {
  const all = campaigns.flatMap(({ avoided }) => avoided);
  const cells = [...Map.groupBy(all, ({ compiler, bucket }) => compiler + bucket).values()].map((items) => {
    const [{ compiler, bucket }] = items;
    return [
      h("code", "prose", [...new Set(items.map(({ feature }) => feature))].join(", ")),
      compiler,
      bucket && h("a", { class: "prose", href: bucketUrl(bucket) }, rows.get(bucket)?.title ?? bucket),
    ];
  });
  return card(
    "Avoided features",
    "so that a frequent bug hides no others",
    table(["Features", "Compiler", "Because of"], cells, "Nothing is being avoided."),
  );
}

/** @param {Health} health */
function campaignsCard({ campaigns, now }) {
  const rows = campaigns.map((campaign) => [
    [conditionBadge(campaign.condition), h("div", "prose muted", campaign.end_reason)],
    [h("code", "prose", campaign.command), processLabel(campaign)],
    ago(campaign.started, now),
    duration(campaign.heartbeat - campaign.started),
    count(campaign.jobs),
    count(campaign.kernels),
  ]);
  return card(
    "Campaigns",
    null,
    table(["Status", "Command", ">Started", ">Ran for", ">Jobs", ">Kernels"], rows),
  );
}

/** @returns {import("./widgets.js").Page} */
export function healthPage() {
  const heading = () => h("h1", "unseen", "Health");
  const element = h("div", "stack", heading());
  return {
    element,
    title: () => "Health",
    update(health) {
      const { rows } = rowList;
      const bugs = [...rows.values()].filter(isBug);
      const { campaign: worst, now } = health;
      const current = [
        ...(worst && !worst.alive ? [worst] : []),
        ...health.campaigns.filter(({ alive }) => alive),
      ];
      const body = () => [
        h("div", "tiles", healthTiles(health, bugs)),
        outlookCard(current),
        chartCards(health, bugs, element.clientWidth),
        targetsCard(current, now),
        coverageCard(current),
        h("div", "halves", pendingCard(rows, now), avoidedCard(current, rows)),
        campaignsCard(health),
      ];
      show(element, heading(), worst ? body() : gettingStarted(health));
    },
  };
}
