/** The "Show Dependences" panel: asks the server about the cursor and feeds the web view. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { FromPanel, Range, ToPanel } from "./picture";
import { messageOf } from "./process";
import { dependencesRequest } from "./protocol";
import { isServed, type Server } from "./server";

export class DependencePanel {
  private panel: vscode.WebviewPanel | undefined;
  /** The last MLIR editor that was active: clicking the panel leaves none active. */
  private editor: vscode.TextEditor | undefined;
  private pictured: vscode.TextEditor | undefined;
  private request: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.create();
    this.follow(vscode.window.activeTextEditor);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "affineLsp.dependences",
      "Dependences",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets] },
    );
    const refreshFor = (...uris: readonly vscode.Uri[]): void => {
      const followed = this.editor?.document.uri.toString();
      if (uris.some((uri) => uri.toString() === followed)) void this.refresh();
    };
    let health = this.server.health;
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPanel) =>
        "reveal" in message ? this.reveal(message.reveal) : this.refresh(),
      ),
      vscode.window.onDidChangeActiveTextEditor(this.follow),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        refreshFor(document.uri);
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        refreshFor(uri);
      }),
      // New diagnostics are the one sign that `affine-lsp.toml` or a setting has taken effect.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (!this.request) refreshFor(...uris);
      }),
      this.server.onDidChange(() => {
        if (health !== this.server.health) void this.refresh();
        health = this.server.health;
      }),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.request?.cancel();
      this.panel = undefined;
    });
    panel.webview.html = page(panel.webview, assets);
    return panel;
  }

  private readonly follow = (editor: vscode.TextEditor | undefined): void => {
    if (!editor || !isServed(editor.document)) return;
    this.editor = editor;
    void this.refresh();
  };

  private async refresh(): Promise<void> {
    this.request?.cancel();
    if (!this.panel?.visible) return; // the view announces itself when it is shown again
    const request = (this.request = new vscode.CancellationTokenSource());
    const editor = this.editor;
    void this.panel.webview.postMessage({ waiting: true } satisfies ToPanel);
    const message = await this.describe(editor, request.token);
    if (request === this.request) this.request = undefined;
    if (request.token.isCancellationRequested) return;
    this.pictured = editor;
    await this.panel.webview.postMessage(message);
  }

  private async describe(
    editor: vscode.TextEditor | undefined,
    token: vscode.CancellationToken,
  ): Promise<ToPanel> {
    if (!editor || editor.document.isClosed) {
      return { notice: "Open an MLIR file to see its dependences." };
    }
    const client = await this.server.running();
    if (!client) return { notice: "affine-lsp is not running. Its status item says why." };
    const { document, selection } = editor;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(
      document,
      selection.active,
    );
    try {
      const picture = await client.sendRequest(dependencesRequest, place, token);
      return picture ? { picture } : { notice: "Put the cursor in a function that has loops." };
    } catch (error) {
      return { notice: `The dependences could not be worked out: ${messageOf(error)}` };
    }
  }

  private async reveal({ start, end }: Range): Promise<void> {
    if (!this.pictured) return;
    const { document, viewColumn = vscode.ViewColumn.One } = this.pictured;
    const selection = new vscode.Range(start.line, start.character, end.line, end.character);
    await vscode.window.showTextDocument(document, { viewColumn, selection });
  }
}

/** Holds nothing from the user's file: that arrives in messages and becomes text nodes. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const url = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'">
    <link rel="stylesheet" href="${url("panel.css")}">
    <title>Dependences</title>
  </head>
  <body>
    <main><p class="notice">Analysing…</p></main>
    <script nonce="${nonce}" src="${url("panel.js")}"></script>
  </body>
</html>`;
}
