/** Places the graph's nodes and routes its lines, with ELK's layered algorithm. */

import ELK, { type ElkExtendedEdge, type ElkNode } from "elkjs/lib/elk.bundled.js";

export interface Size {
  width: number;
  height: number;
}
export interface Spot {
  x: number;
  y: number;
}
/** `x` and `y` are its top left corner. */
export type Box = Spot & Size;

export interface Layout extends Size {
  /** Of the nodes, and of the labels of those edges that have one. */
  boxes: Map<string, Box>;
  routes: Map<string, Spot[]>;
}

export interface Edge {
  id: string;
  from: string;
  to: string;
  label?: Size;
}

const LEGIBLE_SCALE = 0.72;
const elk = new ELK();
const SPACING = {
  "elk.algorithm": "layered",
  "elk.padding": "[top=6,left=6,bottom=6,right=6]",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.edgeLabels.inline": "true",
  "elk.spacing.nodeNode": "12",
  "elk.spacing.edgeNode": "8",
  "elk.spacing.edgeEdge": "6",
  "elk.layered.spacing.nodeNodeBetweenLayers": "18",
  "elk.layered.spacing.edgeNodeBetweenLayers": "10",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "5",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  "elk.layered.wrapping.additionalEdgeSpacing": "2",
};

export function fittingScale(content: Size, frame: Size): number {
  return Math.min(frame.width / content.width, frame.height / content.height);
}

/** Runs down the frame. A chain that would come out too small is cut into columns. */
export async function layOut(
  nodes: (Size & { id: string })[],
  edges: Edge[],
  frame: Size,
): Promise<Layout> {
  const attempt = async (options: Record<string, string>): Promise<Layout> =>
    layoutOf(
      await elk.layout({
        id: "graph",
        layoutOptions: { ...SPACING, "elk.direction": "DOWN", ...options },
        children: nodes.map((node) => ({ ...node })),
        edges: edges.map(elkEdge),
      }),
    );
  const straight = await attempt({});
  if (fittingScale(straight, frame) >= LEGIBLE_SCALE) return straight;
  const wrapped = await attempt({
    "elk.layered.wrapping.strategy": "MULTI_EDGE",
    "elk.aspectRatio": String(frame.width / frame.height),
  });
  return fittingScale(wrapped, frame) > 1.15 * fittingScale(straight, frame) ? wrapped : straight;
}

function elkEdge({ id, from, to, label }: Edge): ElkExtendedEdge {
  const inline = { text: id, layoutOptions: { "elk.edgeLabels.inline": "true" } };
  return { id, sources: [from], targets: [to], labels: label ? [{ ...label, ...inline }] : [] };
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

function layoutOf(graph: ElkNode): Layout {
  const boxes = new Map(graph.children?.map((node) => [node.id, boxOf(node)]));
  const routes = new Map<string, Spot[]>();
  for (const { id, labels = [], sections = [] } of graph.edges ?? []) {
    for (const label of labels) boxes.set(id, boxOf(label));
    routes.set(
      id,
      sections.flatMap((part) => [part.startPoint, ...(part.bendPoints ?? []), part.endPoint]),
    );
  }
  const { width, height } = boxOf(graph);
  return { width, height, boxes, routes };
}
