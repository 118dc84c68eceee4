/** The link to the extension, and the choices that outlast a redraw and a reload of the window. */

import type { Focus, FromPanel } from "../src/picture";

interface State {
  focus?: Focus;
  /** How the graph is zoomed and moved; absent while it is fitted. */
  view?: { x: number; y: number; scale: number };
  /** The user's choices in the drawing of one nest. */
  choices?: { nest: string; axes?: string; kinds?: string[] };
}

const host = acquireVsCodeApi<State>();
export const state: State = host.getState() ?? {};

export function remember(change: State): void {
  host.setState(Object.assign(state, change));
}

export function send(message: FromPanel): void {
  host.postMessage(message);
}
