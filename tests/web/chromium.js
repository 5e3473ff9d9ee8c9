import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts the chromium on PATH, headless, with none of its own use of the network. */
export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
