/** The item in the status bar, and the menu behind it. */

import * as vscode from "vscode";
import { isServed } from "./documents";
import { openSettings } from "./notifications";
import type { Server } from "./server";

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
    const { icon, summary, count, detail, colour } = describe(server, document.uri);
    item.text = `$(${icon}) Affine${count ? ` ${count}` : ""}`;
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
  count?: string;
  detail?: string;
  colour?: "warning" | "error";
}

function describe({ health, files }: Server, uri: vscode.Uri): Look {
  switch (health.state) {
    case "starting":
      return { icon: "loading~spin", summary: "starting" };
    case "missing":
      return { icon: "warning", summary: "not installed", colour: "warning" };
    case "failed":
      return { icon: "error", summary: "stopped", detail: health.reason, colour: "error" };
    case "running": {
      if (health.isFrozen) return { icon: "warning", summary: "not responding", colour: "warning" };
      const { state = "analysing", shown = 0, total } = files.get(uri.toString()) ?? {};
      const count = total ? `${shown} of ${total}` : undefined;
      const detail = [
        count && `${count} findings are shown: warnings first, then those nearest to what you see`,
        `${health.launch.command}, from ${health.launch.origin}`,
      ]
        .filter(Boolean)
        .join("\n");
      return state === "analysing"
        ? { icon: "sync~spin", summary: "analysing", count, detail }
        : { icon: "check", summary: "ready", count, detail };
    }
  }
}

interface Entry {
  label: string;
  run: () => Thenable<unknown>;
}

function entry(label: string, command: string): Entry {
  return { label, run: () => vscode.commands.executeCommand(`affineLsp.${command}`) };
}

/** The likeliest remedy comes first. Installing cannot help while a setting names the program. */
function entriesFor({ health }: Server): Entry[] {
  const setting = health.state === "failed" ? health.setting : undefined;
  const install = entry("$(cloud-download) Install Bundled Server", "installServer");
  const restart = entry("$(debug-restart) Restart Server", "restart");
  const logs = entry("$(output) Show Logs", "showLogs");
  const settings = { label: "$(gear) Open Settings", run: () => openSettings(setting) };
  switch (health.state) {
    case "running":
      if (health.isFrozen) return [restart, logs, settings];
      return [
        entry("$(type-hierarchy) Show Dependences", "showDependences"),
        entry("$(symbol-structure) Transform Loop…", "transformLoop"),
        entry("$(verified) Verify Against…", "verifyAgainst"),
        entry("$(rocket) Optimize File…", "optimizeFile"),
        entry("$(dashboard) Optimize File (Measured)…", "optimizeFileMeasured"),
        entry("$(watch) Benchmark Against…", "benchmarkAgainst"),
        entry("$(merge) Fuse Loops in File…", "fuseFile"),
        entry("$(arrow-right) Forward Stores in File…", "forwardFile"),
        entry("$(symbol-array) Normalize Memrefs in File…", "normalizeFile"),
        ...[restart, logs, settings],
      ];
    case "missing":
      return [install, settings, restart, logs];
    case "starting":
      return [restart, logs, settings];
    case "failed":
      return setting ? [settings, restart, logs] : [restart, logs, install, settings];
  }
}

export async function showMenu(server: Server): Promise<void> {
  await (await vscode.window.showQuickPick(entriesFor(server), { title: "affine-lsp" }))?.run();
}
