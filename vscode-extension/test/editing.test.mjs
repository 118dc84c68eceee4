// Diagnostics, hovers, fixes, formatting and settings, beside another extension that claims `mlir`.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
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

before(() =>
  bench.start({
    extensions: [OTHER_MLIR_EXTENSION],
    files: {
      "fuse.mlir": kernel("fuse.mlir"),
      "forward.mlir": kernel("forward.mlir"),
      "normalize.mlir": kernel("normalize.mlir"),
      "long.mlir": chain(300),
      "downstream.mlir": kernel("downstream.mlir"),
      "untidy.mlir": kernel("fuse.mlir").replaceAll(/^ +/gm, ""),
      "typing.mlir": TYPING,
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
  "findings follow the visible range of each pane, and the status item counts them",
  bench.step(async (page) => {
    bench.configure({ "affineLsp.maxDiagnostics": 80, "affineLsp.select": ["fusable-loops"] });
    await bench.open("long.mlir");
    await bench.status("ready").getByText("80 of 299").waitFor();
    const panes = page.locator(".editor-group-container");
    // Scrolling leaves the cursor on the first line.
    const scroll = async (pane, pages) => {
      for (let done = 0; done < pages; done++) await page.keyboard.press("Alt+PageDown");
      await eventually(async () => {
        const lines = await pane.locator(".line-numbers").allInnerTexts();
        assert.ok(Math.min(...lines.map(Number)) > 30 * pages);
        await isMarked(pane);
      });
    };
    const isMarked = async (pane) => {
      const loops = await pane.locator(".view-line", { hasText: "affine.for" }).count();
      assert.ok(loops > 5 && (await pane.locator(".squiggly-info").count()) >= loops);
    };
    await scroll(panes.nth(0), 18);
    await bench.command("View: Split Editor Right");
    await panes.nth(1).locator(".monaco-editor.focused").waitFor();
    await scroll(panes.nth(1), 30);
    await isMarked(panes.nth(0));
    await bench.cursor().filter({ hasText: "Ln 1," }).waitFor();
    bench.configure({});
    await bench.tidy();
  }),
);

test(
  "Format Document indents by region",
  bench.step(async () => {
    await bench.open("untidy.mlir");
    await bench.status("ready").waitFor();
    await bench.command("Format Document");
    assert.equal(await bench.save("untidy.mlir"), kernel("fuse.mlir"));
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
    await page.keyboard.type(`\n${store}`);
    await bench.status("ready").waitFor();
    await page.locator(".suggest-widget.visible").waitFor({ state: "hidden" });
    await page.keyboard.press("Enter");
    assert.equal(
      await bench.save("typing.mlir"),
      mended.replace("return", `${store}\n  \n  return`),
    );
  }),
);
