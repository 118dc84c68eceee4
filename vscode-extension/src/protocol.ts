/** What the server adds to the protocol. */

import {
  NotificationType,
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

export const dependencesRequest = new RequestType<TextDocumentPositionParams, Picture | null, void>(
  "affineLsp/dependences",
);

export const statusNotification = new NotificationType<{
  uri: string;
  state: "analysing" | "idle";
}>("affineLsp/status");
