/** The table of a nest's dependences, in groups by the loop that carries them. */

import type { Dependence, Nest } from "../src/picture";
import { highlights, html, jumping } from "./dom";

const HEADS = ["Kind", "Memref", "Lines", "Distance"];

export function dependenceTable(nest: Nest): HTMLElement {
  const groups = new Map<string | null, HTMLElement>();
  for (const [index, dependence] of nest.dependences.entries()) {
    const group = groups.get(dependence.carrier) ?? groupOf(dependence.carrier, nest);
    groups.set(dependence.carrier, group);
    group.append(row(dependence, index));
  }
  const head = html("thead", {}, html("tr", {}, ...HEADS.map((name) => html("th", {}, name))));
  return html("table", {}, head, ...groups.values());
}

function groupOf(carrier: string | null, nest: Nest): HTMLElement {
  const isOwn = carrier !== null && nest.carriers.includes(carrier);
  const title = carrier ? `Carried by ${carrier}` : "Within one iteration";
  const heading = html("th", { colspan: HEADS.length, scope: "rowgroup" }, title);
  return html("tbody", { class: isOwn ? "marked" : "" }, html("tr", {}, heading));
}

function row(dependence: Dependence, index: number): HTMLElement {
  const { kind, meaning, memref, source, sink, distance, doubt } = dependence;
  const end = (place: Dependence["source"]): HTMLElement =>
    jumping(
      html("a", { title: place.label }, String(place.range.start.line + 1)),
      place.range,
      "nest",
    );
  const element = html(
    "tr",
    {},
    html("td", { class: kind, title: doubt ?? meaning }, doubt ? `possible ${kind}` : kind),
    html("td", { class: "code" }, memref),
    html("td", {}, end(source), "\u00a0→\u00a0", end(sink)),
    html("td", {}, `(${distance.map(span).join(", ")})`),
  );
  highlights(element, () => document.querySelectorAll(`[data-dependences~="${index}"]`));
  return element;
}

function span([least, greatest]: Dependence["distance"][number]): string {
  if (least === null) return greatest === null ? "any" : `≤${greatest}`;
  if (greatest === null) return `≥${least}`;
  return least === greatest ? String(least) : `${least}..${greatest}`;
}
