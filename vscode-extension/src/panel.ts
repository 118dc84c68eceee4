/** The "Show Dependences" panel: asks the server about the cursor and feeds the web view. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { isServed } from "./documents";
import { NOT_RUNNING } from "./notifications";
import type { Focus, FromPanel, Kept, Position, Range, StepPreview, ToPanel } from "./picture";
import { messageOf } from "./process";
import { dependencesRequest } from "./protocol";
import type { Server } from "./server";

const VIEW_TYPE = "affineLsp.dependences";

export class DependencePanel {
  private panel: vscode.WebviewPanel | undefined;
  /** In the last MLIR editor that was active: clicking the panel leaves none active. */
  private focus: Focus | undefined;
  /** The focus of the picture that is on show, which a click refers to. */
  private pictured: Focus | undefined;
  /** While a step is being chosen, it takes the picture's place. */
  private preview: StepPreview | undefined;
  private isOpenForPreview = false;
  private isRevealing = false;
  private request: vscode.CancellationTokenSource | undefined;
  private readonly assets: vscode.Uri;

  constructor(
    extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {
    this.assets = vscode.Uri.joinPath(extensionUri, "dist");
  }

  /** Brings the panel back after a reload of the window. */
  register(): vscode.Disposable {
    return vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, state?: { focus?: Focus }) => {
        this.panel?.dispose();
        this.focus = state?.focus;
        this.adopt(panel);
        this.follow(vscode.window.activeTextEditor);
        return Promise.resolve();
      },
    });
  }

  show(): void {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (this.panel) this.panel.reveal(undefined, true);
    else this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Dependences", beside));
    this.follow(vscode.window.activeTextEditor);
  }

  showPreview(preview: StepPreview): void {
    this.isOpenForPreview ||= !this.panel;
    this.preview = preview;
    if (!this.panel?.visible) this.show();
    void this.refresh();
  }

  /** Withdraws the verdict on show, which is not that of the step now being tried. */
  expectPreview(): void {
    if (this.preview) void this.panel?.webview.postMessage({ waiting: true } satisfies ToPanel);
  }

  endPreview(): void {
    this.preview = undefined;
    if (this.isOpenForPreview) this.panel?.dispose();
    this.isOpenForPreview = false;
    void this.refresh();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const isFollowed = (uri: vscode.Uri): boolean => uri.toString() === this.focus?.uri;
    let health = this.server.health;
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPanel) =>
        "reveal" in message ? this.reveal(message.reveal, message.keeps) : this.refresh(),
      ),
      vscode.window.onDidChangeActiveTextEditor(this.follow),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isFollowed(document.uri)) void this.refresh();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (!isFollowed(uri)) return;
        this.focus = undefined;
        void this.refresh();
      }),
      // New diagnostics are the one sign that `affine-lsp.toml` or a setting has taken effect.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (!this.request && uris.some(isFollowed)) void this.refresh();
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
    const localResourceRoots = [this.assets];
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    panel.webview.html = page(panel.webview, this.assets);
    this.panel = panel;
  }

  private readonly follow = (editor: vscode.TextEditor | undefined): void => {
    if (!editor || !isServed(editor.document) || this.isRevealing) return;
    const { line, character } = editor.selection.active;
    const [uri, cursor] = [editor.document.uri.toString(), { line, character }];
    if (
      uri !== this.focus?.uri ||
      !editor.selection.active.isEqual(positionOf(this.focus.cursor))
    ) {
      this.focus = { uri, cursor, position: cursor, centre: cursor };
    }
    void this.refresh();
  };

  private async refresh(): Promise<void> {
    this.request?.cancel();
    if (!this.panel?.visible) return; // the view announces itself when it is shown again
    const request = (this.request = new vscode.CancellationTokenSource());
    const focus = this.focus;
    void this.panel.webview.postMessage({ waiting: true } satisfies ToPanel);
    const message = await this.describe(focus, request.token);
    if (request === this.request) this.request = undefined;
    if (request.token.isCancellationRequested) return;
    this.pictured = focus;
    await this.panel.webview.postMessage(message);
  }

  private async describe(
    focus: Focus | undefined,
    token: vscode.CancellationToken,
  ): Promise<ToPanel> {
    if (this.preview) return { preview: this.preview };
    if (!focus) return { notice: "Open an MLIR file to see its dependences." };
    const client = await this.server.running();
    if (!client) return { notice: NOT_RUNNING };
    try {
      // After a reload, the file may be in a tab that has not been shown yet.
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(focus.uri));
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
      const place = { textDocument, position: focus.position, centre: focus.centre };
      const picture = await client.sendRequest(dependencesRequest, place, token);
      if (picture) return { picture, focus };
      return { notice: "Put the cursor in a function that has loops." };
    } catch (error) {
      return { notice: `The dependences could not be worked out: ${messageOf(error)}` };
    }
  }

  /** Moves the cursor. What is kept stays as it is, however far that goes. */
  private async reveal({ start, end }: Range, keeps: Kept): Promise<void> {
    const pictured = this.pictured;
    if (!pictured) return;
    this.focus = {
      uri: pictured.uri,
      cursor: end,
      position: keeps === "nest" ? pictured.position : end,
      centre: keeps === "nothing" ? end : pictured.centre,
    };
    const editor = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.toString() === pictured.uri,
    );
    const viewColumn = editor?.viewColumn ?? vscode.ViewColumn.One;
    const selection = new vscode.Range(positionOf(start), positionOf(end));
    this.isRevealing = true; // on its way, the editor reports its old cursor
    try {
      await vscode.window.showTextDocument(vscode.Uri.parse(pictured.uri), {
        viewColumn,
        selection,
      });
    } finally {
      this.isRevealing = false;
    }
    await this.refresh();
  }
}

function positionOf({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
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
