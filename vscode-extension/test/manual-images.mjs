// Takes the manual's screenshots: `node test/manual-images.mjs`, with what the tests need on PATH.
// Names after it, such as `panel`, choose some of them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { kernel, Workbench } from "./workbench.mjs";

const project = join(import.meta.dirname, "../..");
const example = (name) => readFileSync(join(project, "examples", name), "utf8");
const bench = new Workbench();
const panel = () => bench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
const drawn = (selector, hasText) =>
  panel().locator(`main[aria-busy="false"] ${selector}`, { hasText }).first().waitFor();

/** Opens a file alone, in a window of that size. */
async function show(name, width, height) {
  await bench.page.setViewportSize({ width, height });
  await bench.pick(name, name);
  await bench.hasFocus(name);
}

/** The window from `top` down, without its activity bar and its status bar. */
function editors(top = 35) {
  const { width, height } = bench.page.viewportSize();
  return { x: 49, y: top, width: width - 49, height: height - top - 22 };
}

// Each sets its scene, and returns the part of the window to keep.
const SCENES = {
  async hover(page) {
    await show("fusion.mlir", 900, 1100);
    await page.locator(".squiggly-info").first().waitFor();
    await bench.goTo("fusion.mlir", "affine.for %row");
    await bench.command("Show or Focus Hover");
    const hover = page.locator(".monaco-hover:visible");
    await hover.getByText("Parallel").first().waitFor();
    const { y, height } = await hover.boundingBox();
    return { x: 49, y: y - 168, width: 840, height: height + 171 };
  },

  async "blocked-fusion"(page) {
    await show("shares.mlir", 1330, 740);
    await bench.goTo("shares.mlir", "affine.for %k");
    await bench.command("Affine: Show Dependences");
    await drawn(".space");
    // The list of actions must not reach into the panel.
    const { x, y } = await page.locator(".editor-group-container").last().boundingBox();
    await page.mouse.move(x, y + 300);
    await page.mouse.down();
    await page.mouse.move(x + 120, y + 300, { steps: 4 });
    await page.mouse.up();
    await page.waitForTimeout(1000); // for the graph to be drawn at its new size
    await panel().locator(".pair.blocked .badge").first().press("Enter");
    await page.locator(".tab", { hasText: "shares.mlir" }).click();
    await bench.hasFocus("shares.mlir");
    await bench.listActions();
    await drawn(".reason .blocked");
    return editors();
  },

  async panel() {
    await show("pipeline.mlir", 1290, 950);
    await bench.goTo("pipeline.mlir", "%both =");
    await bench.command("Affine: Show Dependences");
    await drawn(".space");
    return editors();
  },

  async preview(page) {
    await show("wavefront.mlir", 1290, 600);
    await bench.goTo("wavefront.mlir", "affine.for %i");
    await bench.command("Affine: Transform Loop");
    await page.locator(".quick-input-title", { hasText: "Transform Loop" }).waitFor();
    await page.locator(".quick-input-box input").fill("tile");
    await drawn(".arrow.flipped");
    return editors(0);
  },

  // This comes last, since it leaves the output channel open.
  async optimize(page) {
    await show("gemm.mlir", 1290, 800);
    await bench.command("Affine: Optimize File…");
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await bench.notification("Apply").waitFor();
    await page.locator(".part.panel .view-line", { hasText: "@gemm" }).first().waitFor();
    await page.waitForTimeout(1000); // for the notification to slide in
    return editors();
  },
};

try {
  await bench.start({
    files: {
      "fusion.mlir": example("fusion.mlir"),
      "gemm.mlir": example("gemm.mlir"),
      "shares.mlir": kernel("shares.mlir"),
      "pipeline.mlir": kernel("pipeline.mlir"),
      "wavefront.mlir": kernel("wavefront.mlir"),
      ".vscode/settings.json": JSON.stringify({
        "editor.hover.above": false,
        "editor.fontSize": 13,
      }),
    },
  });
  const { page } = bench;
  await bench.open("pipeline.mlir");
  await bench.command("View: Toggle Primary Side Bar Visibility");
  await bench.status("ready").waitFor();
  const asked = process.argv.slice(2);
  for (const name of asked.length > 0 ? asked : Object.keys(SCENES)) {
    await bench.tidy();
    const clip = await SCENES[name](page);
    await page.screenshot({ path: join(project, "docs/images", `${name}.png`), clip });
    await page.keyboard.press("Escape");
  }
} catch (error) {
  await bench.screenshot("failed-manual-images");
  throw error;
} finally {
  await bench.stop();
}
