import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import * as vscode from "vscode";
import manifest from "../package.json";
import { type ProgramSetting, SetupError } from "./process";

export const SECTION = "affineLsp";
const CLIENT_KEYS = ["path", "python", "llvmBin", "trace.server"];
const KEYS_WITHOUT_FLAGS = ["severity", "inlayHints", "maxDiagnostics"];
const SERVER_KEYS = manifest.contributes.configuration
  .flatMap((group) => Object.keys(group.properties))
  .map((name) => name.slice(SECTION.length + 1))
  .filter((key) => !CLIENT_KEYS.includes(key));

/** The settings that the user set. Defaults stay out, or they would override `affine-lsp.toml`. */
export function chosenSettings(uri: vscode.Uri | undefined): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration(SECTION, { uri, languageId: "mlir" });
  const isChosen = (key: string): boolean =>
    Object.entries(configuration.inspect(key) ?? {}).some(
      ([level, value]) => /^(global|workspace).*Value$/.test(level) && value !== undefined,
    );
  return Object.fromEntries(
    SERVER_KEYS.filter(isChosen).map((key) => [key, configuration.get(key)]),
  );
}

/** The same settings as flags of the command line. */
export function chosenFlags(uri: vscode.Uri): string[] {
  return Object.entries(chosenSettings(uri)).flatMap(([key, value]) => {
    if (KEYS_WITHOUT_FLAGS.includes(key) || value === null) return [];
    if (key === "machine.threads") return [`--threads=${JSON.stringify(value)}`];
    const name = key.replace(/[A-Z]/g, "-$&").replace(".", "-").toLowerCase();
    if (typeof value === "boolean") return [value ? `--${name}` : `--no-${name}`];
    return [`--${name}=${[value].flat().map(String).join(",")}`];
  });
}

/** An absolute path, or a bare name to look for on PATH. */
export function programSetting(key: ProgramSetting): string | undefined {
  // In Restricted Mode VS Code itself drops the workspace's value of these keys.
  const written = vscode.workspace.getConfiguration(SECTION).get(key, "").trim();
  if (!/[\\/]/.test(written)) return written || undefined;
  const path = written.replace(/^~(?=[\\/])/, homedir);
  if (isAbsolute(path)) return path;
  const folder = trustedFolders()[0];
  if (!folder) {
    throw new SetupError(
      `The setting ${SECTION}.${key} is relative to the workspace, and no trusted folder is open.`,
      key,
    );
  }
  return resolve(folder, path.replace("${workspaceFolder}", "."));
}

export function trustedFolders(): string[] {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map((folder) => folder.uri.fsPath);
}
