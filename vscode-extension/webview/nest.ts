/** The selected nest: its loops, a window of its iteration space, and its dependences. */

import type { Dependence, Nest, SpaceWindow } from "../src/picture";
import { highlights, html, jumping, lineOf, link } from "./dom";
import { spaceDrawing } from "./space";

const MEANINGS = {
  flow: "read after write",
  anti: "write after read",
  output: "write after write",
};

/** The user's choices outlast a redraw. */
const hiddenKinds = new Set<string>();
let chosenAxes = "";

export function nestSection(nest: Nest | null): HTMLElement {
  if (!nest) {
    const advice = "Click a nest, or put the cursor in one, to see its iterations.";
    return html("section", {}, html("p", { class: "notice" }, advice));
  }
  return html(
    "section",
    { class: "iterations" },
    html("h2", {}, link(nest), html("small", {}, lineOf(nest))),
    html("p", { class: "loops" }, ...nest.loops.map(loopChip)),
    nest.note && html("p", { class: "notice" }, nest.note),
    html(
      "div",
      { class: "columns" },
      nest.windows.length > 0 && figure(nest),
      nest.dependences.length > 0
        ? table(nest)
        : !nest.note && html("p", { class: "notice" }, "This nest has no memory dependences."),
    ),
  );
}

function loopChip(loop: Nest["loops"][number]): HTMLElement {
  return html("span", { class: `chip ${loop.nature}` }, link(loop), ` ${loop.nature}`);
}

function figure(nest: Nest): HTMLElement {
  const keyOf = (window: SpaceWindow): string => window.axes.join(" × ");
  const shown = nest.windows.find((window) => keyOf(window) === chosenAxes) ?? nest.windows[0];
  const element = html("figure");
  if (!shown) return element;
  const redraw = (focus: string): void => {
    const fresh = figure(nest);
    element.replaceWith(fresh);
    fresh.querySelector<HTMLElement>(focus)?.focus();
  };

  const options = nest.windows.map(keyOf).sort();
  const select = html("select", { "aria-label": "Loops to draw" }) as HTMLSelectElement;
  select.append(...options.map((key) => new Option(key, key, false, key === keyOf(shown))));
  select.addEventListener("change", () => {
    chosenAxes = select.value;
    redraw("select");
  });

  const kindOf = (arrow: { dependence: number }) =>
    nest.dependences[arrow.dependence]?.kind ?? "flow";
  const switches = Object.entries(MEANINGS)
    .filter(([kind]) => shown.arrows.some((arrow) => kindOf(arrow) === kind))
    .map(([kind, meaning]) => {
      const box = html("input", { type: "checkbox" }) as HTMLInputElement;
      box.checked = !hiddenKinds.has(kind);
      box.addEventListener("change", () => {
        hiddenKinds[box.checked ? "delete" : "add"](kind);
        redraw(`.${kind} input`);
      });
      return html("label", { class: kind, title: meaning }, box, kind);
    });

  const arrows = shown.arrows.filter((arrow) => !hiddenKinds.has(kindOf(arrow)));
  const held = shown.fixed.length ? `, at ${shown.fixed.join(", ")}` : "";
  const legend = shown.arrows.length
    ? "An arrow joins the nearest two that depend on each other."
    : "No arrow falls among them.";
  element.append(
    html("div", { class: "controls" }, options.length > 1 && select, ...switches),
    spaceDrawing({ ...shown, arrows }, nest.dependences),
    html("figcaption", {}, `The first iterations${held}. ${legend}`),
  );
  return element;
}

function table({ dependences }: Nest): HTMLElement {
  const heads = ["Kind", "Memref", "Lines", "Loop", "Distance"];
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, ...heads.map((head) => html("th", {}, head)))),
    html("tbody", {}, ...dependences.map(row)),
  );
}

function row(dependence: Dependence, index: number): HTMLElement {
  const { kind, memref, source, sink, carrier, distance, doubt } = dependence;
  const end = (place: Dependence["source"]): HTMLElement =>
    jumping(html("a", { title: place.label }, String(place.range.start.line + 1)), place.range);
  const element = html(
    "tr",
    {},
    html("td", { class: kind, title: doubt ?? MEANINGS[kind] }, doubt ? `possible ${kind}` : kind),
    html("td", { class: "code" }, memref),
    html("td", {}, end(source), " → ", end(sink)),
    html("td", { class: "code", title: "The loop that carries it" }, carrier ?? "–"),
    html("td", { class: "code" }, `(${distance.map(span).join(", ")})`),
  );
  highlights(element, () => document.querySelectorAll(`[data-dependence="${index}"]`));
  return element;
}

function span([least, greatest]: Dependence["distance"][number]): string {
  if (least === null) return greatest === null ? "any" : `≤${greatest}`;
  if (greatest === null) return `≥${least}`;
  return least === greatest ? String(least) : `${least}..${greatest}`;
}
