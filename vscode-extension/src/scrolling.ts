/** Tells the server what is on screen, so that the findings of a long file follow the user. */

import * as vscode from "vscode";
import { isServed } from "./documents";
import { visibleRangeNotification } from "./protocol";
import type { Server } from "./server";

const REST_MS = 100;

export function reportVisibleRanges(server: Server): vscode.Disposable {
  const send = async (): Promise<void> => {
    const client = await server.running();
    const documents = new Set(vscode.window.visibleTextEditors.map(({ document }) => document));
    for (const document of [...documents].filter(isServed)) {
      const [first, ...others] = panesOf(document);
      if (!client || !first) continue;
      const convert = client.code2ProtocolConverter;
      await client.sendNotification(visibleRangeNotification, {
        textDocument: convert.asTextDocumentIdentifier(document),
        range: convert.asRange(first),
        otherPanes: convert.asRanges(others),
      });
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const follow = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => void send(), REST_MS);
  };
  let health = server.health;
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeVisibleTextEditors(follow),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      if (isServed(textEditor.document)) follow();
    }),
    server.onDidChange(() => {
      if (health !== server.health) follow();
      health = server.health;
    }),
  );
}

/** What each pane shows of the document. The pane that the user is in comes first. */
function panesOf(document: vscode.TextDocument): vscode.Range[] {
  const editors = new Set([vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors]);
  return [...editors].flatMap((editor) => {
    const ranges = editor?.document === document ? editor.visibleRanges : [];
    return ranges.length > 0 ? [ranges.reduce((whole, range) => whole.union(range))] : [];
  });
}
