/** What the server adds to the protocol. */

import {
  NotificationType,
  type Position,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
} from "vscode-languageclient";
import type { Picture } from "./picture";

export type Rewrite = "fuse" | "forward" | "normalize";

export const previewFixRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; only: Rewrite[] },
  { version: number; edits: TextEdit[] } | null,
  void
>("affineLsp/previewFix");

export const dependencesRequest = new RequestType<
  TextDocumentPositionParams & { centre: Position },
  Picture | null,
  void
>("affineLsp/dependences");

export interface FileStatus {
  uri: string;
  state: "analysing" | "idle";
  /** How many findings are published, and how many there are; only if some are left out. */
  shown?: number;
  total?: number;
}

export const statusNotification = new NotificationType<FileStatus>("affineLsp/status");

export const visibleRangeNotification = new NotificationType<{
  textDocument: TextDocumentIdentifier;
  range: Range;
}>("affineLsp/visibleRange");
