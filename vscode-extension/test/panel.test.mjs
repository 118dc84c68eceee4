import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { contrasts, crossings, overlaps, smallestText, strays } from "./measures.mjs";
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
      "carried.mlir": kernel("carried.mlir"),
      "chain.mlir": chain(220),
    },
  });
  view = bench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
});
after(() => bench.stop());

const counts = (selector, expected) =>
  eventually(async () => assert.equal(await view.locator(selector).count(), expected, selector));
const scaleOfGraph = async () =>
  (await view.locator(".graph > svg > g").getAttribute("transform")).split("scale")[1];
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
    await view.locator(".caption").hover();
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

/** Returns a node of the graph, once the whole of that is in view. */
async function nodeInView(selector, hasText) {
  await eventually(async () => {
    if ((await view.locator(".graph").evaluate(strays)) === 0) return;
    await view.getByRole("button", { name: "Zoom out" }).click();
    throw new Error("some nodes are out of view");
  });
  return view.locator(selector, { hasText });
}

test(
  "a click jumps to the source",
  bench.step(async () => {
    await view.locator("tr", { hasText: "(0, 1)" }).getByText("21").click();
    await cursorOnLine(21);
    await (await nodeInView(".node.buffer", "%scaled")).click();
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
    await (await nodeInView(".node.buffer", "%b198")).click();
    await isInPlace();
    await view.getByRole("button", { name: "Zoom in" }).click();
    const scale = await scaleOfGraph();
    // The panel has the focus, so the command's keys reach VS Code after the panel's new state.
    await Promise.all([page.waitForEvent("load"), bench.command("Developer: Reload Window")]);
    await isInPlace();
    assert.equal(await scaleOfGraph(), scale);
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

function holds(outer, inner) {
  const spans = (start, size) =>
    outer[start] <= inner[start] && inner[start] + inner[size] <= outer[start] + outer[size];
  return spans("x", "width") && spans("y", "height");
}

async function selectedNestIsInView() {
  const boxes = [".graph", ".node.selected"].map((name) => view.locator(name).boundingBox());
  assert.ok(holds(...(await Promise.all(boxes))));
}

test(
  "the zoom stays when the cursor moves, and the graph leads to the nests that it leaves out",
  bench.step(async () => {
    const scale = await scaleOfGraph();
    await pictureOf("chain.mlir", "affine.for %i20 ");
    assert.equal(await scaleOfGraph(), scale);
    await eventually(selectedNestIsInView);
    const sign = view.locator(".more.below");
    await eventually(async () => {
      const text = await sign.innerText();
      await sign.click();
      assert.match(text, /continues at line/);
    });
    await view.locator(".node.selected", { hasText: "8 → %b27" }).waitFor();
    await view.getByRole("button", { name: "Reset the view" }).click();
    assert.notEqual(await scaleOfGraph(), scale);
  }),
);

test(
  "on a small screen a large graph opens legible at the cursor's nest, and shows where it goes on",
  bench.step(async (page) => {
    await page.setViewportSize({ width: 1366, height: 768 });
    await pictureOf("layer_norm.mlir", "affine.for");
    const graph = view.locator(".graph");
    assert.ok((await view.locator(".node").count()) > 20);
    await eventually(selectedNestIsInView);
    assert.ok((await view.locator("main").evaluate(smallestText)) >= 11);
    assert.notEqual(await graph.evaluate(strays), 0);
    await view.locator(".more.below", { hasText: /\d+ more/ }).waitFor();
    const [drawing, lower] = await Promise.all(
      [".space", ".iterations"].map((name) => view.locator(name).boundingBox()),
    );
    const unused = lower.y + lower.height - (drawing.y + drawing.height);
    assert.ok(unused >= 0 && unused < 12, `${unused}px below the drawing belong to the graph`);
  }),
);

test(
  "the graph can be zoomed and dragged",
  bench.step(async (page) => {
    const { x, y } = await view.locator(".graph").boundingBox();
    const first = () => view.locator(".node").first().boundingBox();
    const opened = await first();
    await page.mouse.move(x + 30, y + 30);
    await page.mouse.wheel(0, -400);
    await eventually(async () => assert.ok((await first()).width > 1.5 * opened.width));
    const zoomed = await first();
    await page.mouse.down();
    await page.mouse.move(x + 130, y + 30, { steps: 5 });
    await page.mouse.up();
    assert.equal(Math.round((await first()).x - zoomed.x), 100);
    await view.getByRole("button", { name: "Reset the view" }).click();
    assert.deepEqual(await first(), opened);
  }),
);

test(
  "a dependence of any kind, in any inner loop, is drawn, said and leads the table",
  bench.step(async () => {
    await pictureOf("carried.mlir", "affine.for %pixel");
    await view.locator(".verdict", { hasText: /%pixel is not parallel.* overwrites/ }).waitFor();
    await counts(".arrow.anti.example:visible", 1);
    await counts(".gap", 1);
    await pictureOf("carried.mlir", "affine.for %row");
    await view.locator(".verdict", { hasText: /%row is not parallel.* reads %peaks/ }).waitFor();
    await view.locator(".axis.marked", { hasText: "%row" }).waitFor();
    await counts(".arrow.flow:not(.aside)", 30);
    assert.deepEqual(await view.locator("tbody th").allTextContents(), [
      "Carried by %row",
      "Carried by %col (line 5)",
      "Within one iteration",
    ]);
  }),
);

test(
  "ticking a kind does not keep the axes from following the cursor",
  bench.step(async () => {
    await view.locator("label.output input").check();
    await counts(".arrow.output", 30);
    await pictureOf("carried.mlir", "affine.for %col");
    await view.locator(".axis.marked", { hasText: "%col" }).waitFor();
    assert.equal(await view.locator("select").inputValue(), "%row × %col (line 5)");
    await counts(".arrow.example", 1);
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

const listedStep = (hasText) =>
  bench.page.locator(".quick-input-list .monaco-list-row", { hasText });

/** Opens the list of steps, and moves to the one that is typed. */
async function previewStep(text) {
  await bench.command("Affine: Transform Loop");
  await bench.page.locator(".quick-input-title", { hasText: "Transform Loop" }).waitFor();
  await bench.page.locator(".quick-input-box input").fill(text);
  await listedStep(text).and(bench.page.locator(".focused")).waitFor();
}

test(
  "a refused step shows the arrows that it would break, and the list leaves its verdict in sight",
  bench.step(async (page) => {
    await pictureOf("carried.mlir", "affine.for %row");
    await previewStep("parallelize");
    await view.locator(".verdict.blocked", { hasText: "%peaks" }).waitFor();
    await counts(".arrow.flipped", 30);
    assert.equal(await view.getByText("None of these would flip").count(), 0);
    await page.locator(".quick-input-box input").fill("");
    await listedStep("peel=last").waitFor();
    for (const [width, height] of [
      [1440, 900],
      [1366, 768],
    ]) {
      await page.setViewportSize({ width, height });
      await eventually(async () => {
        const list = await page.locator(".quick-input-widget").boundingBox();
        const verdict = await view.locator(".verdict").boundingBox();
        assert.ok(list.y + list.height < verdict.y && verdict.y + verdict.height < height);
      });
    }
    await page.keyboard.press("Escape");
  }),
);

test(
  "a split takes an expression, and is previewed as its edit",
  bench.step(async (page) => {
    await pictureOf("carried.mlir", "affine.for %lane");
    await previewStep("split=8");
    await page.keyboard.press("Enter");
    await page.locator(".quick-input-title", { hasText: "Where to split" }).waitFor();
    await page.locator(".quick-input-box input").fill("%pixel + 2");
    await view.locator("h2", { hasText: "%pixel + 2" }).waitFor();
    await view.locator(".diff .inserted", { hasText: "affine.for %lane" }).first().waitFor();
    await page.keyboard.press("Enter");
    assert.equal((await bench.save("carried.mlir")).split("affine.for %lane").length, 3);
  }),
);

test(
  "a refused tiling is drawn with its flipped arrows, and cannot be applied",
  bench.step(async (page) => {
    await pictureOf("wavefront.mlir", "affine.for %i");
    await previewStep("Tile %i and %j by");
    await page.keyboard.press("Enter");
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
  "a skew and a tiling are listed together, and an invalid size is not called legal",
  bench.step(async (page) => {
    await previewStep("skew=1, then tile=32,32");
    await view.locator("h2", { hasText: "then tile" }).waitFor();
    await page.keyboard.press("Enter");
    await page.locator(".quick-input-title", { hasText: "Tile sizes" }).waitFor();
    await view.locator(".verdict.fusable").waitFor();
    const box = page.locator(".quick-input-box input");
    await box.fill("0,x");
    await view.locator(".verdict.blocked", { hasText: "sizes of 1 or more" }).waitFor();
    await counts(".space, .diff", 0);
    await box.fill("4x4");
    await view.locator("h2", { hasText: /Skew %j by 1, then tile .* 4 × 4/ }).waitFor();
    await counts(".arrow.flipped", 0);
    await page.keyboard.press("Enter");
    assert.match(await bench.save("wavefront.mlir"), /%j_skewed_tile = .* step 4/);
    await page.keyboard.press("Control+z");
    assert.equal(await bench.save("wavefront.mlir"), kernel("wavefront.mlir"));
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
