/**
 * Whole-file rewrites, shown as a diff and then applied in one piece. VS Code's refactoring
 * preview would let the user untick single edits, and half a fusion is a different program.
 */

import { posix } from "node:path";
import * as vscode from "vscode";
import { activeEditor } from "./documents";
import { NOT_RUNNING, unlinked, warnOfChange } from "./notifications";
import { messageOf } from "./process";
import { previewFixRequest, type Rewrite } from "./protocol";
import type { Server } from "./server";

const SCHEME = "affine-lsp-preview";
const WORDS: Record<Rewrite, { working: string; result: string; nothing: string }> = {
  fuse: { working: "Fusing loops", result: "fused", nothing: "No loops to fuse" },
  forward: { working: "Forwarding stores", result: "forwarded", nothing: "Nothing to forward" },
  normalize: {
    working: "Normalizing memrefs",
    result: "normalized",
    nothing: "No memrefs to normalize",
  },
};

interface Preview {
  document: vscode.TextDocument;
  version: number;
  edits: vscode.TextEdit[];
  text: string;
}

export class Previews implements vscode.TextDocumentContentProvider {
  private readonly open = new Map<string, Preview>();
  private count = 0;

  constructor(private readonly server: Server) {}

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

  async show(rewrite: Rewrite): Promise<void> {
    const document = activeEditor()?.document;
    if (!document) return;
    const preview = await this.request(document, rewrite);
    if (!preview) return;
    const name = posix.basename(document.uri.path);
    const { result, nothing } = WORDS[rewrite];
    if (preview.edits.length === 0) {
      void vscode.window.showInformationMessage(unlinked(`${nothing} in ${name}.`));
      return;
    }
    const path = `/${++this.count}/${posix.basename(name, ".mlir")}.mlir`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path });
    this.open.set(uri.toString(), preview);
    const title = `${name} ↔ ${result}`;
    await vscode.commands.executeCommand("vscode.diff", document.uri, uri, title, {
      preview: false,
    });
    const question = unlinked(`Apply these changes to ${name}?`);
    void vscode.window.showInformationMessage(question, "Apply", "Discard").then(async (choice) => {
      if (choice) await (choice === "Apply" ? this.apply(uri) : this.discard(uri));
    });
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
          { textDocument, only: [rewrite] },
          token,
        );
        const edits = await client.protocol2CodeConverter.asTextEdits(answer?.edits ?? []);
        if (token.isCancellationRequested) return undefined;
        if (document.version === version) {
          return { document, version, edits, text: editedText(document, edits) };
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
