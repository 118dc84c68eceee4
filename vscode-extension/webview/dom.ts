/** Builds elements. Strings become text nodes, so nothing is ever parsed as markup. */

import type { Kept, Place, Range } from "../src/picture";
import { send } from "./state";

type Attributes = Record<string, string | number>;
export type Child = Node | string | false | null | undefined;

function filled<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Runs `action` on a click, Enter or Space. */
export function pressable<E extends HTMLElement | SVGElement>(element: E, action: () => void): E {
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes((event as KeyboardEvent).key)) return;
    event.preventDefault();
    action();
  });
  return element;
}

/** Makes the element move the cursor to `range`. */
export function jumping<E extends HTMLElement | SVGElement>(
  element: E,
  range: Range,
  keeps: Kept = "graph",
): E {
  return pressable(element, () => {
    send({ reveal: range, keeps });
  });
}

export function link({ label, range }: Place): HTMLElement {
  return jumping(html("a", {}, label), range);
}

export function lineOf({ range }: Place): string {
  return `line ${range.start.line + 1}`;
}

/** Keeps a line from breaking inside `%i = 0` or `line 7`. */
export function unbroken(text: string): string {
  return text.replaceAll(" = ", "\u00a0=\u00a0").replaceAll("(line ", "(line\u00a0");
}

/** Arrowheads, in two sizes for each class: a marker cannot take the colour of its line. */
export function arrowheads(...classes: string[]): SVGElement {
  const shape = { viewBox: "0 0 8 8", refY: 4, orient: "auto-start-reverse" };
  const sizes = {
    head: { markerWidth: 7, markerHeight: 7, refX: 7 },
    "large-head": { markerWidth: 12, markerHeight: 12, refX: 5 },
  };
  const heads = classes.flatMap((name) =>
    Object.entries(sizes).map(([prefix, size]) =>
      svg(
        "marker",
        { id: `${prefix}-${name}`, class: name, markerUnits: "userSpaceOnUse", ...shape, ...size },
        svg("path", { d: "M0 0L8 4L0 8z" }),
      ),
    ),
  );
  return svg("defs", {}, ...heads);
}

/** Marks `others` while the pointer or the focus is on `element`. */
export function highlights(element: Element, others: () => Iterable<Element>): void {
  for (const name of ["pointerenter", "focusin", "pointerleave", "focusout"]) {
    const isOn = name === "pointerenter" || name === "focusin";
    element.addEventListener(name, () => {
      for (const other of others()) other.classList.toggle("lit", isOn);
    });
  }
}
