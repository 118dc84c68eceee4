/** Lets the user pick the version that the file in the editor is compared with. */

import { realpath } from "node:fs/promises";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { findProgram, run } from "./process";

const MAX_LISTED_FILES = 200;

/** The version to compare with. */
export interface Baseline {
  name: string;
  text: string;
}
type Choice = vscode.QuickPickItem & { load: () => Promise<Baseline | undefined> };

/** `verb` is what is done with it, such as "Verify". Returns undefined if the user cancels. */
export async function pickBaseline(
  document: vscode.TextDocument,
  verb: string,
): Promise<Baseline | undefined> {
  const title = `${verb} Against`;
  return (await vscode.window.showQuickPick(choicesFor(document, verb), { title }))?.load();
}

async function choicesFor(document: vscode.TextDocument, verb: string): Promise<Choice[]> {
  const { uri } = document;
  const saved = async (): Promise<Baseline> => ({ name: "the saved file", text: await read(uri) });
  const browse = async (): Promise<Baseline | undefined> => {
    const [other] = (await vscode.window.showOpenDialog({ openLabel: verb })) ?? [];
    return other && fromFile(other);
  };
  const own = [
    { label: "$(save) The saved file", load: saved },
    { label: "$(git-commit) Git's HEAD", load: () => committed(uri.fsPath) },
  ];
  const others = (await vscode.workspace.findFiles("**/*.mlir", undefined, MAX_LISTED_FILES))
    .filter((other) => other.toString() !== uri.toString())
    .map((other) => ({
      label: vscode.workspace.asRelativePath(other).replaceAll("$(", "\\$("),
      load: () => fromFile(other),
    }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const another = { label: "$(folder-opened) Another file…", load: browse };
  return [...(uri.scheme === "file" ? own : []), another, ...others];
}

async function read(uri: vscode.Uri): Promise<string> {
  return new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
}

/** Unsaved edits count. The file is not opened, which would put its findings in Problems. */
async function fromFile(uri: vscode.Uri): Promise<Baseline> {
  const open = vscode.workspace.textDocuments.find(
    (each) => each.uri.toString() === uri.toString(),
  );
  return { name: basename(uri.path), text: open?.getText() ?? (await read(uri)) };
}

async function committed(path: string): Promise<Baseline> {
  // A repository's own configuration can make git run programs.
  if (!vscode.workspace.isTrusted) throw new Error("git is not run in Restricted Mode.");
  const git = await findProgram("git");
  if (!git) throw new Error("git is not on PATH.");
  const real = await realpath(path);
  const args = ["-C", dirname(real), "cat-file", "blob", `HEAD:./${basename(real)}`];
  const text = await run(git, args, { maxBuffer: Infinity });
  return { name: "HEAD", text: text.replace(/^\uFEFF/, "") };
}
