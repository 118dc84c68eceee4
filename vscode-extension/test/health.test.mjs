// A server that freezes or dies after it has started.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import which from "which";
import { eventually, kernel, Workbench, writeFile } from "./workbench.mjs";

const bench = new Workbench();
const bin = join(bench.home, "bin");
const pids = join(bench.home, "pids");
const started = () => fs.readFileSync(pids, "utf8").trim().split("\n").map(Number);
const signal = (name) => process.kill(started().at(-1), name);
const squiggles = () => bench.page.locator(".editor-instance .squiggly-info").first();
const script = (command) => `#!/bin/sh\necho $$ >> ${pids}\n${command}\n`;
const SERVER = script(`exec ${which.sync("affine-lsp")} "$@"`);

/** Waits until the server of that number has analysed the file. */
async function isServing(number) {
  await eventually(() => {
    assert.equal(bench.log().split("The server is running").length - 1, number);
  });
  await bench.status("ready").waitFor();
  await squiggles().waitFor();
}

before(async () => {
  writeFile(join(bin, "affine-lsp"), SERVER);
  await bench.start({
    path: [bin, process.env.PATH].join(delimiter),
    files: { "forward.mlir": kernel("forward.mlir") },
  });
  await bench.open("forward.mlir");
  await isServing(1);
});
after(() => {
  try {
    signal("SIGKILL"); // A stopped server would not notice that the editor has gone.
  } catch {
    // It has ended already.
  }
  return bench.stop();
});

test(
  "a keystroke during a verification is named, and the verification can be repeated",
  bench.step(async (page) => {
    signal("SIGSTOP");
    await bench.command("Affine: Verify Against");
    await page.locator(".quick-input-list").getByText("The saved file").click();
    await bench.notification("Verifying against the saved file").waitFor();
    await page.keyboard.press("Control+End");
    await page.keyboard.press("Enter");
    await bench.save("forward.mlir");
    signal("SIGCONT");
    await bench.answer("forward.mlir changed while it was being verified", "Verify Again");
    await bench.notification("Equivalent to the saved file").waitFor();
    assert.equal(await bench.notification("Content Modified").count(), 0);
  }),
);

test(
  "a server that freezes is noticed, until it answers again or is restarted",
  bench.step(async () => {
    const warning = bench.notification("affine-lsp is not responding");
    signal("SIGSTOP");
    await warning.waitFor();
    await bench.status("not responding").waitFor();
    signal("SIGCONT");
    await bench.status("ready").waitFor();
    await warning.waitFor({ state: "detached" });

    const frozen = started().at(-1);
    signal("SIGSTOP");
    await bench.answer("affine-lsp is not responding", "Restart Server");
    await isServing(2);
    assert.equal(fs.existsSync(`/proc/${frozen}/exe`), false);
  }),
);

test(
  "a server that dies is started again, until it has died too often, and the log says how",
  bench.step(async (page) => {
    const earlier = started().length;
    for (const [deaths, name] of ["SIGKILL", "SIGTERM", "SIGHUP", "SIGKILL"].entries()) {
      await isServing(earlier + deaths);
      assert.doesNotMatch(bench.log(), /not restarted/);
      signal(name);
      if (deaths === 0) await bench.notification("ended unexpectedly").waitFor();
      await eventually(() => assert.ok(bench.log().includes(`The server was ended by ${name}.`)));
    }
    await bench.notification("keeps crashing").waitFor();
    await squiggles().waitFor({ state: "detached" });

    // The client learns of the first end when it reads, and of the second when it writes.
    const endings = { 7: "read -r header; head -c 100 >/dev/null", 8: "exec <&-; sleep 0.2" };
    for (const [status, before] of Object.entries(endings)) {
      await bench.clearNotifications();
      writeFile(join(bin, "affine-lsp"), script(`${before}; exit ${status}`));
      await bench.command("Affine: Restart Server");
      await bench.notification("did not start").waitFor();
      await eventually(() => assert.ok(bench.log().includes(`exited with status ${status}.`)));
    }

    writeFile(join(bin, "affine-lsp"), SERVER);
    await bench.status("stopped").click();
    await page.locator(".quick-input-list").getByText("Restart Server").click();
    await isServing(earlier + 4);
  }),
);
