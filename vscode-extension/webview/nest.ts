/** The loop at the cursor: its verdict, a window of its iterations, and its nest's dependences. */

import type { LoopWindow, Nest } from "../src/picture";
import { type Child, html, lineOf, link, unbroken } from "./dom";
import { Grid, laneShapes } from "./grid";
import { heldValues, isCrowded, spaceDrawing, type Stroke, strokesOf } from "./space";
import { type Choices, remember, state } from "./state";
import { dependenceTable } from "./table";

const MEANINGS = {
  flow: "read after write",
  anti: "write after read",
  output: "write after write",
};

export function nestSection(nest: Nest | null): HTMLElement {
  if (!nest) {
    const advice = "Click a nest, or put the cursor in a loop, to see whether it is parallel.";
    return html("section", { class: "hint" }, html("p", { class: "notice" }, advice));
  }
  // Choices last only while the cursor stays in the loop, so that each loop opens on its lead.
  const loop = String([lineOf(nest), ...nest.windows.map((window) => window.title)]);
  if (state.choices?.loop !== loop) remember({ choices: { loop } });
  const choices = state.choices ?? { loop };
  const shown = nest.windows.find((window) => window.title === choices.title) ?? nest.windows[0];
  const section = html(
    "section",
    { class: "iterations" },
    html(
      "h2",
      { class: "loops" },
      link({ ...nest, label: lineOf(nest) }),
      ...nest.loops.map(loopChip),
    ),
    verdict(nest, shown),
    nest.note && html("p", { class: "notice" }, nest.note),
  );
  const choose = (change: Partial<Choices>, focus: string): void => {
    remember({ choices: { ...choices, ...change } });
    const fresh = nestSection(nest);
    section.replaceWith(fresh);
    fresh.querySelector<HTMLElement>(focus)?.focus();
  };
  section.append(...(shown ? body(nest, shown, choose) : [html("div", {}, listing(nest))]));
  return section;
}

function loopChip(loop: Nest["loops"][number]): HTMLElement {
  const attributes = { class: `chip ${loop.nature} ${loop.marked ? "marked" : ""}` };
  return html("span", attributes, link(loop), ` ${loop.nature}`);
}

function verdict(nest: Nest, shown: LoopWindow | undefined): Child {
  if (!nest.claim) return null;
  const claim = html("strong", {}, `${nest.label} ${nest.claim}`);
  const reason = unbroken(shown?.reason ?? nest.reason ?? "");
  return html("p", { class: `verdict ${nest.nature}` }, claim, `: ${reason}`);
}

function listing(nest: Nest): Child {
  if (nest.dependences.length > 0) return dependenceTable(nest);
  return !nest.note && html("p", { class: "notice" }, "This nest has no memory dependences.");
}

/** The kinds to open on: the lead's, and those that add to it without crowding it. */
function tellingKinds(window: LoopWindow, strokes: Stroke[]): string[] {
  const lead = strokes.filter((stroke) => stroke.isExample).map((stroke) => stroke.kind);
  let shown: Stroke[] = [];
  for (const kind of new Set([...lead, ...Object.keys(MEANINGS)])) {
    const joined = new Set(shown.map(({ from, to }) => String([from, to])));
    const more = strokes.filter((stroke) => stroke.kind === kind);
    const addsPairs = more.some(({ from, to }) => !joined.has(String([from, to])));
    const fits = shown.length === 0 || !isCrowded(window, [...shown, ...more]);
    if (addsPairs && fits) shown = [...shown, ...more];
  }
  return [...new Set(shown.map((stroke) => stroke.kind))];
}

/** The drawing, and beside it the table under the controls that choose what is drawn. */
function body(
  nest: Nest,
  shown: LoopWindow,
  choose: (change: Partial<Choices>, focus: string) => void,
): HTMLElement[] {
  const titles = nest.windows.map((window) => window.title);
  const select = html("select", { "aria-label": "Loops to draw" }) as HTMLSelectElement;
  select.append(...titles.map((title) => new Option(title, title, false, title === shown.title)));
  select.addEventListener("change", () => {
    choose({ title: select.value, kinds: undefined }, "select");
  });

  const all = strokesOf(shown.arrows, nest.dependences, {
    carriers: nest.carriers,
    example: shown.example,
  });
  const kinds = state.choices?.kinds ?? tellingKinds(shown, all);
  const switches = Object.entries(MEANINGS)
    .filter(([kind]) => all.some((stroke) => stroke.kind === kind))
    .map(([kind, meaning]) => {
      const box = html("input", { type: "checkbox" }) as HTMLInputElement;
      box.checked = kinds.includes(kind);
      box.addEventListener("change", () => {
        const others = kinds.filter((other) => other !== kind);
        choose({ kinds: box.checked ? [...others, kind] : others }, `.${kind} input`);
      });
      return html("label", { class: kind, title: meaning }, box, kind);
    });

  const strokes = all.filter((stroke) => kinds.includes(stroke.kind));
  const drawing = spaceDrawing(shown, strokes, nest.dependences, laneShapes);
  const ticks = html("div", { class: "kinds" }, ...switches);
  const controls = html("div", { class: "controls" }, titles.length > 1 && select, ticks);
  const beside = html("div", { class: "dependences" }, controls, listing(nest));
  return [
    html("p", { class: "caption" }, caption(nest, shown, strokes, drawing)),
    html("div", { class: "columns" }, drawing, beside),
  ];
}

function caption(nest: Nest, window: LoopWindow, strokes: Stroke[], drawing: Element): string {
  const sentences = [
    `Each dot is an iteration${heldValues(window)}.`,
    new Grid(window).hasGap && "Some are left out at the dashed line.",
    window.arrows.length === 0 && "No dependence joins them.",
    strokes.some((stroke) => stroke.isExample) && "The thick arrow is the one described.",
    strokes.some((stroke) => stroke.isAside) && `Pale arrows are not carried by ${nest.label}.`,
    drawing.matches(".thinned") && "Point at a dot to see all its arrows.",
  ];
  return sentences.filter(Boolean).join(" ");
}
