// The commands for a whole file: previews of rewrites, verification and measuring.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";
import { kernel, Workbench } from "./workbench.mjs";

const bench = new Workbench();
const COLUMNS = kernel("columns.mlir");
const TIMED = COLUMNS.slice(0, COLUMNS.indexOf("func.func @second"));
const WINDOWS_TEXT = `\uFEFF${kernel("fuse.mlir").replaceAll("\n", "\r\n")}`;
// An edit of its first line is far from the function, so a diff has to choose between them.
const LONG = `// First.\n${"//\n".repeat(200)}${kernel("fuse.mlir")}`;

before(() =>
  bench.start({
    files: {
      "windows[.mlir": WINDOWS_TEXT,
      "whole.mlir": kernel("forward.mlir"),
      "columns.mlir": COLUMNS,
      // The measuring commands pass settings on as flags.
      ".vscode/settings.json": '{"affineLsp.machine.threads": 1, "affineLsp.machine.cacheL1": 32}',
      "timed.mlir": TIMED,
      "edited.mlir": LONG,
      "fuse.mlir": kernel("fuse.mlir"),
      "broken.mlir": kernel("fuse.mlir").replace("%t, %one", "%t, %nope"),
      "grown.mlir": `${kernel("fuse.mlir")}func.func @added() {\n  return\n}\n`,
    },
  }),
);
after(() => bench.stop());

const count = (text, word) => text.split(word).length - 1;
const diff = () => bench.page.locator(".monaco-diff-editor");
const question = () => bench.notification("Apply these changes");
const reasons = (hasText) => bench.page.locator(".output-view .view-line", { hasText });

async function begin(name) {
  await bench.tidy();
  await bench.open(name);
}

/** Waits until the diff and its question have gone, and the file is back. */
async function isBackIn(name) {
  await diff().waitFor({ state: "hidden" });
  await question().waitFor({ state: "detached" });
  await bench.hasFocus(name);
}

async function compareWith(command, choice) {
  await bench.clearNotifications();
  await bench.command(`Affine: ${command} Against`);
  await bench.page.locator(".quick-input-list").getByText(choice, { exact: true }).click();
}

test(
  "a preview changes nothing until it is applied, and keeps CRLF and the BOM",
  bench.step(async (page) => {
    await begin("windows[.mlir");
    await bench.command("Affine: Fuse Loops in File");
    await diff().locator(".line-delete").first().waitFor();
    await bench.answer("The edit marks %in and %out of @scale_shift", "Discard");
    await isBackIn("windows[.mlir");
    assert.equal(await page.locator(".tab.dirty").count(), 0);

    await bench.command("Affine: Fuse Loops in File");
    await bench.answer("Apply these changes", "Apply");
    await isBackIn("windows[.mlir");
    const text = await bench.save("windows[.mlir");
    assert.equal(count(text, "affine.for"), 1);
    assert.ok(text.startsWith("\uFEFF// Größe"));
    assert.equal(count(text, "\n"), count(text, "\r\n"));
  }),
);

test(
  "a preview of text that has since changed is not applied",
  bench.step(async (page) => {
    await begin("whole.mlir");
    await bench.command("Affine: Forward Stores in File");
    await question().waitFor();
    await bench.open("whole.mlir");
    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    await page.locator(".tab", { hasText: "forwarded" }).click();
    await page.getByRole("button", { name: "Apply Previewed Changes" }).click();
    await bench.notification("nothing was applied").waitFor();
    await isBackIn("whole.mlir");
    assert.equal(await bench.save("whole.mlir"), `\n${kernel("forward.mlir")}`);
  }),
);

test(
  "a rewrite with nothing to do says so",
  bench.step(async () => {
    await begin("whole.mlir");
    await bench.command("Affine: Normalize Memrefs in File");
    await bench.notification("No memrefs to normalize in whole.mlir").waitFor();
  }),
);

test(
  "Optimize's question goes with its diff, and its reasons stay",
  bench.step(async (page) => {
    const reason = reasons(/@first\/%j\sinterchange.*order\s\(%i,\s%j\)/);
    await begin("columns.mlir");
    await bench.command("Affine: Optimize File…");
    await bench.notification(/Steps: .*interchange/).waitFor();
    await reason.waitFor();
    await bench.screenshot("optimize");
    await page.locator(".tab", { hasText: "optimized" }).click({ button: "middle" });
    await question().waitFor({ state: "detached" });
    assert.ok(await reason.isVisible());
    await bench.command("View: Toggle Panel Visibility");
    await reason.waitFor({ state: "hidden" });
    await bench.command("Affine: Show Reasons");
    await reason.waitFor();
    // Nor is the question left under the bell.
    await bench.command("Notifications: Show Notifications");
    await page.locator(".notifications-center", { hasText: "No new notifications" }).waitFor();
    await page.keyboard.press("Escape");
  }),
);

test(
  "optimizing a nest, and then the file, gives what the command line does",
  bench.step(async () => {
    const [first, second] = COLUMNS.split(/(?=func\.func @second)/);
    await begin("columns.mlir");
    await bench.goTo("columns.mlir", "affine.for %j");
    await bench.chooseAction("Optimize this nest");
    await bench.answer("Apply these changes", "Apply");
    await isBackIn("columns.mlir");
    const once = await bench.save("columns.mlir");
    assert.ok(!once.startsWith(first) && once.endsWith(second));

    await bench.command("Affine: Optimize File…");
    await bench.answer("Apply these changes", "Apply");
    await isBackIn("columns.mlir");
    const expected = execFileSync("affine-lsp", ["optimize", "-"], { input: once, stdio: "pipe" });
    assert.equal(await bench.save("columns.mlir"), String(expected));
    await bench.command("Affine: Optimize File…");
    await bench.notification("No legal step is expected to pay in columns.mlir").waitFor();
  }),
);

test(
  "a hand edit is verified, and a diff opens where the versions part",
  bench.step(async (page) => {
    await begin("edited.mlir");
    await compareWith("Verify", "Git's HEAD");
    await bench.notification(/Nothing was verified.*not a git repository/).waitFor();
    const git = (...args) => execFileSync("git", args, { cwd: bench.folder, stdio: "pipe" });
    git("init");
    git("add", "edited.mlir");
    git("-c", "user.name=test", "-c", "user.email=", "commit", "--message=Add a kernel");
    await compareWith("Verify", "fuse.mlir");
    await bench.notification("Equivalent to fuse.mlir").waitFor();

    await bench.goTo("edited.mlir", " First");
    await page.keyboard.type("The ");
    await bench.goTo("edited.mlir", "[%j]");
    await page.keyboard.type("63 - ");
    await compareWith("Verify", "The saved file");
    await bench.notification("@scale_shift differs from the saved file").waitFor();
    await page.locator(".tab.active", { hasText: "the saved file ↔ edited.mlir" }).waitFor();
    await diff()
      .locator(".modified .view-line", { hasText: /63\s-\s%j/ })
      .waitFor();
    for (const side of [".original", ".modified"]) {
      await diff().locator(`${side} .selected-text`).first().waitFor();
    }
    await bench.screenshot("verify");

    await bench.open("edited.mlir");
    await bench.save("edited.mlir");
    await compareWith("Verify", "Git's HEAD");
    await page.locator(".tab.active", { hasText: "HEAD ↔ edited.mlir" }).waitFor();
  }),
);

test(
  "Verify names a new function, and leaves no errors of the other file in Problems",
  bench.step(async (page) => {
    await begin("grown.mlir");
    await compareWith("Verify", "broken.mlir");
    await bench.notification(/Nothing was verified: line 12 .*%nope/).waitFor();
    await compareWith("Verify", "fuse.mlir");
    await bench.notification(/@added could not be compared.*Equivalent: 1 of 2/).waitFor();
    // Had the server been given the broken file, its error would have come before this verdict.
    assert.match(await page.locator('[id="status.problems"]').innerText(), /^\s*0\s/);
  }),
);

test(
  "plans are timed before they are offered, and the result is benchmarked",
  bench.step(async () => {
    await begin("timed.mlir");
    await bench.command("Affine: Optimize File (Measured)");
    await bench
      .notification("Timing plans")
      .locator(".monaco-progress-container.discrete")
      .waitFor();
    await bench.answer(/Apply these changes.*@first goes from.*Steps: .*interchange/, "Apply");
    await isBackIn("timed.mlir");
    await reasons(/@first\sgoes\sfrom/).waitFor();
    await compareWith("Benchmark", "The saved file");
    await bench.notification(/as fast as the saved file.*have the same bits/).waitFor();
    assert.notEqual(await bench.save("timed.mlir"), TIMED);
  }),
);
