// Diagnostics, hovers, fixes, previews and settings, beside another extension that claims `mlir`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import which from "which";
import { chain, eventually, kernel, Workbench } from "./workbench.mjs";

const bench = new Workbench();
const OTHER_MLIR_EXTENSION = {
  "package.json": JSON.stringify({
    publisher: "neighbour",
    name: "mlir",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    contributes: {
      languages: [{ id: "mlir", extensions: [".mlir"] }],
      grammars: [{ language: "mlir", scopeName: "source.mlir", path: "grammar.json" }],
    },
  }),
  "grammar.json": '{"scopeName": "source.mlir", "patterns": []}',
};
const TYPING = `func.func @first(%a: memref<?xf32>) {
  %x = affine.laod %a[0] : memref<?xf32>
  return
}
`;
const COLUMNS = kernel("columns.mlir");
const TIMED = COLUMNS.slice(0, COLUMNS.indexOf("func.func @second"));
const WINDOWS_TEXT = `\uFEFF${kernel("fuse.mlir").replaceAll("\n", "\r\n")}`;

before(() =>
  bench.start({
    extensions: [OTHER_MLIR_EXTENSION],
    files: {
      "fuse.mlir": kernel("fuse.mlir"),
      "forward.mlir": kernel("forward.mlir"),
      "normalize.mlir": kernel("normalize.mlir"),
      "windows.mlir": WINDOWS_TEXT,
      "whole.mlir": kernel("forward.mlir"),
      "long.mlir": chain(300),
      "downstream.mlir": kernel("downstream.mlir"),
      "edited.mlir": kernel("fuse.mlir"),
      "timed.mlir": TIMED,
      "typing.mlir": TYPING,
      "columns.mlir": COLUMNS,
      "settings.mlir": kernel("forward.mlir"),
    },
  }),
);
after(() => bench.stop());

const squiggles = () => bench.page.locator(".editor-instance .squiggly-info");
const count = (text, word) => text.split(word).length - 1;

async function quickFix(name, place, title) {
  const { page } = bench;
  await bench.open(name);
  await squiggles().first().waitFor();
  await bench.goTo(name, place);
  await bench.listActions();
  // The preferred action has the focus. A click would hit the widget's pointer guard.
  await page.locator(".action-widget .monaco-list-row.focused", { hasText: title }).waitFor();
  await page.keyboard.press("Enter");
  return bench.save(name);
}

test(
  "a diagnostic appears, and its hover explains it",
  bench.step(async (page) => {
    await bench.open("fuse.mlir");
    await squiggles().first().waitFor();
    await bench.goTo("fuse.mlir", "affine.for %j");
    await bench.command("Show or Focus Hover");
    const hover = page.locator(".monaco-hover:visible", { hasText: "fusable-loops" });
    await hover.locator("code", { hasText: "%tmp" }).first().waitFor();
    await bench.screenshot("hover");
    await page.keyboard.press("Escape");
  }),
);

test(
  "a quick fix fuses two loops",
  bench.step(async () => {
    const text = await quickFix("fuse.mlir", "affine.for %j", /fuse/i);
    assert.equal(count(text, "affine.for"), 1);
    assert.equal(count(text, "{llvm.noalias}"), 2);
    assert.match(text, /arith\.addf %x, %x : f32 \/\/ ×2 🙂\n[^}]*arith\.addf %t, %one/);
  }),
);

test(
  "a quick fix forwards a store, to a use that follows non-ASCII text",
  bench.step(async () => {
    const text = await quickFix("forward.mlir", "affine.load", /%v/);
    const expected = kernel("forward.mlir")
      .replace(/.*affine\.load.*\n/, "")
      .replace("mulf %x", "mulf %v");
    assert.equal(text, expected);
  }),
);

test(
  "a quick fix normalizes a memref",
  bench.step(async () => {
    const text = await quickFix("normalize.mlir", "memref.alloc", /normalize/i);
    assert.match(text, /affine\.store %x, %tiles\[%i floordiv 4, %i mod 4\] : memref<4x4xf32>/);
    assert.doesNotMatch(text, /, #tiled>/);
  }),
);

test(
  "a preview changes nothing until it is applied, and keeps CRLF and the BOM",
  bench.step(async (page) => {
    const diff = page.locator(".monaco-diff-editor");
    await bench.open("windows.mlir");
    await bench.command("Affine: Fuse Loops in File");
    await diff.locator(".line-delete").first().waitFor();
    await bench.screenshot("preview");
    await bench.answer("The edit marks %in and %out of @scale_shift", "Discard");
    await diff.waitFor({ state: "hidden" });
    assert.equal(await page.locator(".tab.dirty").count(), 0);

    await bench.command("Affine: Fuse Loops in File");
    await bench.answer("Apply these changes", "Apply");
    await diff.waitFor({ state: "hidden" });
    const text = await bench.save("windows.mlir");
    assert.equal(count(text, "affine.for"), 1);
    assert.ok(text.startsWith("\uFEFF// Größe"));
    assert.equal(count(text, "\n"), count(text, "\r\n"));
  }),
);

test(
  "a preview of text that has since changed is not applied",
  bench.step(async (page) => {
    await bench.open("whole.mlir");
    await bench.command("Affine: Forward Stores in File");
    await page.locator(".monaco-diff-editor .line-delete").first().waitFor();
    await bench.open("whole.mlir");
    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    await page.locator(".tab", { hasText: "forwarded" }).click();
    await page.getByRole("button", { name: "Apply Previewed Changes" }).click();
    await bench.notification("nothing was applied").waitFor();
    await page.locator(".tab", { hasText: "forwarded" }).waitFor({ state: "detached" });
    assert.equal(await bench.save("whole.mlir"), `\n${kernel("forward.mlir")}`);
  }),
);

test(
  "a rewrite with nothing to do says so",
  bench.step(async () => {
    await bench.command("Affine: Normalize Memrefs in File");
    await bench.notification("No memrefs to normalize in whole.mlir").waitFor();
  }),
);

test(
  "optimizing a nest, or the file, shows a diff with the steps and their reasons",
  bench.step(async (page) => {
    const diff = page.locator(".monaco-diff-editor");
    const [first, second] = COLUMNS.split(/(?=func\.func @second)/);
    await bench.open("columns.mlir");
    await bench.goTo("columns.mlir", "affine.for %j");
    await bench.chooseAction("Optimize this nest");
    await bench.answer(/Steps: .*interchange/, "Show Reasons");
    await eventually(() => assert.match(bench.log(), /\/%j interchange.*order \(%i, %j\)/));
    await bench.screenshot("optimize");
    await bench.answer("Apply these changes", "Apply");
    await diff.waitFor({ state: "hidden" });
    const once = await bench.save("columns.mlir");
    assert.ok(!once.startsWith(first) && once.endsWith(second));

    await bench.clearNotifications();
    await bench.command("Affine: Optimize File…");
    await diff.locator(".line-insert").first().waitFor();
    await bench.answer("Apply these changes", "Apply");
    await diff.waitFor({ state: "hidden" });
    const expected = execFileSync("affine-lsp", ["optimize", "-"], { input: once, stdio: "pipe" });
    assert.equal(await bench.save("columns.mlir"), String(expected));
    await bench.clearNotifications();
    await bench.command("Affine: Optimize File…");
    await bench.notification("No legal step is expected to pay in columns.mlir").waitFor();
    await page.keyboard.press("Control+j");
  }),
);

test(
  "affine-lsp.toml beats the defaults, and a chosen setting beats it, with no restart",
  bench.step(async () => {
    await bench.open("settings.mlir");
    await squiggles().waitFor();
    bench.write("affine-lsp.toml", 'ignore = ["forwardable-load"]\n');
    await squiggles().waitFor({ state: "detached" });
    bench.configure({ "affineLsp.ignore": [] });
    await squiggles().waitFor();
    bench.configure({});
    await squiggles().waitFor({ state: "detached" });
    assert.equal(count(bench.log(), "Starting "), 1);
  }),
);

test(
  "a bad key in affine-lsp.toml is named",
  bench.step(async () => {
    bench.write("affine-lsp.toml", "ignroe = []\n");
    await bench.notification("ignroe").waitFor();
    bench.write("affine-lsp.toml", "");
    await squiggles().waitFor();
    assert.doesNotMatch(bench.log(), /Traceback/);
  }),
);

test(
  "a quick fix lists a downstream op in affine-lsp.toml, which takes effect at once",
  bench.step(async (page) => {
    const warning = page.locator(".editor-instance .squiggly-warning");
    await bench.open("downstream.mlir");
    await warning.waitFor();
    await bench.goTo("downstream.mlir", "npu.prefetch");
    await bench.chooseAction("normalizable-ops");
    await warning.waitFor({ state: "detached" });
    assert.equal(bench.read("affine-lsp.toml"), 'normalizable-ops = ["npu.prefetch"]\n');
  }),
);

test(
  "findings follow the visible range, and the status item counts them",
  bench.step(async (page) => {
    bench.configure({ "affineLsp.maxDiagnostics": 40, "affineLsp.select": ["fusable-loops"] });
    await bench.open("long.mlir");
    await bench.status("ready").getByText("40 of 299").waitFor();
    // Scrolling leaves the cursor on the first line.
    const lastLine = page.locator(".line-numbers", { hasText: "1500" });
    await eventually(async () => {
      for (let presses = 0; presses < 10; presses++) await page.keyboard.press("Alt+PageDown");
      assert.equal(await lastLine.count(), 1, "the editor does not scroll");
    });
    await squiggles().first().waitFor();
    await page.locator(".statusbar-item", { hasText: "Ln 1," }).waitFor();
    bench.configure({});
    await bench.open("settings.mlir");
  }),
);

test(
  "a misspelt op has a quick fix, and Enter after a whole type breaks the line",
  bench.step(async (page) => {
    await bench.open("typing.mlir");
    await page.locator(".editor-instance .squiggly-error").first().waitFor();
    await bench.goTo("typing.mlir", "affine.laod");
    await bench.chooseAction("affine.load");
    const mended = TYPING.replace("laod", "load");
    assert.equal(await bench.save("typing.mlir"), mended);

    const store = "affine.store %x, %a[1] : memref<?xf32>";
    await page.keyboard.press("End");
    await page.keyboard.type(`\n${store}`, { delay: 40 });
    await page.locator(".suggest-widget.visible").waitFor({ state: "hidden" });
    await page.keyboard.press("Enter");
    assert.equal(
      await bench.save("typing.mlir"),
      mended.replace("return", `${store}\n  \n  return`),
    );
  }),
);

test(
  "a hand edit is verified against the saved file, git's HEAD and another file",
  bench.step(async (page) => {
    const verifyAgainst = async (choice) => {
      await bench.command("Notifications: Clear All Notifications");
      await bench.command("Affine: Verify Against");
      await page.locator(".quick-input-list").getByText(choice).click();
    };
    await bench.open("edited.mlir");
    await verifyAgainst("Git's HEAD");
    await bench.notification(/Nothing was verified.*not a git repository/).waitFor();
    const git = (...args) => execFileSync("git", args, { cwd: bench.folder, stdio: "pipe" });
    git("init");
    git("add", "edited.mlir");
    git("-c", "user.name=test", "-c", "user.email=", "commit", "--message=Add a kernel");
    await verifyAgainst("fuse.mlir");
    await bench.notification("Equivalent to fuse.mlir").waitFor();

    await bench.goTo("edited.mlir", "[%j]");
    await page.keyboard.type("7 - ");
    await verifyAgainst("The saved file");
    await bench.notification("@scale_shift differs from the saved file").waitFor();
    const groups = page.locator(".editor-group-container");
    await groups.nth(1).locator(".tab.active", { hasText: "(the saved file)" }).waitFor();
    for (const side of [0, 1]) await groups.nth(side).locator(".selected-text").first().waitFor();
    await bench.screenshot("verify");

    await bench.save("edited.mlir");
    await verifyAgainst("Git's HEAD");
    await bench.notification("@scale_shift differs from HEAD").waitFor();
    await bench.command("View: Close Editors in Other Groups");
    await bench.open("settings.mlir");
  }),
);

test(
  "plans are timed before they are offered, and the result is benchmarked",
  bench.step(async () => {
    const patiently = { timeout: 120_000 };
    await bench.clearNotifications();
    await bench.open("timed.mlir");
    await bench.command("Affine: Optimize File (Measured)");
    await bench.notification(/Apply these changes.*@first goes from/).waitFor(patiently);
    await bench.answer("Apply these changes", "Apply");
    await bench.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
    await bench.command("Affine: Benchmark Against");
    await bench.page.locator(".quick-input-list").getByText("The saved file").click();
    await bench.notification(/as fast as the saved file.*have the same bits/).waitFor(patiently);
    assert.notEqual(await bench.save("timed.mlir"), TIMED);
    await bench.open("settings.mlir");
  }),
);

test(
  "a server that dies is started again, until it has died too often",
  bench.step(async () => {
    const pids = join(bench.home, "pids");
    const started = () => fs.readFileSync(pids, "utf8").trim().split("\n").map(Number);
    bench.write("serve", `#!/bin/sh\necho $$ >> ${pids}\nexec ${which.sync("affine-lsp")} "$@"\n`);
    const runs = () => count(bench.log(), "The server is running");
    const earlier = runs();
    bench.configure({ "affineLsp.path": "./serve" });
    for (let death = 1; death <= 4; death++) {
      await eventually(() => assert.equal(runs(), earlier + death));
      await bench.status("ready").waitFor();
      await squiggles().waitFor();
      assert.doesNotMatch(bench.log(), /not be restarted|failed/);
      process.kill(started().at(-1), "SIGKILL");
      if (death === 1) await bench.notification("ended unexpectedly").waitFor();
    }
    await bench.notification("keeps crashing").waitFor();
    await squiggles().waitFor({ state: "detached" });
    await bench.status("stopped").click();
    await bench.page.locator(".quick-input-list").getByText("Restart Server").click();
    await squiggles().waitFor();
  }),
);
