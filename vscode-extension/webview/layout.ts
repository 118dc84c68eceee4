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

const elk = new ELK();
const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.padding": "[top=6,left=6,bottom=6,right=6]",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.spacing.nodeNode": "12",
  "elk.spacing.edgeNode": "8",
  "elk.spacing.edgeEdge": "6",
  "elk.layered.spacing.nodeNodeBetweenLayers": "18",
  "elk.layered.spacing.edgeNodeBetweenLayers": "10",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "5",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};

export function centreOf({ x, y, width, height }: Box): Spot {
  return { x: x + width / 2, y: y + height / 2 };
}

export async function layOut(nodes: (Size & { id: string })[], edges: Edge[]): Promise<Layout> {
  return layoutOf(
    await elk.layout({
      id: "graph",
      layoutOptions: OPTIONS,
      children: nodes,
      edges: edges.map(({ id, from, to }) => ({ id, sources: [from], targets: [to] })),
    }),
  );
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
