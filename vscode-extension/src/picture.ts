/** The answer to `affineLsp/dependences`, built by the server's `features/panel/`. */

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Place {
  label: string;
  range: Range;
}

export interface GraphNode extends Place {
  id: string;
  kind: "nest" | "op" | "buffer";
  detail: string;
  selected: boolean;
}

/** From a buffer to a nest that reads it, or from a nest to a buffer that it writes. */
export interface GraphEdge {
  from: string;
  to: string;
}

export interface Pair {
  first: string;
  second: string;
  fusable: boolean;
  reason: string;
}

export interface Dependence {
  kind: "flow" | "anti" | "output";
  /** Such as "read after write". */
  meaning: string;
  memref: string;
  source: Place;
  sink: Place;
  /** The name of the loop that carries it, with its line if another loop has that name. */
  carrier: string | null;
  /** The least and the greatest along each loop around both ends; null where unbounded. */
  distance: [number | null, number | null][];
  /** Why it is only possible; null if it is proven. */
  doubt: string | null;
}

/** An iteration: the values of the window's axes, outer first, and the number of a sibling. */
export type Point = number[];

export interface Arrow {
  from: Point;
  to: Point;
  /** Indexes into the nest's `dependences`. */
  dependence: number;
  /** Whether the step that is previewed would run its sink first. */
  flipped?: boolean;
}

/** A few iterations of one or two loops. */
export interface SpaceWindow {
  axes: string[];
  /** Tells it from the other windows of a nest, such as `%i × %j (line 7)`. */
  title: string;
  /** For each axis, whether it is the loop at the cursor. */
  marked: boolean[];
  /** For each axis, the step of its loop. Values that lie further apart have a gap between them. */
  strides: number[];
  /** Loops that run one after another along the last axis; empty if there is only one. */
  siblings: Place[];
  /** The values that other loops and symbols are held at, such as `%n = 6`. */
  fixed: string[];
  points: Point[];
  arrows: Arrow[];
}

/** A window that shows why the loop at the cursor is or is not parallel. */
export interface LoopWindow extends SpaceWindow {
  /** The arrow that `reason` speaks of. Its dependence is the first of the table. */
  example: Arrow | null;
  reason: string;
}

export type Nature = "parallel" | "reduction" | "serial" | "unknown";

/** The nest around the loop at the cursor. Its place is that loop's. */
export interface Nest extends Place {
  /** The loop's variables, as a dependence names its carrier. */
  carriers: string[];
  nature: Nature;
  /** Such as "is not parallel"; null if the nest has errors. */
  claim: string | null;
  /** The grounds of the claim, for a nest that has no window. */
  reason: string | null;
  loops: (Place & { nature: Nature; marked: boolean })[];
  /** Those that the loop carries come first. */
  dependences: Dependence[];
  /** The most telling one comes first. */
  windows: LoopWindow[];
  /** Why something is missing. */
  note: string | null;
}

export interface Picture {
  function: Place;
  /** How much of the function the graph holds, in words. */
  scope: string;
  /** The nearest nests of the function that the graph leaves out. */
  earlier: Place | null;
  later: Place | null;
  nodes: GraphNode[];
  edges: GraphEdge[];
  pairs: Pair[];
  nest: Nest | null;
}

export interface OrderedWindow extends SpaceWindow {
  /** For each point, how many others would start before it. */
  ranks: number[];
  /** For each point, the number of its tile. */
  tiles: number[];
}

/** What a step would do to a loop. */
export interface StepPreview {
  title: string;
  /** What the step assumes, in brackets, or nothing. */
  caveat?: string;
  refusal: string | null;
  dependences: Dependence[];
  /** A refused step has one only if it shows an arrow that would flip. */
  window: OrderedWindow | null;
  /** The lines of a legal step's edit, each led by `+`, `-` or a space. */
  diff: string[];
}

/** The user's place. It parts from the cursor when a click in the panel moves that. */
export interface Focus {
  uri: string;
  cursor: Position;
  /** In the nest that is selected. */
  position: Position;
  /** What the graph is drawn around. */
  centre: Position;
}

export type ToPanel =
  | { picture: Picture; focus: Focus }
  | { preview: StepPreview }
  | { notice: string }
  | { waiting: true };
/** What stays as it is when a click moves the cursor: the graph and the nest, the graph, or neither. */
export type Kept = "nest" | "graph" | "nothing";
export type FromPanel = { ready: true } | { reveal: Range; keeps: Kept };
