/** The graph of nests and buffers, and the reasons behind its marks. */

import { Graph, layout } from "@dagrejs/dagre";
import type { GraphEdge, GraphNode, Pair, Picture } from "../src/picture";
import { arrowheads, highlights, html, jumping, lineOf, link, pressable, svg } from "./dom";

interface Spot {
  x: number;
  y: number;
}
type Box = Spot & { width: number; height: number };
type Route = Spot & { points: Spot[] };

const MAX_CHARACTERS = 26;
const CHARACTER_WIDTH = 7.3; // of the 12px fixed-width font in panel.css
const BADGE = { width: 66, height: 18 };

export function graphSection(picture: Picture): HTMLElement {
  const reasons = new Map(picture.pairs.map((pair) => [pair, reasonItem(pair, picture.nodes)]));
  return html(
    "section",
    {},
    html("h2", {}, link(picture.function), html("small", {}, picture.scope)),
    html(
      "div",
      { class: "columns" },
      html("div", { class: "graph" }, drawing(picture, reasons)),
      reasons.size > 0 && html("ul", { class: "reasons" }, ...reasons.values()),
    ),
  );
}

function verdict(pair: Pair): string {
  return pair.fusable ? "fusable" : "blocked";
}

function badgeText(pair: Pair): string {
  return `${pair.fusable ? "✓" : "✕"} ${verdict(pair)}`;
}

function reasonItem(pair: Pair, nodes: GraphNode[]): HTMLElement {
  const [first, second] = [pair.first, pair.second].map((id) =>
    nodes.find((node) => node.id === id),
  );
  const place = (node?: GraphNode) => node && link({ label: lineOf(node), range: node.range });
  const isNear = first?.selected === true || second?.selected === true;
  return html(
    "li",
    { class: `${verdict(pair)} ${isNear ? "near" : ""}`, tabindex: -1 },
    html("div", {}, html("strong", {}, badgeText(pair)), " ", place(first), " and ", place(second)),
    pair.reason,
  );
}

function drawing({ nodes, edges, pairs }: Picture, reasons: Map<Pair, HTMLElement>): SVGElement {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 16, edgesep: 12, ranksep: 22, marginx: 8, marginy: 8 });
  for (const node of nodes) graph.setNode(node.id, sizeOf(node));
  const lines = linesOf(nodes, edges);
  for (const { from, to } of lines) graph.setEdge(from, to, { weight: 2 }, "access");
  for (const pair of pairs)
    graph.setEdge(pair.first, pair.second, { ...BADGE, labelpos: "c" }, "pair");
  layout(graph);

  const { width, height } = graph.graph() as Box;
  const route = (from: string, to: string, name: string) => graph.edge(from, to, name) as Route;
  return svg(
    "svg",
    {
      width,
      height,
      role: "group",
      "aria-label": "Nests and the buffers that they read and write",
    },
    arrowheads("access"),
    ...lines.map(({ from, to, heads }) =>
      svg("path", {
        class: ["access", ...heads].join(" "),
        "data-ends": `${from} ${to}`,
        d: curve(route(from, to, "access").points),
      }),
    ),
    ...[...reasons].map(([pair, item]) =>
      pairMark(pair, route(pair.first, pair.second, "pair"), item),
    ),
    ...nodes.map((node) => nodeShape(node, graph.node(node.id) as Box)),
  );
}

/**
 * One line for each nest and buffer, whichever ways the data moves. Only a buffer's first writer
 * stands above it, so the layout meets no cycle and nests keep their order. Edges come in that order.
 */
function linesOf(nodes: GraphNode[], edges: GraphEdge[]): (GraphEdge & { heads: string[] })[] {
  const buffers = new Set(nodes.filter((node) => node.kind === "buffer").map((node) => node.id));
  const placed = new Set<string>();
  const lines = new Map<string, GraphEdge & { heads: string[] }>();
  for (const edge of edges) {
    const [buffer, nest] = buffers.has(edge.from) ? [edge.from, edge.to] : [edge.to, edge.from];
    const ends = placed.has(buffer) ? { from: buffer, to: nest } : edge;
    const line = lines.get(`${buffer} ${nest}`) ?? { ...ends, heads: [] };
    line.heads.push(line.to === edge.to ? "down" : "up");
    lines.set(`${buffer} ${nest}`, line);
    placed.add(buffer);
  }
  return [...lines.values()];
}

function shortened(text: string): string {
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text;
}

function sizeOf({ label, detail }: GraphNode): { width: number; height: number } {
  const characters = Math.max(shortened(label).length, shortened(detail).length * 0.85);
  return { width: characters * CHARACTER_WIDTH + 22, height: 34 };
}

function nodeShape(node: GraphNode, { x, y, width, height }: Box): SVGElement {
  const rx = node.kind === "buffer" ? height / 2 : 3;
  const shape = svg(
    "g",
    { class: `node ${node.kind} ${node.selected ? "selected" : ""}` },
    svg("title", {}, `${node.label}\n${node.detail}`),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx }),
    svg("text", { x, y: y - 6 }, shortened(node.label)),
    svg("text", { x, y: y + 8, class: "detail" }, shortened(node.detail)),
  );
  highlights(shape, () => document.querySelectorAll(`[data-ends~="${node.id}"]`));
  return jumping(shape, node.range);
}

function pairMark(pair: Pair, { x, y, points }: Route, reason: HTMLElement): SVGElement {
  const { width, height } = BADGE;
  const badge = svg(
    "g",
    { class: "badge" },
    svg("title", {}, pair.reason),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 3 }),
    svg("text", { x, y }, badgeText(pair)),
  );
  pressable(badge, () => {
    reason.focus();
  });
  const mark = svg(
    "g",
    { class: `pair ${verdict(pair)}` },
    svg("path", { d: curve(points) }),
    badge,
  );
  highlights(badge, () => [reason]);
  highlights(reason, () => [mark]);
  return mark;
}

/** A smooth line from the first point to the last, with the others as its control points. */
function curve(points: Spot[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${x} ${y}`;
      if (!next) return `L${x} ${y}`;
      const share = index === points.length - 2 ? 0.7 : 0.5;
      return `Q${x} ${y} ${x + (next.x - x) * share} ${y + (next.y - y) * share}`;
    })
    .join("");
}
