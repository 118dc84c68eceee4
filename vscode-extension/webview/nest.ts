/** The selected nest: its loops, a window of its iteration space, and its dependences. */

import type { Dependence, Nest, SpaceWindow } from "../src/picture";
import { type Child, highlights, html, jumping, lineOf, link } from "./dom";
import { heldValues, isCrowded, spaceDrawing, type Stroke, strokesOf } from "./space";
import { remember, state } from "./state";

const MEANINGS = {
  flow: "read after write",
  anti: "write after read",
  output: "write after write",
};

export function nestSection(nest: Nest | null): HTMLElement {
  if (!nest) {
    const advice = "Click a nest, or put the cursor in one, to see its iterations.";
    return html("section", { class: "hint" }, html("p", { class: "notice" }, advice));
  }
  return html(
    "section",
    { class: "iterations" },
    html(
      "h2",
      { class: "loops" },
      link({ ...nest, label: lineOf(nest) }),
      ...nest.loops.map(loopChip),
    ),
    nest.note && html("p", { class: "notice" }, nest.note),
    body(nest),
  );
}

function listing(nest: Nest): Child {
  if (nest.dependences.length > 0) return table(nest);
  return !nest.note && html("p", { class: "notice" }, "This nest has no memory dependences.");
}

function loopChip(loop: Nest["loops"][number]): HTMLElement {
  return html("span", { class: `chip ${loop.nature}` }, link(loop), ` ${loop.nature}`);
}

/** The kinds to open on: the first that there is, and those that add to it without crowding it. */
function tellingKinds(window: SpaceWindow, strokes: Stroke[]): string[] {
  let shown: Stroke[] = [];
  for (const kind of Object.keys(MEANINGS)) {
    const joined = new Set(shown.map(({ from, to }) => String([from, to])));
    const more = strokes.filter((stroke) => stroke.kind === kind);
    const addsPairs = more.some(({ from, to }) => !joined.has(String([from, to])));
    const fits = shown.length === 0 || !isCrowded(window, [...shown, ...more]);
    if (addsPairs && fits) shown = [...shown, ...more];
  }
  return [...new Set(shown.map((stroke) => stroke.kind))];
}

/** The drawing and the table, under the controls that choose what is drawn. */
function body(nest: Nest): HTMLElement {
  const keyOf = (window: SpaceWindow): string => window.axes.join(" × ");
  const name = String([nest.range.start.line, ...nest.windows.map(keyOf).sort()]);
  const choices = state.choices?.nest === name ? state.choices : { nest: name };
  const shown = nest.windows.find((window) => keyOf(window) === choices.axes) ?? nest.windows[0];
  if (!shown) return html("div", {}, listing(nest));
  const element = html("div");
  const choose = (axes: string, kinds: string[] | undefined, focus: string): void => {
    remember({ choices: { nest: name, axes, kinds } });
    const fresh = body(nest);
    element.replaceWith(fresh);
    fresh.querySelector<HTMLElement>(focus)?.focus();
  };

  const options = nest.windows.map(keyOf).sort();
  const select = html("select", { "aria-label": "Loops to draw" }) as HTMLSelectElement;
  select.append(...options.map((key) => new Option(key, key, false, key === keyOf(shown))));
  select.addEventListener("change", () => {
    choose(select.value, undefined, "select");
  });

  const all = strokesOf(shown.arrows, nest.dependences);
  const kinds = choices.kinds ?? tellingKinds(shown, all);
  const switches = Object.entries(MEANINGS)
    .filter(([kind]) => all.some((stroke) => stroke.kind === kind))
    .map(([kind, meaning]) => {
      const box = html("input", { type: "checkbox" }) as HTMLInputElement;
      box.checked = kinds.includes(kind);
      box.addEventListener("change", () => {
        const others = kinds.filter((other) => other !== kind);
        choose(keyOf(shown), box.checked ? [...others, kind] : others, `.${kind} input`);
      });
      return html("label", { class: kind, title: meaning }, box, kind);
    });

  const strokes = all.filter((stroke) => kinds.includes(stroke.kind));
  const drawing = spaceDrawing(shown, strokes, nest.dependences);
  const figure = html("figure", {}, drawing, html("figcaption", {}, caption(shown, strokes)));
  element.append(
    html("div", { class: "controls" }, options.length > 1 && select, ...switches),
    html("div", { class: "columns" }, figure, listing(nest)),
  );
  return element;
}

function caption(window: SpaceWindow, strokes: Stroke[]): string {
  const start = `The first iterations${heldValues(window)}.`;
  if (window.arrows.length === 0) return `${start} None depends on another.`;
  if (isCrowded(window, strokes)) return `${start} One shows all its arrows; point at any other.`;
  return `${start} Point at one to see its arrows alone.`;
}

function table({ dependences }: Nest): HTMLElement {
  const heads = ["Kind", "Memref", "Lines", "Loop", "Distance"];
  const head = html("thead", {}, html("tr", {}, ...heads.map((name) => html("th", {}, name))));
  const rows = html("tbody", {}, ...dependences.map(row));
  return html("div", { class: "dependences" }, html("table", {}, head, rows));
}

function row(dependence: Dependence, index: number): HTMLElement {
  const { kind, meaning, memref, source, sink, carrier, distance, doubt } = dependence;
  const end = (place: Dependence["source"]): HTMLElement =>
    jumping(
      html("a", { title: place.label }, String(place.range.start.line + 1)),
      place.range,
      true,
    );
  const element = html(
    "tr",
    {},
    html("td", { class: kind, title: doubt ?? meaning }, doubt ? `possible ${kind}` : kind),
    html("td", { class: "code" }, memref),
    html("td", {}, end(source), " → ", end(sink)),
    html("td", { class: "code", title: "The loop that carries it" }, carrier ?? "–"),
    html("td", { class: "code" }, `(${distance.map(span).join(", ")})`),
  );
  highlights(element, () => document.querySelectorAll(`[data-dependences~="${index}"]`));
  return element;
}

function span([least, greatest]: Dependence["distance"][number]): string {
  if (least === null) return greatest === null ? "any" : `≤${greatest}`;
  if (greatest === null) return `≥${least}`;
  return least === greatest ? String(least) : `${least}..${greatest}`;
}
