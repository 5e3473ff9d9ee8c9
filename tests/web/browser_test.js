// A user's walk through the dashboard. test_browser.sh gives it the URL of a server on ./db, which does not
// exist yet. Each step starts where the last one ended.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";

const MARKUP = '<img src=x onerror=alert(1)></script><b>"bold"</b>';
const NEGATION = "16-bit negation is widened too early";
const LASTING = "a lasting bug";
const url = process.argv[2];

const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8" });
const lanesmith = (...words) => run("lanesmith", ...words, "--db", "db");
const listed = (title) => JSON.parse(lanesmith("list", "--json")).find((row) => row.title === title);

const browser = await launchChromium();
const page = await browser.newPage();
page.setDefaultTimeout(60000);
const complaints = [];
page.on(
  "console",
  (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()),
);
page.on("pageerror", (error) => complaints.push(error.message));
page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`));

const see = (text) => page.getByText(text).first().waitFor();
const titles = () => page.locator(".row-link").allTextContents();
const figure = async (label) =>
  Number(await page.locator(".tile", { hasText: label }).locator("strong").textContent());
const focusedText = () => page.evaluate(() => document.activeElement.textContent);
const heading = (name) => page.getByRole("heading", { name }).waitFor();
const openBucket = async (title) => {
  await page.goto(`${url}#/bucket/${listed(title).id}`);
  await heading(title);
};
const seeRows = (count) => page.locator(`.buckets tbody tr:nth-child(${count}):last-child`).waitFor();

const savedNotes = () =>
  JSON.parse(lanesmith("show", listed(NEGATION).id, "--json")).notes.map(({ text }) => text);

async function saveForm(tab = page) {
  await tab.getByRole("button", { name: "Save" }).click();
  await tab.getByText(/^Saved$/).waitFor();
}

function onNextSave(handle) {
  let isUsed = false;
  return page.route("**/api/buckets/*", (route) => {
    if (isUsed || route.request().method() !== "POST") return route.fallback();
    isUsed = true;
    return handle(route);
  });
}

async function assertFits() {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
}

const steps = {
  async "an absent database explains how to start, and is picked up"() {
    await page.goto(url);
    await see("lanesmith fuzz --time 10m --db db");
    run("web_fixture", "db", "showcase", "dead");
    await seeRows(5);
  },

  async "a dead campaign raises the alarm until another starts"() {
    await page.locator(".banner.bad", { hasText: "The campaign is dead" }).waitFor();
    assert.match(await page.title(), /Dead/);
    run("web_fixture", "db", "running");
    await page.locator(".banner").waitFor({ state: "detached" });
  },

  async "filters and order are kept in the URL"() {
    await page.getByLabel("Compiler", { exact: true }).selectOption("nvidia");
    await seeRows(2);
    await page.getByRole("link", { name: "Hits" }).click();
    await page.locator('th[aria-sort="descending"]', { hasText: "Hits" }).getByRole("link").click();
    await page.reload();
    await seeRows(2);
    assert.deepEqual(await titles(), ["16-bit magnitude is widened too early", NEGATION]);
    await page.keyboard.press("/");
    await page.keyboard.type("NEGATION s16");
    await seeRows(1);
    assert.match(page.url(), /q=NEGATION/);
  },

  async "the keyboard opens a bucket, which marks what is at fault"() {
    await page.getByLabel("Search").blur();
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: NEGATION }).waitFor();
    const faults = await page.locator(".line.fault").allTextContents();
    assert.deepEqual(
      faults.map((line) => line.trim().split(/\s/)[0]),
      ["v", "neg.s16", "cvt.s32.s16"],
    );
    assert.equal((await page.locator(".actual mark").allTextContents()).join(""), "0".repeat(4 + 16));
  },

  async "a live update keeps what is being typed, and the change reaches `lanesmith list`"() {
    await page.getByLabel("Link").fill("https://example.org/bugs/2");
    await page.getByLabel("Add a note").fill(`typed ${MARKUP}`);
    lanesmith("mark", listed(NEGATION).id, "confirmed", "--note", "from a colleague");
    await see("from a colleague");
    await page.getByLabel("State").selectOption("reported");
    await saveForm();
    assert.equal(listed(NEGATION).state, "reported");
    assert.equal(listed(NEGATION).link, "https://example.org/bugs/2");
    assert.equal(await page.locator(".note").first().textContent(), `typed ${MARKUP}`);
  },

  async "the second of two tabs is told, and keeps what was typed"() {
    const other = await browser.newPage();
    await other.goto(page.url());
    await other.getByLabel("Link").fill("https://example.org/bugs/4");
    await other.getByLabel("Add a note").fill("from the second tab");
    await page.getByLabel("Link").fill("https://example.org/bugs/3");
    await saveForm();
    await other.getByRole("button", { name: "Save" }).click();
    await other.getByText(/^Not saved: .*bugs\/3/).waitFor();
    assert.equal(listed(NEGATION).link, "https://example.org/bugs/3");
    await saveForm(other);
    await other.close();
    assert.equal(listed(NEGATION).link, "https://example.org/bugs/4");
    assert.equal(savedNotes().at(-1), "from the second tab");
    await page.locator(".card", { hasText: "History" }).getByText("bugs/3").waitFor();
  },

  async "a draft outlasts a link and a reload"() {
    await page.getByLabel("Add a note").fill("half a thought");
    await page.getByRole("link", { name: "Health" }).click();
    await see("Kernels a second");
    await page.goBack();
    await page.getByRole("heading", { name: NEGATION }).waitFor();
    assert.equal(await page.getByLabel("Add a note").inputValue(), "half a thought");
    await page.reload();
    await page.getByRole("heading", { name: NEGATION }).waitFor();
    assert.equal(await page.getByLabel("Add a note").inputValue(), "half a thought");
  },

  async "what is typed during a slow save stays"() {
    await onNextSave(async (route) => {
      await page.getByLabel("Add a note").fill("half a thought and more");
      await route.continue();
    });
    await saveForm();
    assert.equal(savedNotes().at(-1), "half a thought");
    assert.equal(await page.getByLabel("Add a note").inputValue(), "and more");
  },

  async "a save whose answer is lost can be repeated"() {
    await onNextSave(async (route) => route.fulfill({ response: await route.fetch(), body: "" }));
    await page.getByLabel("Add a note").fill("only once");
    await page.getByRole("button", { name: "Save" }).click();
    await see(/^Not saved/);
    await saveForm();
    assert.deepEqual(savedNotes().slice(-2), ["half a thought", "only once"]);
  },

  async "the reproducer downloads"() {
    const { id } = listed(NEGATION);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Download reproducer").click(),
    ]);
    lanesmith("export", id, "--out", "exported");
    assert.equal(download.suggestedFilename(), "repro.cu");
    assert.deepEqual(readFileSync(await download.path()), readFileSync(`exported/${id}/repro.cu`));
  },

  async "the commands that reproduce are the report's, and change nothing"() {
    const { id } = listed(NEGATION);
    const shown = await page.locator(".card", { hasText: "as the vendor would" }).innerText();
    const [command] = readFileSync(`exported/${id}/report.md`, "utf8").match(/^lanesmith run .*/m);
    assert.ok(shown.includes(command), shown);
    assert.doesNotMatch(shown, /retest/);
  },

  async "markup stays text, and fits a narrow screen"() {
    await page.setViewportSize({ width: 360, height: 700 });
    const pages = {
      "#/": ["title "],
      "#/health": [""],
      [`#/bucket/${listed(`title ${MARKUP}`).id}`]: ["log ", "note ", "device ", "// kernel "],
    };
    for (const [fragment, prefixes] of Object.entries(pages)) {
      await page.goto(url + fragment);
      await page
        .locator(fragment === "#/health" ? ".chart" : "table")
        .first()
        .waitFor();
      for (const prefix of prefixes) await see(prefix + MARKUP);
      assert.equal(await page.locator("main img, main b, main script").count(), 0);
      await assertFits();
    }
  },

  async "a bucket can be made a duplicate"() {
    await page.getByLabel("State").selectOption("duplicate");
    await page.getByLabel("Duplicate of").fill(listed(NEGATION).id.slice(0, 8));
    await saveForm();
    assert.equal(listed(`title ${MARKUP}`).duplicate_of, listed(NEGATION).id);
  },

  async "on a phone, rows come first"() {
    run("web_fixture", "db", "versions");
    await page.goto(url);
    await see(LASTING);
    const { y, height } = await page.locator(".buckets tbody tr").nth(1).boundingBox();
    assert.ok(y + height < 700, `the second row ends at ${y + height}`);
    await page.getByRole("button", { name: "Filters" }).click();
    await page.getByLabel("Architecture").waitFor();
    await assertFits();
    await page.getByRole("link", { name: "Compilers" }).click();
    await see("Going from");
    await assertFits();
    await page.setViewportSize({ width: 1280, height: 700 });
  },

  async "versions, architectures, languages and passes are searched, filtered and shown"() {
    const queries = {
      "q=12.6": 2,
      "q=sm_100": 4,
      "q=cuda": 6,
      "q=opencl": 2,
      "q=early-cse": 1,
      "only=interpreted": 1,
    };
    for (const [query, count] of Object.entries(queries)) {
      await page.goto(`${url}#/?${query}`);
      await seeRows(count);
      await page.goto(`${url}#/?q=nothing-has-this`);
      await see("No bucket matches");
    }
    await page.goto(`${url}#/`);
    await page.getByLabel("Language").selectOption("CUDA");
    await seeRows(6);
    await page.getByLabel("Architecture").selectOption("sm_100");
    await seeRows(4);
    await page.getByLabel("Version", { exact: true }).selectOption("nvidia 12.6");
    await seeRows(2);
    await see("gone in 13.0");
    await page.getByLabel("Show only").selectOption("live");
    await seeRows(1);
    assert.match(
      await page.locator(".buckets tbody").textContent(),
      /early-cse.*interpreter only.*live in 13\.4/,
    );
  },

  async "the Compilers page tells what an upgrade fixes and breaks"() {
    await page.getByRole("link", { name: "Compilers" }).click();
    const answer = () => page.locator(".upgrade .badge").allTextContents();
    await see("Going from");
    assert.deepEqual(await answer(), ["Breaks 1", "Fixes 2", "Keeps 1", "Not tried on both 1"]);
    await page.locator(".matrix", { hasText: "Breaks" }).getByText("a regression").waitFor();
    await page.getByLabel("nvidia from").selectOption("12.6");
    await page.reload();
    await page.locator(".matrix", { hasText: "Fixes" }).getByText("an old bug").waitFor();
    assert.deepEqual(await answer(), ["Breaks 1", "Fixes 1", "Keeps 1", "Not tried on both 0"]);
  },

  async "PTX is marked under an operation's other names, and OpenCL's errors have theirs"() {
    await openBucket(LASTING);
    assert.deepEqual(
      await page.locator(".card", { hasText: "PTX, with 2" }).locator("mark").allTextContents(),
      ["max.s16", "selp.b32"],
    );
    assert.match(await page.locator(".card > .log").textContent(), /failed with CL_OUT_OF_RESOURCES$/);
  },

  async "any bug can be found as the original"() {
    await page.getByLabel("State").selectOption("duplicate");
    await page.getByLabel("Duplicate of").fill("never unrolling");
    await page.getByRole("button", { name: "unrolling never ends" }).click();
    await saveForm();
    assert.equal(listed(LASTING).duplicate_of, listed("unrolling never ends").id);
  },

  async "flaky by hand claims no rerun, a pasted link is trimmed, and History has it all"() {
    await page.getByLabel("State").selectOption("flaky");
    await page.getByLabel("Link").fill(" https://example.org/5\u00a0 ");
    await saveForm();
    assert.equal(listed(LASTING).link, "https://example.org/5");
    await see("It has been marked as flaky");
    assert.doesNotMatch(await page.locator(".grounds").textContent(), /rerun/);
    assert.match(
      await page.locator(".card", { hasText: "History" }).textContent(),
      /flaky.*duplicate.*confirmed.*First seen/,
    );
    lanesmith("mark", listed(LASTING).id, "confirmed");
  },

  async "a note can be edited and removed"() {
    const notes = () =>
      JSON.parse(lanesmith("show", listed(LASTING).id, "--json")).notes.map(({ text }) => text);
    lanesmith("mark", listed(LASTING).id, "--note", "on the wrong bgu");
    const note = page.locator(".entries li", { hasText: "on the wrong" });
    await note.getByRole("button", { name: "Edit" }).click();
    await page.getByLabel("Note", { exact: true }).fill("on the wrong bug");
    await page.getByRole("button", { name: "Keep" }).click();
    await note.getByText("wrong bug").waitFor();
    assert.ok(notes().includes("on the wrong bug") && !notes().includes("on the wrong bgu"));
    await note.getByRole("button", { name: "Remove" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
    await note.waitFor({ state: "detached" });
    assert.doesNotMatch(notes().join(), /on the wrong/);
  },

  async "a fetch that fails leaves the page as it was"() {
    const garble = (route) => route.fulfill({ body: "" });
    await page.route("**/api/buckets/*", garble);
    lanesmith("mark", listed(LASTING).id, "--note", "during the trouble");
    await see("This page is not being updated");
    assert.ok(await page.getByRole("heading", { name: LASTING }).isVisible());
    await page.unroute("**/api/buckets/*", garble);
    await see("during the trouble");
    await page.route("**/api/health", garble);
    await page.goto(`${url}#/`);
    await see("This page is not being updated");
    await seeRows(8);
    await page.unroute("**/api/health", garble);
  },

  async "a bucket shows its cases and what joined them, and one can be split off"() {
    await openBucket(LASTING);
    const { id } = listed(LASTING);
    const second = page.locator(".cases > li", { hasText: "One rewrite cures both." });
    assert.match(await second.textContent(), /the second case.*switch no-cse/s);
    await second.getByRole("button", { name: "Split off" }).click();
    await page.getByLabel("Why it is another bug").fill("Another pass.");
    await page.getByRole("dialog").getByRole("button", { name: "Split off" }).click();
    await see(`Split from ${id}. Another pass.`);
    await page.locator(".card", { hasText: "Reduced kernel" }).getByText("the second case").waitFor();
    assert.equal(JSON.parse(lanesmith("show", id, "--json")).cases, 1);
  },

  async "after a merge, the tiles, the tabs and the plot agree"() {
    run("web_fixture", "other", "many=3");
    lanesmith("merge", "other");
    await page.goto(`${url}#/`);
    await seeRows(12);
    assert.equal(await figure("Open bugs"), 12);
    assert.equal(await page.locator(".states a span").first().textContent(), "12");
    await page.getByRole("link", { name: "Health" }).click();
    await see("12 open, 1 fixed");
    assert.equal(await figure("Distinct bugs"), 13);
    const plot = page.getByRole("img", { name: "Distinct bugs over time" });
    assert.match(await plot.locator(".readout").last().textContent(), /^13 bugs/);
  },

  async "Health has the outlook, the coverage, and why runs were unsupported"() {
    await see("2 new bugs: 1 seen once");
    await see("85 unsupported: too big (CL_INVALID_WORK_GROUP_SIZE)");
    await see("Levels left out: rdc");
    await see("It only compiles: no wrong code can show here.");
    await page.getByText("1 of 1 features, 1 of 2 operations").click();
    await see("Has not had the operations: rotate");
  },

  async "the focus stays with its bug when another arrives"() {
    await page.goto(`${url}#/?sort=title`);
    await seeRows(12);
    await page.getByRole("link", { name: "rotate after a barrier" }).focus();
    await page.keyboard.press("j");
    const title = await focusedText();
    run("web_fixture", "db", "many=4");
    await seeRows(13);
    await page.keyboard.press("Enter");
    await heading(title);
  },

  async "a long list is paged"() {
    run("web_fixture", "db", "many=60");
    await page.goto(`${url}#/?q=made-up`);
    await seeRows(50);
    await page.getByRole("link", { name: "Next" }).click();
    await seeRows(10);
  },

  async "the place in the list and its filters outlast a bug's page and Health"() {
    await page.goto(`${url}#/?q=made-up`);
    await seeRows(50);
    const link = page.locator(".row-link").nth(40);
    await link.scrollIntoViewIfNeeded();
    const [title, place] = [await link.textContent(), await page.evaluate(() => scrollY)];
    const isBack = ([text, y]) => document.activeElement.textContent === text && scrollY === y;
    await link.click();
    await heading(title);
    await page.goBack();
    await page.waitForFunction(isBack, [title, place]);
    await page.getByRole("link", { name: "Health" }).dispatchEvent("click");
    await see("Kernels a second");
    await page.getByRole("link", { name: "Bugs", exact: true }).click();
    await page.waitForFunction(isBack, [title, place]);
    assert.equal(await page.getByLabel("Search").inputValue(), "made-up");
  },

  async "Enter in the search box opens the first result"() {
    await page.getByLabel("Search").fill("magnitude");
    await page.keyboard.press("Enter");
    await heading("16-bit magnitude");
  },

  async "a token may be pasted with a space"() {
    const server = spawn("lanesmith", ["serve", "--db", "db", "--port", "0", "--token", "s3cret"]);
    const other = await browser.newPage();
    try {
      const [address] = await once(server.stdout, "data");
      await other.goto(`${String(address).trim()}#/bucket/${listed("a regression").id}%20`);
      await other.getByLabel("State").selectOption("confirmed");
      await other.getByLabel("Token").fill("s3cret ");
      await saveForm(other);
    } finally {
      await other.close();
      server.kill();
    }
    assert.equal(listed("a regression").state, "confirmed");
  },

  async "a campaign that was killed is dead at once, and the next one takes its place"() {
    const campaign = spawn("web_fixture", ["db", "busy=60"]);
    try {
      await page.locator(".pulse", { hasText: /Running · 1[03]0 kernels/ }).waitFor();
    } finally {
      campaign.kill("SIGKILL");
    }
    await page.locator(".pulse", { hasText: /^Dead( · 30 |$)/ }).waitFor({ timeout: 30000 });
    run("web_fixture", "db", "busy=1");
    // The made-up campaign of an earlier step may still count as alive.
    await page.locator(".pulse", { hasText: /^(Stopped$|Running · 30 )/ }).waitFor();
  },

  async "a write from another origin is refused"() {
    const server = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
    await once(server, "listening");
    const other = await browser.newPage();
    await other.goto(`http://127.0.0.1:${server.address().port}/`);
    const target = `${url}api/buckets/${listed(NEGATION).id}`;
    const session = await other.context().newCDPSession(other);
    await session.send("Network.enable");
    // The browser hides the answer from the page, so its status is read off the wire.
    const answers = on(session, "Network.responseReceivedExtraInfo");
    const write = (to) =>
      fetch(to, { method: "POST", mode: "no-cors", body: '{"state":"invalid"}' }).then(
        () => {},
        () => {},
      );
    await other.evaluate(write, target);
    for await (const [answer] of answers) {
      if (!answer.headers["Content-Security-Policy"]) continue; // the other site's own icon
      assert.equal(answer.statusCode, 403);
      break;
    }
    assert.equal(listed(NEGATION).state, "reported");
    await other.close();
    server.close();
  },

  async "the static export works from file://"() {
    run("web_fixture", "db", "running");
    lanesmith("export", "--html", "site");
    await page.goto(pathToFileURL("site/index.html").href);
    await page.getByLabel("Search").fill("negation");
    await page.getByRole("link", { name: NEGATION }).click();
    await page.getByRole("heading", { name: NEGATION }).waitFor();
    assert.equal(await page.getByText(`typed ${MARKUP}`).count(), 0);
    assert.equal(await page.getByRole("button", { name: "Save" }).count(), 0);
    const reproducer = await page.getByText("Download reproducer").evaluate((link) => link.href);
    assert.match(readFileSync(new URL(reproducer), "utf8"), /int main/);
    await page.getByRole("link", { name: "Health" }).click();
    await page.getByRole("img", { name: "Distinct bugs over time" }).waitFor();
    await see("85 unsupported: too big");
    await see("It only compiles");
    assert.doesNotMatch(await page.locator("body").textContent(), /undefined/);
    await page.getByRole("link", { name: "Compilers" }).click();
    await see("Breaks 1");
    await page.goto(`${pathToFileURL("site/index.html").href}#/bucket/${listed(LASTING).id.slice(0, 7)}`);
    await heading(LASTING);
    await see("early-cse");
    await see("The case that the bucket began with");
  },
};

try {
  for (const [name, step] of Object.entries(steps)) {
    console.log(name);
    await step();
    assert.deepEqual(complaints, []);
  }
} catch (error) {
  console.error("The console had:", complaints);
  throw error;
} finally {
  await browser.close();
}
