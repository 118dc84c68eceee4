/**
 * Rewrites of a file or a nest, shown as a diff and then applied in one piece. VS Code's refactoring
 * preview would let the user untick single edits, and half a fusion is a different program.
 */

import { posix } from "node:path";
import * as vscode from "vscode";
import { activeEditor } from "./documents";
import { NOT_RUNNING, unlinked, warnOfChange } from "./notifications";
import { messageOf } from "./process";
import { previewFixRequest, type Rewrite, type Stretch, type TakenStep } from "./protocol";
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

export class Previews implements vscode.TextDocumentContentProvider {
  private readonly open = new Map<string, Preview>();
  private count = 0;

  constructor(
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const key of closed.map((tab) => previewIn(tab)?.toString())) {
          if (key && tabsOf(key).length === 0) this.open.delete(key);
        }
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.open.get(uri.toString())?.text;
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
    const { document } = preview;
    const name = posix.basename(document.uri.path);
    const path = `/${++this.count}/${posix.basename(name, ".mlir")}.mlir`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path });
    this.open.set(uri.toString(), preview);
    const title = `${name} ↔ ${result}`;
    await vscode.commands.executeCommand("vscode.diff", document.uri, uri, title, {
      preview: false,
    });
    void this.ask(uri, name, preview.steps, preview.marks, preview.gains);
  }

  private async ask(
    uri: vscode.Uri,
    name: string,
    steps: TakenStep[],
    marks: Preview["marks"],
    gains?: string,
  ): Promise<void> {
    const promise = marks ? `The edit ${marks}: it is right only if they never overlap. ` : "";
    const question = unlinked(
      `Apply these changes to ${name}? ${promise}${gains ? `${gains}. ` : ""}${summaryOf(steps)}`.trim(),
    );
    const choices = ["Apply", "Discard", ...(steps.length > 0 ? ["Show Reasons"] : [])];
    const choice = await vscode.window.showInformationMessage(question, ...choices);
    if (choice === "Apply") await this.apply(uri);
    else if (choice === "Discard") await this.discard(uri);
    else if (choice) {
      this.log.info([`The steps for ${name}:`, ...steps.map(explained)].join("\n"));
      this.log.show(true);
      await this.ask(uri, name, [], marks, gains);
    }
  }

  async apply(uri = activePreview()): Promise<void> {
    const preview = uri && this.open.get(uri.toString());
    if (!preview) return;
    const { document, version, edits } = preview;
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, edits);
    const isCurrent = !document.isClosed && document.version === version;
    if (!isCurrent || !(await vscode.workspace.applyEdit(edit))) warnOfChange();
    // First, so that closing the diff does not close the last view of an unsaved file.
    await vscode.window.showTextDocument(document, { preview: false });
    await this.discard(uri);
  }

  async discard(uri = activePreview()): Promise<void> {
    if (uri) await vscode.window.tabGroups.close(tabsOf(uri.toString()));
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
    const title = `${WORDS[rewrite].working}…`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (_, token) => {
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
      try {
        const answer = await client.sendRequest(
          previewFixRequest,
          { textDocument, only: [rewrite], range },
          token,
        );
        const edits = await client.protocol2CodeConverter.asTextEdits(answer?.edits ?? []);
        if (token.isCancellationRequested) return undefined;
        if (document.version === version) {
          const steps = answer?.steps ?? [];
          const text = editedText(document, edits);
          return { document, version, edits, text, steps, marks: answer?.marks };
        }
      } catch (error) {
        if (token.isCancellationRequested) return undefined;
        if (document.version === version) {
          void vscode.window.showErrorMessage(unlinked(messageOf(error)));
          return undefined;
        }
      }
      warnOfChange();
      return undefined;
    });
  }
}

function summaryOf(steps: TakenStep[]): string {
  if (steps.length > MAX_NAMED_STEPS) return `They take ${steps.length} steps.`;
  return steps.length > 0 ? `Steps: ${steps.map(({ step }) => step).join("; ")}.` : "";
}

function explained({ loop, step, reason }: TakenStep): string {
  return `  ${loop} ${step}: ${reason}`;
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

function previewIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  const isPreview = input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
  return isPreview ? input.modified : undefined;
}

function activePreview(): vscode.Uri | undefined {
  return previewIn(vscode.window.tabGroups.activeTabGroup.activeTab);
}

function tabsOf(key: string): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => previewIn(tab)?.toString() === key);
}
