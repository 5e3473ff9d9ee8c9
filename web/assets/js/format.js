// Numbers and times as people read them.

export const DAY = 86400;
const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {number} value */
export function count(value) {
  return WHOLE.format(value);
}

/** 0.25, 31.4, 12.3K. @param {number} value */
export function short(value) {
  return SHORT.format(value);
}

/** @param {number} value @param {string} noun */
export function plural(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 2 * DAY ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / DAY)} days`;
}

/** @param {number} when seconds since 1970 */
export function moment(when) {
  return MOMENT.format(when * 1000);
}

/** @param {string} text */
export function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The order in which 12.6 comes before 12.10. */
export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
