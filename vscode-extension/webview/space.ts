/** A window of the iteration space: its points, and the arrows between them. */

import type { Arrow, Dependence, Point, SpaceWindow } from "../src/picture";
import { arrowheads, jumping, svg, unbroken } from "./dom";
import { CELL, Grid } from "./grid";
import type { Spot } from "./layout";

/** All the arrows of one kind between two points, which are drawn as one. */
export interface Stroke {
  from: Point;
  to: Point;
  kind: Dependence["kind"] | "flipped";
  dependences: number[];
  /** Whether it is the arrow that the verdict speaks of. */
  isExample: boolean;
  /** Whether it has no bearing on the verdict, since the loop at the cursor does not carry it. */
  isAside: boolean;
}

/** What a drawing is meant to show: what some loops carry, and one arrow above all. */
interface Emphasis {
  carriers: string[];
  example: Arrow | null;
}

const CLEARANCE = 6; // between an arrow's ends and its points
/** Each kind bows its own way, so that arrows between the same points stay apart. */
const BOWS = { flow: 0, anti: 9, output: -9, flipped: 0 };
const MAX_LONG_STROKES = 8;
const MAX_STROKES_PER_POINT = 4;

export function strokesOf(
  arrows: Arrow[],
  dependences: Dependence[],
  emphasis?: Emphasis,
): Stroke[] {
  const strokes = new Map<string, Stroke>();
  for (const arrow of arrows) {
    const { from, to, dependence, flipped } = arrow;
    const kind = flipped ? "flipped" : (dependences[dependence]?.kind ?? "flow");
    const key = String([from, kind, to]);
    const fresh = { from, to, kind, isExample: false, isAside: !!emphasis } as const;
    const stroke: Stroke = strokes.get(key) ?? { ...fresh, dependences: [] };
    stroke.dependences.push(dependence);
    stroke.isExample ||= JSON.stringify(arrow) === JSON.stringify(emphasis?.example);
    stroke.isAside &&= !emphasis?.carriers.includes(dependences[dependence]?.carrier ?? "");
    strokes.set(key, stroke);
  }
  return [...strokes.values()];
}

/** Such as ", at %i = 0", for a caption. */
export function heldValues({ fixed }: SpaceWindow): string {
  return fixed.length > 0 ? `, at ${unbroken(fixed.join(", "))}` : "";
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
    const isTelling = own.some((stroke) => stroke.kind === "flipped" || stroke.isExample);
    return (
      (isTelling ? 100 : 0) +
      ways.size +
      own.length / 4 -
      Math.hypot(x - grid.width / 2, y - grid.height / 2) / grid.width
    );
  };
  return points.toSorted((a, b) => merit(b) - merit(a))[0];
}

/**
 * A crowded drawing opens without the long arrows that are aside or, if that is not enough, on one
 * point's arrows. Pointing at any point shows all the arrows of that one.
 */
export function spaceDrawing(
  window: SpaceWindow,
  strokes: Stroke[],
  dependences: Dependence[],
  backdrop: (grid: Grid) => SVGElement[] = () => [],
): SVGElement {
  const grid = new Grid(window);
  const carried = strokes.filter((stroke) => !stroke.isAside);
  const telling = carried.length > 0 ? carried : strokes;
  const resting = isCrowded(window, telling)
    ? typicalPoint(grid, window.points, telling)
    : undefined;
  const lines = new Map(strokes.map((stroke) => [strokeLine(grid, stroke, dependences), stroke]));
  const dots = new Map(window.points.map((point) => [dot(grid, point), point]));
  const drawing = svg(
    "svg",
    {
      class: isCrowded(window, strokes) ? "space thinned" : "space",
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
    drawing.classList.toggle("resting", chosen === resting);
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
  const marks = {
    possible: isPossible,
    long: isLong(grid, stroke),
    example: stroke.isExample,
    aside: stroke.isAside,
  };
  const classes = Object.entries(marks).flatMap(([name, applies]) => (applies ? [name] : []));
  const line = svg(
    "path",
    {
      class: ["arrow", kind, ...classes].join(" "),
      d: arc(grid.spot(from), grid.spot(to), BOWS[kind]),
      "data-dependences": stroke.dependences.join(" "),
    },
    svg("title", {}, `${[...what].join(", ")}, from ${grid.name(from)} to ${grid.name(to)}`),
  );
  // The table serves the keyboard.
  if (members[0]) jumping(line, members[0].sink.range, "nest").setAttribute("tabindex", "-1");
  return line;
}

function arc(start: Spot, end: Spot, bow: number): string {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  // A straight arrow would run through the points between its ends.
  const skips = (dx === 0 || dy === 0 || Math.abs(dx) === Math.abs(dy)) && length > 1.6 * CELL;
  const offset = skips ? (bow < 0 ? -1 : 1) * (8 + length / 6) + bow : bow * 1.6;
  const cx = (start.x + end.x) / 2 + (dy / length) * offset;
  const cy = (start.y + end.y) / 2 - (dx / length) * offset;
  const cleared = ({ x, y }: Spot): string => {
    const share = CLEARANCE / Math.hypot(cx - x, cy - y);
    return `${x + (cx - x) * share} ${y + (cy - y) * share}`;
  };
  return `M${cleared(start)}Q${cx} ${cy} ${cleared(end)}`;
}
