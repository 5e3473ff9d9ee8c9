// node screenshot.js URL FILE: a picture of one page. scripts/screenshot calls it.
import { launchChromium } from "./chromium.js";

const [url, path] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, colorScheme: "light" });
  await page.goto(url);
  await page.locator("main table").first().waitFor();
  await page.screenshot({ path });
} finally {
  await browser.close();
}
