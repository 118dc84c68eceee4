/** The link to the extension, and the choices that outlast a redraw and a reload of the window. */

import type { Focus, FromPanel } from "../src/picture";

/** The user's choices in the drawing of one loop. */
export interface Choices {
  loop: string;
  /** That of the window which they chose. */
  title?: string;
  kinds?: string[];
}

interface State {
  focus?: Focus;
  /** The graph's scale, once the user has chosen one. */
  zoom?: number;
  choices?: Choices;
}

const host = acquireVsCodeApi<State>();
export const state: State = host.getState() ?? {};

export function remember(change: State): void {
  host.setState(Object.assign(state, change));
}

export function send(message: FromPanel): void {
  host.postMessage(message);
}
