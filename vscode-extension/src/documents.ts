/** Which documents the server is given. */

import * as vscode from "vscode";

export const DOCUMENTS = ["file", "untitled"].map((scheme) => ({ scheme, language: "mlir" }));

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/** The editor that a command is for. If there is none, the user is told. */
export function activeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor && isServed(editor.document)) return editor;
  void vscode.window.showInformationMessage("Open an MLIR file first.");
  return undefined;
}
