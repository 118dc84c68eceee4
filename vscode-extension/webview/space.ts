/** A window of the iteration space. Iterations run like text: along a row, then down. */

import type { Dependence, Point, SpaceWindow } from "../src/picture";
import { arrowheads, jumping, svg } from "./dom";

const CELL = 34;
const LEFT = 58;
const TOP = 52;
const CLEARANCE = 6; // between an arrow's ends and its points
/** Each kind bows its own way, so that arrows between the same points stay apart. */
const BOWS = { flow: 0, anti: 9, output: -9 };

export function spaceDrawing(window: SpaceWindow, dependences: Dependence[]): SVGElement {
  const isFlat = window.axes.length === 1;
  const columns = ticks(window.points.map((point) => point.at(-1) ?? 0));
  const rows = isFlat ? [] : ticks(window.points.map((point) => point[0] ?? 0));
  const left = isFlat ? CELL / 2 : LEFT;
  const xOf = (value = 0): number => left + columns.indexOf(value) * CELL;
  const yOf = (value = 0): number => TOP + (isFlat ? 10 : rows.indexOf(value) * CELL);
  const spot = (point: Point): [number, number] => [xOf(point.at(-1)), yOf(point[0])];
  const named = (point: Point): string =>
    window.axes.map((axis, i) => `${axis} = ${point[i] ?? ""}`).join(", ");

  const arrows = window.arrows.flatMap(({ from, to, dependence: index }) => {
    const dependence = dependences[index];
    if (!dependence) return [];
    const { kind, memref, doubt, sink } = dependence;
    const line = svg(
      "path",
      {
        class: `arrow ${kind} ${doubt ? "possible" : ""}`,
        d: arc(spot(from), spot(to), BOWS[kind]),
        "data-dependence": index,
      },
      svg("title", {}, `${kind} on ${memref}, from ${named(from)} to ${named(to)}`),
    );
    jumping(line, sink.range).setAttribute("tabindex", "-1"); // the table serves the keyboard
    return [line];
  });
  const width = left + (Math.max(columns.length, 2) - 0.5) * CELL;
  const height = TOP + (isFlat ? 1 : rows.length - 0.5) * CELL;
  return svg(
    "svg",
    {
      class: "space",
      width,
      height,
      role: "img",
      "aria-label": `Iterations of ${window.axes.join(" and ")}`,
    },
    arrowheads(...Object.keys(BOWS)),
    svg("text", { class: "axis", x: left - 4, y: 12 }, `${window.axes.at(-1) ?? ""} →`),
    !isFlat &&
      svg(
        "text",
        { class: "axis", transform: `translate(12 ${TOP - 6}) rotate(90)` },
        `${window.axes[0] ?? ""} →`,
      ),
    ...columns.map((value) => svg("text", { class: "tick", x: xOf(value), y: 30 }, String(value))),
    ...rows.map((value) =>
      svg("text", { class: "tick", x: LEFT - 24, y: yOf(value) }, String(value)),
    ),
    ...arrows,
    ...window.points.map((point) => {
      const [cx, cy] = spot(point);
      return svg("circle", { cx, cy, r: 3.5 }, svg("title", {}, named(point)));
    }),
  );
}

function ticks(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

function arc([x1, y1]: [number, number], [x2, y2]: [number, number], bow: number): string {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const length = Math.hypot(dx, dy);
  // A straight arrow would run through the points between its ends.
  const skips = (dx === 0 || dy === 0 || Math.abs(dx) === Math.abs(dy)) && length > 1.5 * CELL;
  const offset = skips ? (bow < 0 ? -1 : 1) * (14 + length / 10) + bow : bow * 1.6;
  const [cx, cy] = [(x1 + x2) / 2 + (dy / length) * offset, (y1 + y2) / 2 - (dx / length) * offset];
  const cleared = (x: number, y: number): string => {
    const share = CLEARANCE / Math.hypot(cx - x, cy - y);
    return `${x + (cx - x) * share} ${y + (cy - y) * share}`;
  };
  return `M${cleared(x1, y1)}Q${cx} ${cy} ${cleared(x2, y2)}`;
}
