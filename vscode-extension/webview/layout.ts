/** Places the graph's nodes and routes its lines, with ELK's layered algorithm. */

import ELK, { type ElkNode } from "elkjs/lib/elk.bundled.js";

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
  boxes: Map<string, Box>;
  routes: Map<string, Spot[]>;
}

export interface Edge {
  id: string;
  from: string;
  to: string;
}

/** The smallest text of the graph is 11px at this scale. */
export const LEGIBLE_SCALE = 1;
/** ELK only estimates the shape that its cuts will give, so it is asked for several. */
const STRETCHES = [1, 1.6, 0.6];
const elk = new ELK();
const SPACING = {
  "elk.algorithm": "layered",
  "elk.padding": "[top=6,left=6,bottom=6,right=6]",
  "elk.edgeRouting": "ORTHOGONAL",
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

export function centreOf({ x, y, width, height }: Box): Spot {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Runs down the frame. A chain that is too long is cut into columns, if it then fits whole. */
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
        edges: edges.map(({ id, from, to }) => ({ id, sources: [from], targets: [to] })),
      }),
    );
  const fits = (layout: Layout): boolean => fittingScale(layout, frame) >= LEGIBLE_SCALE;
  const chain = await attempt({});
  const mayFit = chain.width * chain.height < 2 * frame.width * frame.height;
  for (const stretch of mayFit && !fits(chain) ? STRETCHES : []) {
    const wrapped = await attempt({
      "elk.layered.wrapping.strategy": "MULTI_EDGE",
      "elk.aspectRatio": String((stretch * frame.width) / frame.height),
    });
    if (fits(wrapped)) return wrapped;
  }
  return chain;
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

function layoutOf(graph: ElkNode): Layout {
  const boxes = new Map(graph.children?.map((node) => [node.id, boxOf(node)]));
  const routes = new Map<string, Spot[]>();
  for (const { id, sections = [] } of graph.edges ?? []) {
    routes.set(
      id,
      sections.flatMap((part) => [part.startPoint, ...(part.bendPoints ?? []), part.endPoint]),
    );
  }
  const { width, height } = boxOf(graph);
  return { width, height, boxes, routes };
}
