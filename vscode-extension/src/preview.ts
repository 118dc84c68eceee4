/**
 * Rewrites of a file or a nest, shown as a diff and then applied in one piece. VS Code's refactoring
 * preview would let the user untick single edits, and half a fusion is a different program.
 */

import { posix } from "node:path";
import * as vscode from "vscode";
import { activeEditor } from "./documents";
import { NOT_RUNNING, showQuestion, unlinked, warnOfChange } from "./notifications";
import { messageOf } from "./process";
import { requestWithBar } from "./progress";
import { previewFixRequest, type Rewrite, type Stretch, type TakenStep } from "./protocol";
import type { Reasons } from "./reasons";
import type { Server } from "./server";

const SCHEME = "affine-lsp-preview";
const MAX_NAMED_STEPS = 6;
const WORDS: Record<Rewrite, { working: string; result: string; nothing: string }> = {
  fuse: { working: "Fusing loops", result: "fused", nothing: "No loops to fuse" },
  forward: { working: "Forwarding stores", result: "forwarded", nothing: "Nothing to forward" },
  normalize: {
    working: "Normalizing memrefs",
    result: "normalized",
    nothing: "No memrefs to normalize",
  },
  optimize: {
    working: "Optimizing",
    result: "optimized",
    nothing: "No legal step is expected to pay",
  },
};

export interface Preview {
  document: vscode.TextDocument;
  version: number;
  edits: vscode.TextEdit[];
  text: string;
  steps: TakenStep[];
  marks?: string | null;
  /** What timing the result has shown. */
  gains?: string;
}

interface Shown {
  preview: Preview;
  question?: vscode.Disposable;
}

/** The right side of a preview's diff, or the preview's number. */
export type PreviewTarget = vscode.Uri | number;

export class Previews implements vscode.TextDocumentContentProvider {
  private readonly open = new Map<number, Shown>();
  private count = 0;

  constructor(
    private readonly server: Server,
    private readonly reasons: Reasons,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const number of closed.map(previewIn)) {
          if (number === undefined || tabsOf(number).length > 0) continue;
          this.open.get(number)?.question?.dispose();
          this.open.delete(number);
        }
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.open.get(numberOf(uri))?.preview.text;
  }

  async show(rewrite: Rewrite, stretch?: Stretch): Promise<void> {
    const document = stretch
      ? await vscode.workspace.openTextDocument(vscode.Uri.parse(stretch.uri))
      : activeEditor()?.document;
    if (!document) return;
    const preview = await this.request(document, rewrite, stretch?.range);
    if (!preview) return;
    const name = posix.basename(document.uri.path);
    const { result, nothing } = WORDS[rewrite];
    if (preview.edits.length === 0) {
      const place = stretch?.range ? "this nest" : name;
      void vscode.window.showInformationMessage(unlinked(`${nothing} in ${place}.`));
      return;
    }
    await this.present(preview, result);
  }

  /** Opens the diff, whose right side is titled `result`, and asks whether to apply it. */
  async present(preview: Preview, result: string): Promise<void> {
    const { document, steps } = preview;
    const name = posix.basename(document.uri.path);
    const number = ++this.count;
    const path = `/${number}/${posix.basename(name, ".mlir")}.mlir`;
    const shown: Shown = { preview };
    this.open.set(number, shown);
    const [uri, title] = [vscode.Uri.from({ scheme: SCHEME, path }), `${name} ↔ ${result}`];
    await vscode.commands.executeCommand("vscode.diff", document.uri, uri, title, {
      preview: false,
    });
    if (!this.open.has(number)) return; // The user has closed the diff already.
    const answers = {
      Apply: `applyPreview?${number}`,
      Discard: `discardPreview?${number}`,
      ...(steps.length > 0 ? { "Show Reasons": "showReasons" } : {}),
    };
    const remarks = remarksOn(preview);
    const text = [`Apply these changes to ${name}?`, ...remarks, summaryOf(steps)].join(" ").trim();
    shown.question = showQuestion(text, answers, () => this.discard(number));
    if (steps.length > 0) this.reasons.add([`The steps for ${name}`, ...remarks], steps);
  }

  async apply(target: PreviewTarget | undefined = activePreview()): Promise<void> {
    const preview = target && this.open.get(numberOf(target))?.preview;
    if (!preview) return;
    const { document, version, edits } = preview;
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, edits);
    const isCurrent = !document.isClosed && document.version === version;
    if (!isCurrent || !(await vscode.workspace.applyEdit(edit))) warnOfChange();
    // First, so that closing the diff does not close the last view of an unsaved file.
    await vscode.window.showTextDocument(document, { preview: false });
    await this.discard(target);
  }

  async discard(target: PreviewTarget | undefined = activePreview()): Promise<void> {
    if (target) await vscode.window.tabGroups.close(tabsOf(numberOf(target)));
  }

  private async request(
    document: vscode.TextDocument,
    rewrite: Rewrite,
    range: Stretch["range"] | undefined,
  ): Promise<Preview | undefined> {
    const client = await this.server.running();
    if (!client) {
      void vscode.window.showErrorMessage(NOT_RUNNING);
      return undefined;
    }
    const { version } = document;
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const params = { textDocument, only: [rewrite], range };
    try {
      const answer = await requestWithBar(client, WORDS[rewrite].working, (workDoneToken, token) =>
        client.sendRequest(previewFixRequest, { ...params, workDoneToken }, token),
      );
      if (answer === undefined) return undefined;
      const edits = await client.protocol2CodeConverter.asTextEdits(answer?.edits ?? []);
      if (document.version === version) {
        const [text, steps] = [editedText(document, edits), answer?.steps ?? []];
        return { document, version, edits, text, steps, marks: answer?.marks };
      }
    } catch (error) {
      if (document.version === version) {
        void vscode.window.showErrorMessage(unlinked(messageOf(error)));
        return undefined;
      }
    }
    warnOfChange();
    return undefined;
  }
}

function remarksOn({ marks, gains }: Preview): string[] {
  return [
    ...(marks ? [`The edit ${marks}: it is right only if they never overlap.`] : []),
    ...(gains ? [`${gains}.`] : []),
  ];
}

function summaryOf(steps: TakenStep[]): string {
  if (steps.length > MAX_NAMED_STEPS) return `They take ${steps.length} steps.`;
  return steps.length > 0 ? `Steps: ${steps.map(({ step }) => step).join("; ")}.` : "";
}

function editedText(document: vscode.TextDocument, edits: vscode.TextEdit[]): string {
  const original = document.getText();
  let text = "";
  let done = 0;
  for (const { range, newText } of edits.toSorted((a, b) =>
    a.range.start.compareTo(b.range.start),
  )) {
    text += original.slice(done, document.offsetAt(range.start)) + newText;
    done = document.offsetAt(range.end);
  }
  return text + original.slice(done);
}

function numberOf(target: PreviewTarget): number {
  return typeof target === "number" ? target : Number(target.path.split("/")[1]);
}

function previewIn(tab: vscode.Tab | undefined): number | undefined {
  const input = tab?.input;
  const isPreview = input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
  return isPreview ? numberOf(input.modified) : undefined;
}

function activePreview(): number | undefined {
  return previewIn(vscode.window.tabGroups.activeTabGroup.activeTab);
}

function tabsOf(number: number): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => previewIn(tab) === number);
}
