/** A frame in which a drawing can be zoomed and dragged, and that shows where it continues. */

import { html, pressable, svg } from "./dom";
import { type Box, centreOf, type Size, type Spot } from "./layout";
import { remember, state } from "./state";

/** The smallest text of the graph is 11px at this scale. */
const LEGIBLE_SCALE = 1;
export const MAX_FITTED_SCALE = 1.15;
const [MIN_SCALE, MAX_SCALE, ZOOM_STEP] = [0.1, 3, 1.3];
const DRAG_THRESHOLD = 4; // a shorter move is a click
const KEY_STEP = 40;
const PAGE_SHARE = 0.7; // of the frame, by which a click on a side's button moves
const SIDES = [
  { name: "above", arrow: "↑", x: 0, y: -1 },
  { name: "below", arrow: "↓", x: 0, y: 1 },
  { name: "left", arrow: "←", x: -1, y: 0 },
  { name: "right", arrow: "→", x: 1, y: 0 },
] as const;
type Side = (typeof SIDES)[number];

export interface Scene extends Size {
  shapes: SVGElement[];
  boxes: Box[];
  /** The box that has to be in view. */
  anchor: Box | undefined;
  /** Links to what lies past the ends of the drawing. */
  beyond: Partial<Record<Side["name"], HTMLElement>>;
}

export class Viewport {
  readonly element: HTMLElement;
  private readonly content = svg("g");
  private readonly sides = html("div");
  private scene: Scene | undefined;
  private offset: Spot = { x: 0, y: 0 };
  /** Whether the user has moved the drawing since it was last centred. */
  private isMoved = false;

  constructor(label: string) {
    const canvas = svg("svg", { role: "group", "aria-label": label, tabindex: 0 }, this.content);
    const button = (text: string, name: string, action: () => void) =>
      pressable(html("span", { title: name, "aria-label": name }, text), action);
    const tools = html(
      "div",
      { class: "tools" },
      button("−", "Zoom out", this.zoom.bind(this, 1 / ZOOM_STEP, undefined)),
      button("+", "Zoom in", this.zoom.bind(this, ZOOM_STEP, undefined)),
      button("Reset", "Reset the view", this.reset.bind(this)),
    );
    this.element = html("div", { class: "graph" }, canvas, tools, this.sides);
    this.listen(canvas);
    new ResizeObserver(() => {
      if (this.isMoved) this.moveTo(this.offset);
      else if (this.element.isConnected) this.centre();
    }).observe(this.element);
  }

  get frame(): Size {
    return { width: this.element.clientWidth || 1, height: this.element.clientHeight || 1 };
  }

  /** The user's zoom or, until they choose one, the scale that fits if its text is legible. */
  private get scale(): number {
    const fitting = this.scene ? fittingScale(this.scene, this.frame) : 1;
    return state.zoom ?? clamp(fitting, LEGIBLE_SCALE, MAX_FITTED_SCALE);
  }

  /** Centres on a new anchor. With `holdsStill` it moves only if that is out of view. */
  show(scene: Scene, holdsStill: boolean): void {
    const isSameAnchor = scene.anchor === this.scene?.anchor;
    this.scene = scene;
    this.content.replaceChildren(...scene.shapes);
    const { anchor } = scene;
    const isInView = !anchor || !SIDES.some((side) => this.isPast(anchor, side));
    this.isMoved = isInView && (holdsStill || (isSameAnchor && this.isMoved));
    if (this.isMoved) this.moveTo(this.offset);
    else this.centre();
  }

  private reset(): void {
    remember({ zoom: undefined });
    this.isMoved = false;
    this.centre();
  }

  private centre(): void {
    const { frame, scale } = this;
    const { x, y } = this.scene?.anchor ? centreOf(this.scene.anchor) : { x: 0, y: 0 };
    this.moveTo(this.filling({ x: frame.width / 2 - x * scale, y: frame.height / 2 - y * scale }));
  }

  /** The nearest offset that leaves no part of the frame empty while another part is hidden. */
  private filling({ x, y }: Spot): Spot {
    const along = (offset: number, side: keyof Size): number => {
      const spare = this.frame[side] - (this.scene?.[side] ?? 0) * this.scale;
      return spare >= 0 ? spare / 2 : clamp(offset, spare, 0);
    };
    return { x: along(x, "width"), y: along(y, "height") };
  }

  private isPast({ x, y, width, height }: Box, side: Side): boolean {
    const { frame, offset, scale } = this;
    return {
      above: offset.y + y * scale < 0,
      below: offset.y + (y + height) * scale > frame.height,
      left: offset.x + x * scale < 0,
      right: offset.x + (x + width) * scale > frame.width,
    }[side.name];
  }

  private moveTo(offset: Spot): void {
    this.offset = offset;
    this.content.setAttribute(
      "transform",
      `translate(${offset.x} ${offset.y}) scale(${this.scale})`,
    );
    this.sides.replaceChildren(...SIDES.flatMap((side) => this.signFor(side) ?? []));
  }

  /** Counts the boxes that one side of the frame hides, on a button that moves towards them. */
  private signFor(side: Side): HTMLElement | undefined {
    // A box in a corner counts once, as above or below.
    const sideOf = (box: Box) => SIDES.find((each) => this.isPast(box, each));
    const count = this.scene?.boxes.filter((box) => sideOf(box) === side).length;
    const { width, height } = this.frame;
    const turnPage = (): void => {
      const x = this.offset.x - side.x * width * PAGE_SHARE;
      const y = this.offset.y - side.y * height * PAGE_SHARE;
      this.isMoved = true;
      this.moveTo(this.filling({ x, y }));
    };
    const sign = count
      ? pressable(html("span", {}, `${side.arrow} ${count} more`), turnPage)
      : this.scene?.beyond[side.name];
    sign?.classList.add("more", side.name);
    return sign;
  }

  private pan(right: number, down: number): void {
    this.isMoved = true;
    this.moveTo({ x: this.offset.x + right, y: this.offset.y + down });
  }

  private zoom(factor: number, around: Spot | undefined): void {
    const { x, y } = around ?? { x: this.frame.width / 2, y: this.frame.height / 2 };
    const before = this.scale;
    remember({ zoom: clamp(before * factor, MIN_SCALE, MAX_SCALE) });
    const growth = this.scale / before - 1;
    if (around || this.isMoved)
      this.pan((this.offset.x - x) * growth, (this.offset.y - y) * growth);
    else this.centre();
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
      "0": this.reset.bind(this),
      ArrowLeft: this.pan.bind(this, KEY_STEP, 0),
      ArrowRight: this.pan.bind(this, -KEY_STEP, 0),
      ArrowUp: this.pan.bind(this, 0, KEY_STEP),
      ArrowDown: this.pan.bind(this, 0, -KEY_STEP),
    };
    canvas.addEventListener("keydown", ({ key }) => keys[key]?.());
  }
}

function fittingScale(content: Size, frame: Size): number {
  return Math.min(frame.width / content.width, frame.height / content.height);
}

function clamp(value: number, least: number, greatest: number): number {
  return Math.min(Math.max(value, least), greatest);
}
