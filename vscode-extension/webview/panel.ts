import type { ToPanel } from "../src/picture";
import { html } from "./dom";
import { GraphSection } from "./graph";
import { nestSection } from "./nest";
import { previewSection } from "./preview";
import { remember, send } from "./state";

type Content = Exclude<ToPanel, { waiting: true }>;

const RESIZE_REST_MS = 150;
const main = document.querySelector("main") ?? document.body;
const graph = new GraphSection();
let shown: Content | undefined;
let isWaiting = true;
/** Laying a graph out takes turns with messages, which must still be drawn in their order. */
let drawing = Promise.resolve();

function afterDrawing(work: () => Promise<void>): void {
  drawing = drawing
    .then(work)
    .catch((error: unknown) => {
      main.replaceChildren(html("p", { class: "notice" }, `Drawing failed: ${String(error)}`));
    })
    .then(() => {
      main.setAttribute("aria-busy", String(isWaiting));
    });
}

async function draw(content: Content): Promise<void> {
  if (content !== shown) return; // a newer one waits
  if ("notice" in content) {
    main.replaceChildren(html("p", { class: "notice" }, content.notice));
    return;
  }
  if ("preview" in content) {
    main.replaceChildren(previewSection(content.preview));
    return;
  }
  if (!graph.element.isConnected) main.replaceChildren(graph.element);
  graph.element.nextSibling?.remove();
  main.append(nestSection(content.picture.nest));
  const { cursor, centre } = content.focus;
  // Only a click in the panel moves the cursor away from the graph's centre.
  await graph.draw(content.picture, JSON.stringify(cursor) !== JSON.stringify(centre));
}

function spelled(content: Content | undefined): string {
  return JSON.stringify({ ...content, focus: undefined });
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  main.setAttribute("aria-busy", "true");
  isWaiting = "waiting" in data;
  if ("waiting" in data) return;
  if ("picture" in data) remember({ focus: data.focus });
  // Most cursor moves change nothing, and a redraw would lose the focus and the scroll position.
  if (spelled(data) !== spelled(shown)) shown = data;
  afterDrawing(() => draw(data));
});

let resizing: number | undefined;
window.addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    afterDrawing(async () => {
      if (shown && "picture" in shown) await graph.draw(shown.picture, false);
    });
  }, RESIZE_REST_MS);
});
send({ ready: true });
