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
import type { Picture, StepPreview } from "./picture";

export type Rewrite = "fuse" | "forward" | "normalize" | "optimize";

/** A part of a file or, without a range, all of it. */
export interface Stretch {
  uri: string;
  range: Range | null;
}

/** What `optimize` did. The loop is a path such as `@gemm/%i:2`, as in a recipe. */
export interface TakenStep {
  loop: string;
  step: string;
  reason: string;
}

export const previewFixRequest = new RequestType<
  {
    textDocument: TextDocumentIdentifier;
    only: Rewrite[];
    range?: Range | null;
    workDoneToken: string;
  },
  { version: number; edits: TextEdit[]; steps?: TakenStep[]; marks?: string | null } | null,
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
  otherPanes: Range[];
}>("affineLsp/visibleRange");

export const pingRequest = new RequestType<object, null, void>("affineLsp/ping");

export interface StepTarget extends TextDocumentPositionParams {
  /** As `affine-lsp transform` takes it, such as `tile=32,32`. */
  step: string;
  /** Whether it follows the steps that make it legal, such as a skew before a tiling. */
  withRemedy?: boolean;
}

export interface Step extends StepTarget {
  /** The step as it is typed, after those of its remedy. Only a list gives it. */
  spelling?: string;
  /** What it assumes, in brackets, or nothing. Only a list gives it apart from the title. */
  caveat?: string;
  title: string;
  /** What to ask for, if the step has numbers. */
  prompt: string | null;
  refusal: string | null;
}

export const stepsRequest = new RequestType<TextDocumentPositionParams, Step[], void>(
  "affineLsp/steps",
);

export const previewStepRequest = new RequestType<
  StepTarget,
  { preview: StepPreview; version: number; edits: TextEdit[] },
  void
>("affineLsp/previewStep");

export interface Verdict {
  function: string;
  verdict: "equivalent" | "different" | "unknown";
  message: string;
  before: Range | null;
  after: Range | null;
}

export const verifyRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; before: string; workDoneToken: string },
  Verdict[],
  void
>("affineLsp/verify");
