import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { contrasts, crossings, overlaps, strays } from "./measures.mjs";
import { chain, eventually, kernel, THEMES, Workbench } from "./workbench.mjs";

const bench = new Workbench();
const MARKUP = "<b>f</b> &amp; <img src=x>";

let view;
before(async () => {
  await bench.start({
    files: {
      "pipeline.mlir": kernel("pipeline.mlir"),
      "markup.mlir": kernel("fuse.mlir").replace("@scale_shift", `@"${MARKUP}"`),
      "spaces.mlir": kernel("spaces.mlir"),
      "layer_norm.mlir": kernel("layer_norm.mlir"),
      "column_stats.mlir": kernel("column_stats.mlir"),
      "wavefront.mlir": kernel("wavefront.mlir"),
      "chain.mlir": chain(220),
    },
  });
  view = bench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
});
after(() => bench.stop());

const counts = (selector, expected) =>
  eventually(async () => assert.equal(await view.locator(selector).count(), expected, selector));
const cursorOnLine = (line) =>
  bench.page.locator(".statusbar-item", { hasText: `Ln ${line},` }).waitFor();

test(
  "it draws the nests and buffers, with the reason for each mark",
  bench.step(async () => {
    await bench.open("pipeline.mlir");
    await bench.command("Affine: Show Dependences");
    await counts(".node.nest", 4);
    await counts(".node.buffer", 4);
    await view.locator(".reason .fusable", { hasText: "line 4 and line 11" }).waitFor();
    await view.locator(".pair.blocked .badge").first().click();
    await view.locator(".reason .blocked", { hasText: "%sums" }).waitFor();
  }),
);

test(
  "it follows the cursor into a nest, and draws its iterations",
  bench.step(async () => {
    await bench.page.locator(".tab", { hasText: "pipeline.mlir" }).click();
    await bench.goTo("pipeline.mlir", "%both =");
    await view.locator(".node.selected", { hasText: "line 18" }).waitFor();
    await counts(".space circle", 36);
    await counts(".arrow.flow", 60); // 30 down and 30 to the right
    await view.locator("tr", { hasText: "(1, 0)" }).hover();
    await counts(".arrow.lit", 30);
    await view.locator("figcaption").hover();
    await bench.screenshot("panel-light");
  }),
);

test(
  "all its text has a contrast of 4.5 in every theme",
  bench.step(async () => {
    for (const theme of Object.keys(THEMES).reverse()) {
      await bench.setTheme(theme);
      await view.locator(`body[data-vscode-theme-kind="vscode-${theme}"]`).waitFor();
      await bench.screenshot(`panel-${theme}`);
      const measured = await view.locator("main").evaluate(contrasts);
      assert.ok(measured.length > 50);
      const faint = measured.filter(({ ratio }) => !(ratio >= 4.5));
      assert.deepEqual(faint, [], theme);
    }
  }),
);

test(
  "a click jumps to the source",
  bench.step(async () => {
    await view.locator("tr", { hasText: "(0, 1)" }).getByText("21").click();
    await cursorOnLine(21);
    await view.locator(".node.buffer", { hasText: "%scaled" }).click();
    await cursorOnLine(2);
    await view.locator(".node.nest", { hasText: "line 11" }).click();
    await cursorOnLine(11);
    await counts(".chip.parallel", 2);
  }),
);

test(
  "it follows an unsaved edit",
  bench.step(async (page) => {
    await bench.goTo("pipeline.mlir", " 1, %c]");
    await page.keyboard.press("Delete");
    await page.keyboard.type("3");
    await view.locator("tr", { hasText: "(3, 0)" }).waitFor();
    await counts(".arrow.flow", 48);
  }),
);

test(
  "text from the file stays text",
  bench.step(async () => {
    await bench.open("markup.mlir");
    await view.locator("h2", { hasText: MARKUP }).waitFor();
    await counts("main b, main img", 0);
    const policy = await view.locator("meta[http-equiv]").getAttribute("content");
    assert.match(policy, /^default-src 'none'/);
    assert.doesNotMatch(policy, /unsafe/);
  }),
);

test(
  "in a huge function it shows the cursor's neighbourhood",
  bench.step(async () => {
    await bench.open("chain.mlir");
    await bench.goTo("chain.mlir", "affine.for %i200 ");
    await view.locator(".node.selected", { hasText: "8 → %b201" }).waitFor();
    await view.getByText(/nests around the cursor/).waitFor();
    assert.ok((await view.locator(".node.nest").count()) < 20);
    await bench.screenshot("panel-huge");
    assert.doesNotMatch(bench.log(), /Traceback/);
  }),
);

test(
  "a click on a far buffer keeps the user's place, and so does a reload",
  bench.step(async (page) => {
    const isInPlace = async () => {
      await page.locator(".active-line-number", { hasText: "199" }).waitFor();
      await view.locator('main[aria-busy="false"] .node.selected', { hasText: "%b201" }).waitFor();
      await view.locator(".node.buffer", { hasText: "%b198" }).waitFor();
    };
    const transform = () => view.locator(".graph > svg > g").getAttribute("transform");
    await view.locator(".node.buffer", { hasText: "%b198" }).click();
    await isInPlace();
    await view.getByRole("button", { name: "Zoom in" }).click();
    const [, scale] = (await transform()).split("scale");
    await page.waitForTimeout(1500); // the view's state is saved in the background
    await bench.command("Developer: Reload Window");
    await page.waitForEvent("load");
    await isInPlace();
    assert.equal((await transform()).split("scale")[1], scale);
  }),
);

async function pictureOf(name, text) {
  await bench.page.locator(".editor-instance .view-lines").first().click();
  await bench.pick(name, name);
  await bench.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  await bench.goTo(name, text);
  const line = bench.read(name).split(text)[0].split("\n").length;
  const heading = view.locator('main[aria-busy="false"] .iterations h2');
  await heading.getByText(`line ${line}`, { exact: true }).waitFor();
}

test(
  "a large graph opens fitted, and can be zoomed and dragged",
  bench.step(async (page) => {
    await pictureOf("layer_norm.mlir", "affine.for");
    const graph = view.locator(".graph");
    assert.ok((await view.locator(".node").count()) > 20);
    assert.equal(await graph.evaluate(strays), 0);
    const { x, y } = await graph.boundingBox();
    const first = () => view.locator(".node").first().boundingBox();
    const fitted = await first();
    await page.mouse.move(x + 30, y + 30);
    await page.mouse.wheel(0, -400);
    await eventually(async () => assert.ok((await first()).width > 1.5 * fitted.width));
    assert.notEqual(await graph.evaluate(strays), 0);
    const zoomed = await first();
    await page.mouse.down();
    await page.mouse.move(x + 130, y + 30, { steps: 5 });
    await page.mouse.up();
    assert.equal(Math.round((await first()).x - zoomed.x), 100);
    await view.getByRole("button", { name: "Fit the graph" }).click();
    assert.equal(await graph.evaluate(strays), 0);
  }),
);

test(
  "no line runs behind a box, and a nest stands below those that feed it",
  bench.step(async () => {
    assert.deepEqual(await view.locator(".graph").evaluate(crossings), []);
    await pictureOf("column_stats.mlir", "affine.for");
    await view.locator("h2", { hasText: "@column_stats" }).waitFor();
    assert.deepEqual(await view.locator(".graph").evaluate(crossings), []);
    const top = async (hasText) => (await view.locator(".node", { hasText }).boundingBox()).y;
    assert.ok((await top("line 44")) < (await top("line 53")));
  }),
);

test(
  "a stencil's values flow through its two loops",
  bench.step(async () => {
    await pictureOf("spaces.mlir", "affine.for %step");
    await counts(".tick.after", 6);
    await counts(".arrow.flow", 80); // 16 between each two of the 6 rows
    await counts(".arrow.output", 0);
  }),
);

test(
  "a crowded drawing opens on one point, and follows the pointer",
  bench.step(async () => {
    await pictureOf("spaces.mlir", "affine.for %row");
    await counts(".space.focused circle.own", 1);
    await view.locator(".space circle").last().hover();
    await counts(".arrow.own", 2); // from the heads of its row and its column
    assert.equal(await view.locator(".arrow.long:visible").count(), 2);
  }),
);

test(
  "large indices do not overprint",
  bench.step(async () => {
    await pictureOf("spaces.mlir", "affine.for %far");
    await view.locator(".axis", { hasText: "%wide from 1000000" }).waitFor();
    assert.deepEqual(await view.locator(".space").evaluate(overlaps), []);
    assert.doesNotMatch(bench.log(), /Traceback/);
  }),
);

test(
  "a refused tiling is drawn with its flipped arrows, and cannot be applied",
  bench.step(async (page) => {
    await pictureOf("wavefront.mlir", "affine.for %i");
    await bench.command("Affine: Transform Loop");
    await page.locator(".quick-input-list").getByText("tile=32,32").click();
    const box = page.locator(".quick-input-box input");
    await eventually(async () => assert.equal(await box.inputValue(), "32,32"));
    await view.locator(".verdict.blocked", { hasText: "skewing" }).waitFor();
    await counts(".arrow.flipped", 4);
    await counts(".order .rank", 36);
    await bench.screenshot("step");
    const measured = await view.locator("main").evaluate(contrasts);
    assert.deepEqual(
      measured.filter(({ ratio }) => !(ratio >= 4.5)),
      [],
    );
    await page.keyboard.press("Enter");
    await page.locator(".quick-input-message", { hasText: "skewing" }).waitFor();
    await page.keyboard.press("Escape");
    await view.locator(".node.selected").waitFor();
    assert.equal(await page.locator('.tab.dirty[data-resource-name="wavefront.mlir"]').count(), 0);
  }),
);

test(
  "a code action asks for its numbers, and opens the panel just for its preview",
  bench.step(async (page) => {
    const tab = page.locator(".tab", { hasText: "Dependences" });
    await tab.click({ button: "middle" });
    await bench.goTo("wavefront.mlir", "affine.for %j");
    await bench.chooseAction("Unroll %j");
    await view.locator(".verdict.fusable").waitFor();
    await page.keyboard.type("0");
    await page.locator(".quick-input-message", { hasText: "2 or more" }).waitFor();
    await page.keyboard.press("Backspace");
    await page.keyboard.type("7");
    await view.locator("h2", { hasText: "by 7" }).waitFor();
    await page.keyboard.press("Enter");
    await tab.waitFor({ state: "detached" });
    assert.match(await bench.save("wavefront.mlir"), /affine.for %j = 1 to 99 step 7/);
    assert.doesNotMatch(bench.log(), /Traceback/);
  }),
);
