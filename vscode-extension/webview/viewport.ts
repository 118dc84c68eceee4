/** A frame in which a drawing can be fitted, zoomed and dragged. */

import { html, pressable, svg } from "./dom";
import { type Box, fittingScale, type Size, type Spot } from "./layout";
import { remember, state } from "./state";

export const MAX_FITTED_SCALE = 1.15;
const [MIN_SCALE, MAX_SCALE, ZOOM_STEP] = [0.1, 3, 1.3];
const DRAG_THRESHOLD = 4; // a shorter move is a click
const KEY_STEP = 40;

export class Viewport {
  readonly element: HTMLElement;
  private readonly content = svg("g");
  private size: Size = { width: 1, height: 1 };

  constructor(label: string) {
    const canvas = svg("svg", { role: "group", "aria-label": label, tabindex: 0 }, this.content);
    const button = (text: string, name: string, action: () => void) =>
      pressable(html("span", { title: name, "aria-label": name }, text), action);
    const tools = html(
      "div",
      { class: "tools" },
      button("−", "Zoom out", this.zoom.bind(this, 1 / ZOOM_STEP, undefined)),
      button("+", "Zoom in", this.zoom.bind(this, ZOOM_STEP, undefined)),
      button("Fit", "Fit the graph", this.move.bind(this, undefined)),
    );
    this.element = html("div", { class: "graph" }, canvas, tools);
    this.listen(canvas);
    new ResizeObserver(() => {
      this.move(state.view);
    }).observe(this.element);
  }

  get frame(): Size {
    return { width: this.element.clientWidth || 1, height: this.element.clientHeight || 1 };
  }

  show(size: Size, children: SVGElement[]): void {
    this.size = size;
    this.content.replaceChildren(...children);
    this.move(state.view);
  }

  /** Brings a box into view, if the user's zoom has left it outside. */
  reveal({ x, y, width, height }: Box): void {
    const { frame } = this;
    const { scale, ...view } = this.view();
    const [left, top] = [view.x + x * scale, view.y + y * scale];
    const [right, bottom] = [left + width * scale, top + height * scale];
    if (left >= 0 && top >= 0 && right <= frame.width && bottom <= frame.height) return;
    this.pan((frame.width - left - right) / 2, (frame.height - top - bottom) / 2);
  }

  /** The user's view or, until they choose one, the one that fits. */
  private view(): Spot & { scale: number } {
    const { frame, size } = this;
    const scale = Math.min(fittingScale(size, frame), MAX_FITTED_SCALE);
    const [x, y] = [frame.width - size.width * scale, frame.height - size.height * scale];
    return state.view ?? { scale, x: x / 2, y: y / 2 };
  }

  private move(view: typeof state.view): void {
    remember({ view });
    const { x, y, scale } = this.view();
    this.content.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  private pan(right: number, down: number): void {
    const { x, y, scale } = this.view();
    this.move({ scale, x: x + right, y: y + down });
  }

  private zoom(factor: number, around: Spot | undefined): void {
    const { x, y } = around ?? { x: this.frame.width / 2, y: this.frame.height / 2 };
    const view = this.view();
    const scale = Math.min(Math.max(view.scale * factor, MIN_SCALE), MAX_SCALE);
    const growth = scale / view.scale;
    this.move({ scale, x: x - (x - view.x) * growth, y: y - (y - view.y) * growth });
  }

  private listen(canvas: SVGElement): void {
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), { x: event.clientX - left, y: event.clientY - top });
    });
    let last: Spot | undefined;
    canvas.addEventListener("pointerdown", ({ x, y }) => (last = { x, y }));
    canvas.addEventListener("pointermove", ({ x, y, buttons, pointerId }) => {
      if (!last || buttons !== 1) return;
      const isClick = Math.hypot(x - last.x, y - last.y) < DRAG_THRESHOLD;
      if (isClick && !canvas.hasPointerCapture(pointerId)) return;
      canvas.setPointerCapture(pointerId); // which also keeps the drag from clicking a node
      this.pan(x - last.x, y - last.y);
      last = { x, y };
    });
    canvas.addEventListener("pointerup", () => (last = undefined));
    const keys: Record<string, (() => void) | undefined> = {
      "+": this.zoom.bind(this, ZOOM_STEP, undefined),
      "-": this.zoom.bind(this, 1 / ZOOM_STEP, undefined),
      "0": this.move.bind(this, undefined),
      ArrowLeft: this.pan.bind(this, KEY_STEP, 0),
      ArrowRight: this.pan.bind(this, -KEY_STEP, 0),
      ArrowUp: this.pan.bind(this, 0, KEY_STEP),
      ArrowDown: this.pan.bind(this, 0, -KEY_STEP),
    };
    canvas.addEventListener("keydown", ({ key }) => keys[key]?.());
  }
}
