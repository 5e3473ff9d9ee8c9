// Picks the page by the URL's fragment, which works on file:// too, and keeps it up to date by polling.
import { bucketPage } from "./bucket.js";
import { byId } from "./dom.js";
import { drawFrame, setUpFrame } from "./frame.js";
import { healthPage } from "./health.js";
import { overviewPage } from "./overview.js";
import { fetchHealth, isSnapshot, RowList } from "./source.js";

const POLL_MS = 2000;
// A hidden tab still polls, as its title warns of a dead campaign.
const HIDDEN_POLL_MS = 30000;

const rowList = new RowList();
/** @type {import("./widgets.js").Page} */
let openPage;
/** @type {string | undefined} */
let openPath;
/** @type {Health | undefined} */
let lastHealth;
// Where the user left the list, to go back to.
const lastList = { url: "#/", scroll: 0 };
let pollTimer = 0;
let updates = Promise.resolve();

async function updatePage() {
  let trouble = "";
  try {
    if (!isSnapshot || !lastHealth) lastHealth = await fetchHealth();
    await openPage.update(lastHealth);
  } catch (error) {
    trouble = /** @type {Error} */ (error).message;
  }
  drawFrame(lastHealth, trouble, openPage.title());
  clearTimeout(pollTimer);
  if (!isSnapshot) pollTimer = setTimeout(refresh, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
}

// One at a time, so that an old answer never follows a newer one.
function refresh() {
  updates = updates.then(updatePage);
  return updates;
}

/** @param {string} path */
function pageAt(path) {
  const id = /^#\/bucket\/(\w+)$/.exec(path)?.[1];
  if (id) return bucketPage(id, lastList.url);
  return path === "#/health" ? healthPage(rowList) : overviewPage(rowList);
}

/** @param {HashChangeEvent} [event] */
async function navigate(event) {
  const path = location.hash.replace(/\?.*/, "") || "#/";
  if (event && openPath === "#/")
    Object.assign(lastList, { url: new URL(event.oldURL).hash || "#/", scroll: scrollY });
  const isOtherPage = path !== openPath;
  if (isOtherPage) {
    openPath = path;
    openPage = pageAt(path);
    byId("page").replaceChildren(openPage.element);
    if (event) byId("page").focus({ preventScroll: true });
  }
  await refresh();
  if (event) scrollTo(0, isOtherPage && (location.hash || "#/") === lastList.url ? lastList.scroll : 0);
}

setUpFrame();
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", refresh);
navigate();
