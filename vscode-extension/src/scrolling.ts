/** Tells the server what is on screen, so that the findings of a long file follow the user. */

import * as vscode from "vscode";
import { isServed } from "./documents";
import { visibleRangeNotification } from "./protocol";
import type { Server } from "./server";

const REST_MS = 100;

export function reportVisibleRanges(server: Server): vscode.Disposable {
  const send = async ({ document, visibleRanges }: vscode.TextEditor): Promise<void> => {
    const [first, last] = [visibleRanges[0], visibleRanges.at(-1)];
    const client = await server.running();
    if (!client || !first || !last) return;
    const convert = client.code2ProtocolConverter;
    await client.sendNotification(visibleRangeNotification, {
      textDocument: convert.asTextDocumentIdentifier(document),
      range: convert.asRange(first.union(last)),
    });
  };
  let timer: NodeJS.Timeout | undefined;
  const follow = (editor: vscode.TextEditor | undefined): void => {
    if (!editor || !isServed(editor.document)) return;
    clearTimeout(timer);
    timer = setTimeout(() => void send(editor), REST_MS);
  };
  let health = server.health;
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      follow(textEditor);
    }),
    server.onDidChange(() => {
      if (health !== server.health) follow(vscode.window.activeTextEditor);
      health = server.health;
    }),
  );
}
