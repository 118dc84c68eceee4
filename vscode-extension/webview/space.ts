/** A window of the iteration space: its points, and the arrows between them. */

import type { Arrow, Dependence, Point, SpaceWindow } from "../src/picture";
import { arrowheads, jumping, svg } from "./dom";
import { CELL, Grid } from "./grid";
import type { Spot } from "./layout";

/** All the arrows of one kind between two points, which are drawn as one. */
export interface Stroke {
  from: Point;
  to: Point;
  kind: Dependence["kind"] | "flipped";
  dependences: number[];
}

const CLEARANCE = 6; // between an arrow's ends and its points
/** Each kind bows its own way, so that arrows between the same points stay apart. */
const BOWS = { flow: 0, anti: 9, output: -9, flipped: 0 };
const MAX_LONG_STROKES = 8;
const MAX_STROKES_PER_POINT = 4;

export function strokesOf(arrows: Arrow[], dependences: Dependence[]): Stroke[] {
  const strokes = new Map<string, Stroke>();
  for (const { from, to, dependence, flipped } of arrows) {
    const kind = flipped ? "flipped" : (dependences[dependence]?.kind ?? "flow");
    const key = String([from, kind, to]);
    const stroke = strokes.get(key) ?? { from, to, kind, dependences: [] };
    stroke.dependences.push(dependence);
    strokes.set(key, stroke);
  }
  return [...strokes.values()];
}

/** Such as ", at %i = 0", for a caption. No line breaks inside an equation. */
export function heldValues({ fixed }: SpaceWindow): string {
  const equations = fixed.map((text) => text.replaceAll(" ", "\u00a0"));
  return equations.length > 0 ? `, at ${equations.join(", ")}` : "";
}

function isLong(grid: Grid, { from, to }: Stroke): boolean {
  const [start, end] = [grid.cell(from), grid.cell(to)];
  return Math.max(Math.abs(end.x - start.x), Math.abs(end.y - start.y)) > 1;
}

/** Whether these strokes, all drawn at once, would hide each other. */
export function isCrowded(window: SpaceWindow, strokes: Stroke[]): boolean {
  const grid = new Grid(window);
  const long = strokes.filter((stroke) => isLong(grid, stroke));
  const isDense = strokes.length > MAX_STROKES_PER_POINT * window.points.length;
  return isDense || long.length > MAX_LONG_STROKES;
}

function touches(stroke: Stroke, point: Point | undefined): boolean {
  return [stroke.from, stroke.to].some((end) => String(end) === String(point));
}

/** The point that stands for the rest: it has the most directions, and is nearest to the middle. */
function typicalPoint(grid: Grid, points: Point[], strokes: Stroke[]): Point | undefined {
  const merit = (point: Point): number => {
    const own = strokes.filter((stroke) => touches(stroke, point));
    const ways = new Set(own.flatMap((s) => s.dependences.map((n) => `${n} ${s.to === point}`)));
    const { x, y } = grid.spot(point);
    const flips = own.some((stroke) => stroke.kind === "flipped") ? 100 : 0;
    return (
      flips +
      ways.size +
      own.length / 4 -
      Math.hypot(x - grid.width / 2, y - grid.height / 2) / grid.width
    );
  };
  return points.toSorted((a, b) => merit(b) - merit(a))[0];
}

/** A crowded drawing opens on one point's arrows. Pointing at another shows those of that one. */
export function spaceDrawing(
  window: SpaceWindow,
  strokes: Stroke[],
  dependences: Dependence[],
  backdrop: (grid: Grid) => SVGElement[] = () => [],
): SVGElement {
  const grid = new Grid(window);
  const resting = isCrowded(window, strokes)
    ? typicalPoint(grid, window.points, strokes)
    : undefined;
  const lines = new Map(strokes.map((stroke) => [strokeLine(grid, stroke, dependences), stroke]));
  const dots = new Map(window.points.map((point) => [dot(grid, point), point]));
  const drawing = svg(
    "svg",
    {
      class: "space",
      width: grid.width,
      height: grid.height,
      role: "img",
      "aria-label": `Iterations of ${window.axes.join(" and ")}`,
    },
    arrowheads(...Object.keys(BOWS)),
    ...backdrop(grid),
    ...grid.frame(),
    ...lines.keys(),
    ...dots.keys(),
  );
  const focus = (chosen: Point | undefined): void => {
    drawing.classList.toggle("focused", chosen !== undefined);
    for (const [line, stroke] of lines) line.classList.toggle("own", touches(stroke, chosen));
    for (const [element, point] of dots) element.classList.toggle("own", point === chosen);
  };
  for (const [element, point] of dots) {
    element.addEventListener("pointerenter", focus.bind(null, point));
  }
  drawing.addEventListener("pointerleave", focus.bind(null, resting));
  focus(resting);
  return drawing;
}

function dot(grid: Grid, point: Point): SVGElement {
  const { x: cx, y: cy } = grid.spot(point);
  return svg("circle", { cx, cy, r: 3.5 }, svg("title", {}, grid.name(point)));
}

function strokeLine(grid: Grid, stroke: Stroke, dependences: Dependence[]): SVGElement {
  const { from, to, kind } = stroke;
  const members = stroke.dependences.flatMap((index) => dependences[index] ?? []);
  const what = new Set(members.map((member) => `${member.kind} on ${member.memref}`));
  const isPossible = members.every((member) => member.doubt);
  const line = svg(
    "path",
    {
      class: `arrow ${kind} ${isPossible ? "possible" : ""} ${isLong(grid, stroke) ? "long" : ""}`,
      d: arc(grid.spot(from), grid.spot(to), BOWS[kind]),
      "data-dependences": stroke.dependences.join(" "),
    },
    svg("title", {}, `${[...what].join(", ")}, from ${grid.name(from)} to ${grid.name(to)}`),
  );
  // The table serves the keyboard.
  if (members[0]) jumping(line, members[0].sink.range, true).setAttribute("tabindex", "-1");
  return line;
}

function arc(start: Spot, end: Spot, bow: number): string {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  // A straight arrow would run through the points between its ends.
  const skips = (dx === 0 || dy === 0 || Math.abs(dx) === Math.abs(dy)) && length > 1.5 * CELL;
  const offset = skips ? (bow < 0 ? -1 : 1) * (8 + length / 6) + bow : bow * 1.6;
  const cx = (start.x + end.x) / 2 + (dy / length) * offset;
  const cy = (start.y + end.y) / 2 - (dx / length) * offset;
  const cleared = ({ x, y }: Spot): string => {
    const share = CLEARANCE / Math.hypot(cx - x, cy - y);
    return `${x + (cx - x) * share} ${y + (cy - y) * share}`;
  };
  return `M${cleared(start)}Q${cx} ${cy} ${cleared(end)}`;
}
