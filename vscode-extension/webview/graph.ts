/** The graph of nests and buffers, and the reason behind one of its marks. */

import type { GraphEdge, GraphNode, Pair, Picture, Place } from "../src/picture";
import { arrowheads, highlights, html, jumping, lineOf, link, pressable, svg } from "./dom";
import { type Box, centreOf, type Edge, type Layout, layOut, type Size, type Spot } from "./layout";
import { MAX_FITTED_SCALE, Viewport } from "./viewport";

type Line = GraphEdge & { id: string; heads: string[] };

const MAX_CHARACTERS = 34;
const CHARACTER_WIDTH = 7.3; // of the 12px fixed-width font in panel.css
const BADGE = { width: 66, height: 18 };
const MIN_HEIGHT = 140;
const CORNER = 5;
const LEGENDS = {
  nest: "A loop nest: its trip counts → what it writes",
  op: "An op that touches memory",
  buffer: "A buffer, and its type",
};
const NOWHERE: Box = { x: 0, y: 0, width: 0, height: 0 };

export class GraphSection {
  private readonly heading = html("h2");
  private readonly viewport = new Viewport("Nests and the buffers that they read and write");
  private readonly reason = html("div", { class: "reason", "aria-live": "polite" });
  readonly element = html(
    "section",
    { class: "nests" },
    this.heading,
    this.viewport.element,
    this.reason,
  );
  /** The last layout, with what it was made for: most pictures only select another nest. */
  private placed: { shape: string; layout: Promise<Layout> } | undefined;
  private drawn: Layout | undefined;

  /** After a click in the panel, `holdsStill` keeps the graph from moving under the pointer. */
  async draw(picture: Picture, holdsStill: boolean): Promise<void> {
    const { nodes, pairs } = picture;
    this.heading.replaceChildren(link(picture.function), html("small", {}, picture.scope));
    const nearest = nearestPair(pairs, nodes);
    this.explain(nearest, nodes);

    const lines = linesOf(nodes, picture.edges);
    const layout = await this.layoutFor(nodes, lines, pairs);
    const { boxes, routes, ...size } = layout;
    // The room that the graph does not need goes to the table below it.
    this.element.style.removeProperty("--needed");
    const spare = this.viewport.frame.height - Math.max(size.height * MAX_FITTED_SCALE, MIN_HEIGHT);
    if (spare > 0)
      this.element.style.setProperty("--needed", `${this.element.offsetHeight - spare}px`);
    const box = (id: string): Box => boxes.get(id) ?? NOWHERE;
    const path = (id: string): string => rounded(routes.get(id) ?? []);
    const mark = (pair: Pair): SVGElement => {
      const d = halvesOf(pair).map((half) => path(half.id));
      return pairMark(pair, d.join(""), box(idOf(pair)), this.explain.bind(this, pair, nodes));
    };
    const shapes = [
      arrowheads("access"),
      ...lines.map(({ id, from, to, heads }) =>
        svg("path", {
          class: ["access", ...heads].join(" "),
          "data-ends": `${from} ${to}`,
          d: path(id),
        }),
      ),
      ...pairs.map(mark),
      ...nodes.map((node) => nodeShape(node, box(node.id))),
    ];
    const anchor = nodes.find((node) => node.selected) ?? nodes[0];
    const scene = {
      ...size,
      shapes,
      boxes: nodes.map((node) => box(node.id)),
      anchor: anchor && box(anchor.id),
      beyond: {
        above: continuation("↑", picture.earlier),
        below: continuation("↓", picture.later),
      },
    };
    this.viewport.show(scene, holdsStill && layout === this.drawn);
    this.drawn = layout;
    this.explain(nearest, nodes);
  }

  private explain(pair: Pair | undefined, nodes: GraphNode[]): void {
    this.reason.replaceChildren(...(pair ? [reasonText(pair, nodes)] : []));
    for (const mark of this.element.querySelectorAll<SVGElement>(".pair")) {
      mark.classList.toggle("explained", mark.dataset.id === (pair && idOf(pair)));
    }
  }

  private layoutFor(nodes: GraphNode[], lines: Line[], pairs: Pair[]): Promise<Layout> {
    const boxes = nodes.map((node) => ({ id: node.id, ...sizeOf(node) }));
    boxes.push(...pairs.map((pair) => ({ id: idOf(pair), ...BADGE })));
    const marks = [...pairs.flatMap(halvesOf), ...orderingsOf(nodes, lines, pairs)];
    const shape = JSON.stringify([nodes.map((node) => node.label), boxes, lines, marks]);
    if (this.placed?.shape !== shape) {
      this.placed = { shape, layout: layOut(boxes, [...lines, ...marks]) };
    }
    return this.placed.layout;
  }
}

function idOf(pair: Pair): string {
  return `${pair.first} with ${pair.second}`;
}

/** A badge is laid out as a node, so that it stands on its line and clear of all others. */
function halvesOf(pair: Pair): Edge[] {
  const badge = idOf(pair);
  return [
    { id: `to ${badge}`, from: pair.first, to: badge },
    { id: `from ${badge}`, from: badge, to: pair.second },
  ];
}

/** The pair that a selected nest ends, as a finding on it would name, or else one that it starts. */
function nearestPair(pairs: Pair[], nodes: GraphNode[]): Pair | undefined {
  const selected = new Set(nodes.filter((node) => node.selected).map((node) => node.id));
  return (
    pairs.find((pair) => selected.has(pair.second)) ??
    pairs.find((pair) => selected.has(pair.first)) ??
    (selected.size === 0 ? pairs[0] : undefined)
  );
}

function verdict(pair: Pair): string {
  return pair.fusable ? "fusable" : "blocked";
}

function badgeText(pair: Pair): string {
  return `${pair.fusable ? "✓" : "✕"} ${verdict(pair)}`;
}

function reasonText(pair: Pair, nodes: GraphNode[]): HTMLElement {
  const [first, second] = [pair.first, pair.second].map((id) =>
    nodes.find((node) => node.id === id),
  );
  const place = (node?: GraphNode) => node && link({ label: lineOf(node), range: node.range });
  return html(
    "p",
    { class: verdict(pair) },
    ...[html("strong", {}, badgeText(pair)), " ", place(first), " and ", place(second), ": "],
    pair.reason,
  );
}

/**
 * One line for each nest and buffer, whichever ways the data moves. Only a buffer's first writer
 * stands above it, so the layout meets no cycle. Edges come in the order of the nests.
 */
function linesOf(nodes: GraphNode[], edges: GraphEdge[]): Line[] {
  const buffers = new Set(nodes.filter((node) => node.kind === "buffer").map((node) => node.id));
  const placed = new Set<string>();
  const lines = new Map<string, Line>();
  for (const edge of edges) {
    const [buffer, nest] = buffers.has(edge.from) ? [edge.from, edge.to] : [edge.to, edge.from];
    const id = `${buffer} ${nest}`;
    const ends = placed.has(buffer) ? { from: buffer, to: nest } : edge;
    const line = lines.get(id) ?? { ...ends, id, heads: [] };
    line.heads.push(line.to === edge.to ? "down" : "up");
    lines.set(id, line);
    placed.add(buffer);
  }
  return [...lines.values()];
}

/** Edges that are not drawn. They keep a nest below the last one that wrote what it touches. */
function orderingsOf(nodes: GraphNode[], lines: Line[], pairs: Pair[]): Edge[] {
  const buffers = new Set(nodes.filter((node) => node.kind === "buffer").map((node) => node.id));
  const paired = new Set(pairs.map(({ first, second }) => `${first} before ${second}`));
  const rewriters = new Map<string, string>();
  const orderings = new Map<string, Edge>();
  // A buffer's first writer is above it, and so above all that follows.
  for (const { from: buffer, to, heads } of lines.filter((line) => buffers.has(line.from))) {
    const from = rewriters.get(buffer);
    const id = `${from ?? ""} before ${to}`;
    if (from && !paired.has(id)) orderings.set(id, { id, from, to });
    if (heads.includes("up")) rewriters.set(buffer, to);
  }
  return [...orderings.values()];
}

/** Cuts the middle: a nest's label ends in what it writes. */
function shortened(text: string): string {
  const half = MAX_CHARACTERS / 2;
  return text.length > MAX_CHARACTERS ? `${text.slice(0, half - 1)}…${text.slice(-half)}` : text;
}

function sizeOf({ label, detail }: GraphNode): Size {
  const characters = Math.max(shortened(label).length, shortened(detail).length * (11 / 12));
  return { width: characters * CHARACTER_WIDTH + 16, height: 32 };
}

/** Leads to a nest that the graph leaves out, and draws the graph around that. */
function continuation(arrow: string, nest: Place | null): HTMLElement | undefined {
  if (!nest) return undefined;
  const sign = html("span", { title: nest.label }, `${arrow} continues at ${lineOf(nest)}`);
  return jumping(sign, nest.range, "nothing");
}

function nodeShape(node: GraphNode, box: Box): SVGElement {
  const { x, y } = centreOf(box);
  const shape = svg(
    "g",
    { class: `node ${node.kind} ${node.selected ? "selected" : ""}`, "data-id": node.id },
    svg("title", {}, `${node.label}\n${node.detail}\n${LEGENDS[node.kind]}`),
    svg("rect", { ...box, rx: node.kind === "buffer" ? 12 : 2 }),
    svg("text", { x, y: y - 7 }, shortened(node.label)),
    svg("text", { x, y: y + 7, class: "detail" }, shortened(node.detail)),
  );
  highlights(shape, () => document.querySelectorAll(`.access[data-ends~="${node.id}"]`));
  return jumping(shape, node.range, node.kind === "buffer" ? "nest" : "graph");
}

function pairMark(pair: Pair, d: string, box: Box, explain: () => void): SVGElement {
  const badge = svg(
    "g",
    { class: "badge" },
    svg("title", {}, pair.reason),
    svg("rect", { ...box, rx: 3 }),
    svg("text", { ...centreOf(box) }, badgeText(pair)),
  );
  const line = svg("path", { d, "data-ends": `${pair.first} ${pair.second}` });
  const attributes = { class: `pair ${verdict(pair)}`, "data-id": idOf(pair) };
  return svg("g", attributes, line, pressable(badge, explain));
}

/** A line through the points, which leaves them only to round its corners. */
function rounded(points: Spot[]): string {
  const towards = (from: Spot, to: Spot): string => {
    const share = Math.min(CORNER / Math.hypot(to.x - from.x, to.y - from.y), 0.5);
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const pieces = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    const here = `${point.x} ${point.y}`;
    if (!before) return `M${here}`;
    return after ? `L${towards(point, before)}Q${here} ${towards(point, after)}` : `L${here}`;
  });
  return pieces.join("");
}
