import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, kernel, Workbench } from "./workbench.mjs";

const bench = new Workbench();
const MARKUP = "<b>f</b> &amp; <img src=x>";

/** One function in which each of `length` nests reads what the one before it wrote. */
function chain(length) {
  const nests = Array.from(
    { length },
    (_, n) => `  %b${n + 1} = memref.alloc() : memref<8xf32>
  affine.for %i${n} = 0 to 8 {
    %x = affine.load %b${n}[%i${n}] : memref<8xf32>
    affine.store %x, %b${n + 1}[%i${n}] : memref<8xf32>
  }\n`,
  );
  return `func.func @chain(%b0: memref<8xf32>) -> memref<8xf32> {
${nests.join("")}  return %b${length} : memref<8xf32>\n}\n`;
}

let view;
before(async () => {
  await bench.start({
    files: {
      "pipeline.mlir": kernel("pipeline.mlir"),
      "markup.mlir": kernel("fuse.mlir").replace("@scale_shift", `@"${MARKUP}"`),
      "chain.mlir": chain(400),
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
    await view.locator(".reasons .fusable", { hasText: "line 4 and line 11" }).waitFor();
    await view.locator(".pair.blocked .badge").first().click();
    await view.locator(".reasons .blocked:focus", { hasText: "%sums" }).waitFor();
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
  "it follows the theme",
  bench.step(async () => {
    const ink = () =>
      view
        .locator(".space circle")
        .first()
        .evaluate((dot) => dot.ownerDocument.defaultView.getComputedStyle(dot).fill);
    await bench.setTheme("Light");
    const light = await ink();
    await bench.setTheme("Dark");
    await eventually(async () => assert.notEqual(await ink(), light));
    await bench.screenshot("panel-dark");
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
    await view.locator(".node.selected", { hasText: "%i200" }).waitFor();
    await view.getByText(/nests around the cursor/).waitFor();
    assert.ok((await view.locator(".node.nest").count()) < 20);
    await bench.screenshot("panel-huge");
    assert.doesNotMatch(bench.log(), /Traceback/);
  }),
);
