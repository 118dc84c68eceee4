/** "Verify Against…": whether the file in the editor computes what an earlier version does. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { type Baseline, pickBaseline } from "./baselines";
import { activeEditor } from "./documents";
import { NOT_RUNNING, unlinked } from "./notifications";
import { messageOf } from "./process";
import { requestWithBar } from "./progress";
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
    const document = activeEditor()?.document;
    if (!document) return;
    try {
      const baseline = await pickBaseline(document, "Verify");
      if (baseline) await this.verifyAgainst(document, baseline);
    } catch (error) {
      void vscode.window.showErrorMessage(unlinked(`Nothing was verified: ${messageOf(error)}`));
    }
  }

  private async verifyAgainst(document: vscode.TextDocument, baseline: Baseline): Promise<void> {
    const { version } = document;
    const verdicts = await this.request(document, baseline).catch((error: unknown) => {
      if (document.version === version && !document.isClosed) throw error;
      return [];
    });
    if (!verdicts || document.isClosed) return;
    if (document.version === version) {
      await this.report(document, baseline, verdicts);
      return;
    }
    // It does not start again unasked, since a diff would then open under the user's hands.
    const news = `${basename(document.fileName)} changed while it was being verified.`;
    if (await vscode.window.showWarningMessage(unlinked(news), "Verify Again")) {
      await this.verifyAgainst(document, baseline);
    }
  }

  private async request(
    document: vscode.TextDocument,
    { name, text }: Baseline,
  ): Promise<Verdict[] | undefined> {
    const client = await this.server.running();
    if (!client) throw new Error(NOT_RUNNING);
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return requestWithBar(client, `Verifying against ${name}`, (workDoneToken, token) =>
      client.sendRequest(verifyRequest, { textDocument, before: text, workDoneToken }, token),
    );
  }

  /** Differences come first, then what is unknown, one at a time. */
  private async report(
    document: vscode.TextDocument,
    baseline: Baseline,
    verdicts: Verdict[],
  ): Promise<void> {
    const of = (kind: Verdict["verdict"]) => verdicts.filter(({ verdict }) => verdict === kind);
    const open = [...of("different"), ...of("unknown")];
    if (open.length === 0) {
      const proofs = verdicts.map((found) => `@${found.function}: ${sentenceOf(found)}`);
      const news = `Equivalent to ${baseline.name}. ${proofs.join(" ")}`;
      void vscode.window.showInformationMessage(unlinked(news));
      return;
    }
    const proven = of("equivalent").length;
    const rest = proven ? ` Equivalent: ${proven} of ${verdicts.length} functions.` : "";
    for (const [index, found] of open.entries()) {
      const isDifferent = found.verdict === "different";
      if (isDifferent) await this.showDiff(document, baseline, found);
      else if (found.after) {
        await vscode.window.showTextDocument(document, { selection: selectionOf(found.after) });
      }
      const what = isDifferent ? "differs from" : "could not be compared with";
      const news = `@${found.function} ${what} ${baseline.name}: ${sentenceOf(found)}${rest}`;
      const left = open.length - index - 1;
      const show = isDifferent ? vscode.window.showErrorMessage : vscode.window.showWarningMessage;
      if (!(await show(unlinked(news), left ? `Next (${left} more)` : "Close"))) return;
    }
  }

  /** Opens both versions as a diff, with the place where they first part selected in each. */
  private async showDiff(
    document: vscode.TextDocument,
    { name, text }: Baseline,
    { before, after }: Verdict,
  ): Promise<void> {
    const path = `/${++this.count}/${basename(document.fileName, ".mlir")} (${name}).mlir`;
    const earlier = vscode.Uri.from({ scheme: SCHEME, path });
    this.texts.set(earlier.toString(), text);
    const title = `${name} ↔ ${basename(document.fileName)}`;
    const options = { selection: after ? selectionOf(after) : undefined };
    await vscode.commands.executeCommand("vscode.diff", earlier, document.uri, title, options);
    const left = vscode.window.visibleTextEditors.find(
      (editor) => editor.document.uri.toString() === earlier.toString(),
    );
    if (!left || !before) return;
    left.selection = selectionOf(before);
    if (!after) left.revealRange(left.selection, vscode.TextEditorRevealType.InCenter);
  }
}

/** A message has a headline and details, each on a line, and a notification has no lines. */
function sentenceOf({ message }: Verdict): string {
  return `${message.replaceAll("\n", "; ")}.`;
}

function selectionOf({ start, end }: Range): vscode.Selection {
  return new vscode.Selection(start.line, start.character, end.line, end.character);
}
