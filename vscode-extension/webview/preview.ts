/** A step before it is applied: its tiles, its new order and the arrows it flips, or its edit. */

import type { OrderedWindow, StepPreview } from "../src/picture";
import { type Child, html, svg, unbroken } from "./dom";
import { CELL, Grid } from "./grid";
import { heldValues, spaceDrawing, strokesOf } from "./space";

/** The verdict comes last, at the foot of the panel, where VS Code's list never reaches. */
export function previewSection(preview: StepPreview): HTMLElement {
  const { title, caveat, refusal, window, diff } = preview;
  const effect = diff.length > 0 ? "every result stays the same" : "it leaves the loop as it is";
  const verdict = refusal
    ? [html("strong", {}, "✕ Refused"), `: ${unbroken(refusal)}`]
    : [html("strong", {}, "✓ Legal"), `: ${[effect, caveat].join(" ").trim()}.`];
  const isDrawn = window && (refusal !== null || isReordered(window) || hasTiles(window));
  return html(
    "section",
    { class: "preview" },
    isDrawn ? html("div", { class: "columns" }, ...figures(window, preview)) : diffListing(diff),
    html("h2", {}, title),
    html("p", { class: `verdict ${refusal ? "blocked" : "fusable"}` }, ...verdict),
  );
}

function isReordered({ ranks }: OrderedWindow): boolean {
  return ranks.some((rank, k) => rank !== k);
}

function hasTiles({ tiles }: OrderedWindow): boolean {
  return new Set(tiles).size > 1;
}

/** A step that keeps the order of the iterations shows in its edit, not in a drawing. */
function diffListing(diff: string[]): Child {
  const kinds: Record<string, string | undefined> = { "+": "inserted", "-": "removed" };
  const lines = diff.map((line) => html("div", { class: kinds[line.charAt(0)] ?? "" }, line));
  return lines.length > 0 && html("div", { class: "diff" }, html("pre", {}, ...lines));
}

function figures(window: OrderedWindow, { dependences }: StepPreview): Child[] {
  const all = strokesOf(window.arrows, dependences);
  // One arrow for each two points is enough to show what has to keep its order.
  const byWeight = ["output", "anti", "flow", "flipped"].flatMap((kind) =>
    all.filter((stroke) => stroke.kind === kind),
  );
  const strokes = [...new Map(byWeight.map((s) => [String([s.from, s.to]), s])).values()];
  const flips = strokes.some((stroke) => stroke.kind === "flipped")
    ? "A red one would break: its head would not wait for its tail."
    : "None of these would flip.";
  const held = heldValues(window);
  const tiles = hasTiles(window) ? " Each shaded block is part of a tile." : "";
  const figure = (drawing: SVGElement, caption: string) =>
    html("figure", {}, drawing, html("figcaption", {}, caption));
  return [
    figure(
      spaceDrawing(window, strokes, dependences, (grid) => tileShapes(grid, window)),
      strokes.length ? `The dependences${held}. ${flips}` : `No dependence joins these${held}.`,
    ),
    (isReordered(window) || hasTiles(window)) &&
      figure(orderDrawing(window), `The order in which they would start.${tiles}`),
  ];
}

/** A cell behind each point, which leaves a gap towards the points of other tiles. */
function tileShapes(grid: Grid, { points, tiles }: OrderedWindow): SVGElement[] {
  if (new Set(tiles).size < 2) return [];
  const cells = points.map((point, k) => ({ ...grid.cell(point), tile: tiles[k], point }));
  return cells.map(({ x, y, tile, point }) => {
    const reach = (right: number, down: number, half: number): number =>
      cells.some((cell) => cell.x === x + right && cell.y === y + down && cell.tile === tile)
        ? half
        : half - 3;
    const [left, right] = [reach(-1, 0, grid.pitch / 2), reach(1, 0, grid.pitch / 2)];
    const [above, below] = [reach(0, -1, CELL / 2), reach(0, 1, CELL / 2)];
    const spot = grid.spot(point);
    const box = { x: spot.x - left, y: spot.y - above, width: left + right, height: above + below };
    return svg("rect", { class: "tile", "data-tile": tile ?? 0, ...box });
  });
}

function orderDrawing(window: OrderedWindow): SVGElement {
  const grid = new Grid(window);
  const stops = window.points
    .map((point, k) => ({ ...grid.spot(point), rank: window.ranks[k] ?? 0 }))
    .sort((a, b) => a.rank - b.rank);
  const d = stops.map(({ x, y }, k) => `${k ? "L" : "M"}${x} ${y}`).join("");
  const { width, height } = grid;
  return svg(
    "svg",
    { class: "order", width, height, role: "img", "aria-label": "The new order" },
    ...tileShapes(grid, window),
    ...grid.frame(),
    svg("path", { class: "route", d }),
    ...stops.flatMap(({ x, y, rank }) => [
      svg("circle", { cx: x, cy: y, r: 10 }),
      svg("text", { class: "rank", x, y }, String(rank + 1)),
    ]),
  );
}
