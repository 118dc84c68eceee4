// Takes the manual's screenshots: `node test/manual-images.mjs`, with what the tests need on PATH.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { kernel, Workbench } from "./workbench.mjs";

const project = join(import.meta.dirname, "../..");
const bench = new Workbench();
try {
  await bench.start({
    files: {
      "fusion.mlir": readFileSync(join(project, "examples/fusion.mlir"), "utf8"),
      "gemm.mlir": readFileSync(join(project, "examples/gemm.mlir"), "utf8"),
      "pipeline.mlir": kernel("pipeline.mlir"),
      "wavefront.mlir": kernel("wavefront.mlir"),
      ".vscode/settings.json": JSON.stringify({
        "editor.hover.above": false,
        "editor.fontSize": 13,
      }),
    },
  });
  const { page } = bench;
  const shoot = (name, clip) => page.screenshot({ path: join(project, "docs/images", name), clip });

  await bench.open("pipeline.mlir");
  await bench.open("fusion.mlir");
  await bench.command("View: Toggle Primary Side Bar Visibility");
  await page.setViewportSize({ width: 900, height: 1100 });
  await page.locator(".squiggly-info").first().waitFor();
  await bench.goTo("fusion.mlir", "affine.for %row");
  await bench.command("Show or Focus Hover");
  const hover = page.locator(".monaco-hover:visible", { hasText: "fusable-loops" });
  await hover.getByText("Parallel").waitFor();
  const { y, height } = await hover.boundingBox();
  await shoot("hover.png", { x: 49, y: y - 168, width: 840, height: height + 171 });

  await page.keyboard.press("Escape");
  await page.locator(".tab", { hasText: "fusion.mlir" }).click({ button: "middle" });
  await page.setViewportSize({ width: 1290, height: 900 });
  await bench.goTo("pipeline.mlir", "%both =");
  await bench.command("Affine: Show Dependences");
  const view = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await view.locator('main[aria-busy="false"] .space').waitFor();
  await shoot("panel.png", { x: 49, y: 35, width: 1241, height: 843 });

  await bench.pick("wavefront.mlir", "wavefront.mlir");
  await page.locator('.monaco-editor.focused[data-uri$="/wavefront.mlir"]').waitFor();
  await bench.goTo("wavefront.mlir", "affine.for %i");
  await bench.command("Affine: Transform Loop");
  await page.locator(".quick-input-list").getByText("tile=32,32").click();
  await page.setViewportSize({ width: 1290, height: 540 });
  await view.locator('main[aria-busy="false"] .tile').first().waitFor();
  await shoot("preview.png", { x: 49, y: 0, width: 1241, height: 518 });

  await page.keyboard.press("Escape");
  await bench.command("View: Close All Editors");
  await page.setViewportSize({ width: 1290, height: 700 });
  await bench.pick("gemm.mlir", "gemm.mlir");
  await page.locator('.monaco-editor.focused[data-uri$="/gemm.mlir"]').waitFor();
  await bench.command("Affine: Optimize File…");
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await bench.notification("Steps:").waitFor();
  await page.waitForTimeout(1000); // for the notification to slide in
  await shoot("optimize.png", { x: 49, y: 35, width: 1241, height: 643 });
} finally {
  await bench.stop();
}
