/** The item in the status bar, and the menu behind it. */

import * as vscode from "vscode";
import { isServed, openSettings, type Server } from "./server";

export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(
    "affineLsp.status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  item.name = "affine-lsp";
  item.command = "affineLsp.showMenu";

  const update = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isServed(document)) {
      item.hide();
      return;
    }
    const { icon, summary, detail, colour } = describe(server, document.uri);
    item.text = `$(${icon}) Affine`;
    item.tooltip = [`affine-lsp: ${summary}`, detail].filter(Boolean).join("\n");
    item.accessibilityInformation = { label: `affine-lsp: ${summary}`, role: "button" };
    item.backgroundColor = colour
      ? new vscode.ThemeColor(`statusBarItem.${colour}Background`)
      : undefined;
    item.show();
  };
  update();
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidOpenTextDocument(update), // also fires when the language is changed
  );
}

interface Look {
  icon: string;
  summary: string;
  detail?: string;
  colour?: "warning" | "error";
}

function describe({ health, busy }: Server, uri: vscode.Uri): Look {
  switch (health.state) {
    case "starting":
      return { icon: "loading~spin", summary: "starting" };
    case "missing":
      return { icon: "warning", summary: "not installed", colour: "warning" };
    case "failed":
      return { icon: "error", summary: "stopped", detail: health.reason, colour: "error" };
    case "running": {
      const detail = `${health.launch.command}, from ${health.launch.origin}`;
      return busy.has(uri.toString())
        ? { icon: "sync~spin", summary: "analysing", detail }
        : { icon: "check", summary: "ready", detail };
    }
  }
}

export async function showMenu(server: Server): Promise<void> {
  const entry = (label: string, command: string) => ({
    label,
    run: () => vscode.commands.executeCommand(`affineLsp.${command}`),
  });
  const first =
    server.health.state === "running"
      ? [
          entry("$(type-hierarchy) Show Dependences", "showDependences"),
          entry("$(merge) Fuse Loops in File…", "fuseFile"),
          entry("$(arrow-right) Forward Stores in File…", "forwardFile"),
          entry("$(symbol-array) Normalize Memrefs in File…", "normalizeFile"),
        ]
      : [entry("$(cloud-download) Install Bundled Server", "installServer")];
  const entries = [
    ...first,
    entry("$(debug-restart) Restart Server", "restart"),
    entry("$(output) Show Logs", "showLogs"),
    { label: "$(gear) Open Settings", run: openSettings },
  ];
  await (await vscode.window.showQuickPick(entries, { title: "affine-lsp" }))?.run();
}
