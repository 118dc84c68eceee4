/** "Verify Against…": whether the file in the editor computes what an earlier version does. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { type Baseline, pickBaseline } from "./baselines";
import { activeEditor } from "./documents";
import { NOT_RUNNING, unlinked } from "./notifications";
import { messageOf } from "./process";
import { type Verdict, verifyRequest } from "./protocol";
import type { Server } from "./server";

const SCHEME = "affine-lsp-earlier";

export class Verifier {
  private readonly texts = new Map<string, string>();
  private count = 0;

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  async verify(): Promise<void> {
    const editor = activeEditor();
    if (!editor) return;
    try {
      const baseline = await pickBaseline(editor.document, "Verify");
      const verdicts = baseline && (await this.request(editor.document, baseline));
      if (verdicts) await this.report(editor, baseline, verdicts);
    } catch (error) {
      void vscode.window.showErrorMessage(unlinked(`Nothing was verified: ${messageOf(error)}`));
    }
  }

  private async request(
    document: vscode.TextDocument,
    { name, text }: Baseline,
  ): Promise<Verdict[] | undefined> {
    const client = await this.server.running();
    if (!client) throw new Error(NOT_RUNNING);
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const title = unlinked(`Verifying against ${name}…`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, (_, token) =>
      client
        .sendRequest(verifyRequest, { textDocument, before: text }, token)
        .catch((error: unknown) => {
          if (!token.isCancellationRequested) throw error;
          return undefined;
        }),
    );
  }

  /** Differences come first, then what is unknown, one at a time. */
  private async report(
    editor: vscode.TextEditor,
    baseline: Baseline,
    verdicts: Verdict[],
  ): Promise<void> {
    const of = (kind: Verdict["verdict"]) => verdicts.filter(({ verdict }) => verdict === kind);
    const open = [...of("different"), ...of("unknown")];
    if (open.length === 0) {
      const proofs = verdicts.map((found) => `@${found.function}: ${found.message}`);
      const news = `Equivalent to ${baseline.name}. ${proofs.join(" ")}`;
      const none = `There is no function to compare in ${baseline.name}.`;
      void vscode.window.showInformationMessage(unlinked(verdicts.length ? news : none));
    }
    const earlier = open.length ? (baseline.uri ?? this.hold(baseline, editor)) : undefined;
    for (const [index, found] of open.entries()) {
      const isDifferent = found.verdict === "different";
      if (earlier && isDifferent) await showSideBySide(editor, earlier, found);
      else if (found.after) await reveal(editor.document.uri, editor.viewColumn, found.after);
      const what = isDifferent ? "differs from" : "could not be compared with";
      const news = unlinked(`@${found.function} ${what} ${baseline.name}: ${found.message}`);
      const left = open.length - index - 1;
      const show = isDifferent ? vscode.window.showErrorMessage : vscode.window.showWarningMessage;
      if (!(await show(news, left ? `Next (${left} more)` : "Close"))) return;
    }
  }

  private hold({ name, text }: Baseline, { document }: vscode.TextEditor): vscode.Uri {
    const path = `/${++this.count}/${basename(document.fileName, ".mlir")} (${name}).mlir`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}

async function reveal(
  uri: vscode.Uri,
  viewColumn: vscode.ViewColumn | undefined,
  range: Range | null,
): Promise<void> {
  const selection = range
    ? new vscode.Range(range.start.line, range.start.character, range.end.line, range.end.character)
    : undefined;
  await vscode.window.showTextDocument(uri, { viewColumn, selection });
}

async function showSideBySide(
  { document, viewColumn }: vscode.TextEditor,
  earlier: vscode.Uri,
  { before, after }: Verdict,
): Promise<void> {
  await reveal(earlier, vscode.ViewColumn.Beside, before);
  await reveal(document.uri, viewColumn, after);
}
