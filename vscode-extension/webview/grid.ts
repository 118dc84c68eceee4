/** Where a window's iterations lie on the page. They run like text: along a row, then down. */

import type { Point, SpaceWindow } from "../src/picture";
import { lineOf, svg } from "./dom";
import type { Box, Spot } from "./layout";

export const CELL = 30;
const NARROW_CELL = 26; // It leaves room for the lines of sibling loops.
const TOP = 50;
const DIGIT_WIDTH = 6.7; // of a tick
const LANE_MARGIN = 4;
const MAX_TICK_CHARACTERS = 4;

/** The values along one loop. Long ones are written as distances from the first. */
class Axis {
  readonly values: number[];
  readonly title: string;
  private readonly origin: number | undefined;

  constructor(
    name: string,
    values: number[],
    readonly isMarked = false,
    private readonly stride = 1,
  ) {
    this.values = [...new Set(values)].sort((a, b) => a - b);
    const isLong = values.some((value) => String(value).length > MAX_TICK_CHARACTERS);
    this.origin = isLong ? this.values[0] : undefined;
    this.title = isLong ? `${name} from ${this.origin ?? 0} →` : `${name} →`;
  }

  tick(value: number): string {
    return this.origin === undefined ? String(value) : `+${value - this.origin}`;
  }

  /** The places of the values before which some iterations are left out. */
  get gaps(): number[] {
    const isFar = (value: number, k: number) => value - (this.values[k - 1] ?? value) > this.stride;
    return this.values.flatMap((value, k) => (isFar(value, k) ? [k] : []));
  }

  get titleClass(): string {
    return this.isMarked ? "axis marked" : "axis";
  }

  get tickWidth(): number {
    return DIGIT_WIDTH * Math.max(0, ...this.values.map((value) => this.tick(value).length));
  }
}

export class Grid {
  readonly width: number;
  readonly height: number;
  /** The distance between two columns. */
  readonly pitch: number;
  private readonly columns: Axis;
  private readonly rows: Axis | undefined;
  /** Each value of the outer loop has a row for each sibling loop. */
  private readonly rowsPerValue: number;
  private readonly left: number;

  constructor(private readonly window: SpaceWindow) {
    const { axes, marked, strides, points, siblings } = window;
    const [rows, columns] = axes.map(
      (name, k) =>
        new Axis(
          name,
          points.map((point) => point[k] ?? 0),
          marked[k],
          strides[k],
        ),
    );
    this.columns = columns ?? rows ?? new Axis("", []);
    this.rows = columns && rows;
    this.rowsPerValue = siblings.length || 1;
    this.left = this.rows ? 42 + this.rows.tickWidth : CELL;
    const pitch = siblings.length > 0 ? NARROW_CELL : CELL;
    this.pitch = Math.max(pitch, this.columns.tickWidth + 6);
    const names = Math.max(0, ...siblings.map((loop) => lineOf(loop).length * DIGIT_WIDTH + 4));
    this.width = Math.max(this.right + names, this.left + this.columns.title.length * 7.3);
    const count = (this.rows?.values.length ?? 2) * this.rowsPerValue;
    this.height = Math.max(TOP + (count - 0.5) * CELL, TOP + (this.rows?.title.length ?? 0) * 7.3);
  }

  private get right(): number {
    return this.left + (Math.max(this.columns.values.length, 2) - 0.5) * this.pitch;
  }

  /** The column and the row. */
  cell([outer = 0, inner = 0, sibling = 0]: Point): Spot {
    if (!this.rows) return { x: this.columns.values.indexOf(outer), y: 0.5 };
    const y = this.rows.values.indexOf(outer) * this.rowsPerValue + sibling;
    return { x: this.columns.values.indexOf(inner), y };
  }

  spot(point: Point): Spot {
    const { x, y } = this.cell(point);
    return { x: this.left + x * this.pitch, y: TOP + y * CELL };
  }

  name(point: Point): string {
    const values = this.window.axes.map((axis, k) => `${axis} = ${point[k] ?? ""}`).join(", ");
    const sibling = this.window.siblings[point[2] ?? -1];
    return sibling ? `${values} at ${lineOf(sibling)}` : values;
  }

  /** The titles and the ticks of the axes, and the lines of sibling loops. */
  frame(): SVGElement[] {
    const { columns, rows, left } = this;
    const tick = (x: number, y: number, text: string, side = "") =>
      svg("text", { class: `tick ${side}`, x, y }, text);
    const gap = (d: string) => svg("path", { class: "gap", d });
    const top = [
      svg("text", { class: columns.titleClass, x: left - 4, y: 9 }, columns.title),
      ...columns.values.map((value, k) => tick(left + k * this.pitch, 26, columns.tick(value))),
      ...columns.gaps.map((k) => gap(`M${left + (k - 0.5) * this.pitch} 18V${this.height}`)),
    ];
    if (!rows) return top;
    const transform = `translate(10 ${TOP - 6}) rotate(90)`;
    const side = rows.values.flatMap((value, k) => {
      const y = TOP + k * this.rowsPerValue * CELL;
      const names = this.window.siblings.map((loop, row) =>
        tick(this.right, y + row * CELL, lineOf(loop), "after"),
      );
      const d = `M22 ${y - CELL / 2}H${this.width}`;
      const rule = k > 0 && names.length > 0 ? [svg("path", { class: "rule", d })] : [];
      return [tick(left - 18, y, rows.tick(value), "before"), ...names, ...rule];
    });
    const gaps = rows.gaps.map((k) =>
      gap(`M22 ${TOP + (k * this.rowsPerValue - 0.5) * CELL}H${this.right}`),
    );
    const title = svg("text", { class: rows.titleClass, transform }, rows.title);
    return [...top, title, ...side, ...gaps];
  }

  /** Whether a dashed line marks iterations that are left out. */
  get hasGap(): boolean {
    return [this.columns, this.rows].some((axis) => axis?.gaps.length);
  }

  /** A strip around each iteration of the loop at the cursor. A carried arrow leaves its strip. */
  lanes(): Box[] {
    const { columns, rows, pitch, rowsPerValue } = this;
    const around = (x: number, y: number, across: number, down: number): Box => ({
      x: this.left + (x - 0.5) * pitch + LANE_MARGIN,
      y: TOP + (y - 0.5) * CELL + LANE_MARGIN,
      width: across * pitch - 2 * LANE_MARGIN,
      height: down * CELL - 2 * LANE_MARGIN,
    });
    if (!rows) return [];
    if (rows.isMarked) {
      const { length } = columns.values;
      return rows.values.map((_, k) => around(0, k * rowsPerValue, length, rowsPerValue));
    }
    // Sibling loops share the columns, so a column is then no iteration of one loop.
    if (rowsPerValue > 1) return [];
    return columns.values.map((_, k) => around(k, 0, 1, rows.values.length));
  }
}

export function laneShapes(grid: Grid): SVGElement[] {
  const lanes = grid.lanes().map((box) => svg("rect", { class: "lane", ...box, rx: 4 }));
  return [svg("g", {}, ...lanes)];
}
