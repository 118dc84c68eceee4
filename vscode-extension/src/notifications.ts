/** What the user is told, and offered, when something is wrong. */

import { once } from "node:events";
import * as vscode from "vscode";
import { SECTION } from "./settings";

export const NOT_RUNNING = "affine-lsp is not running. Its status item says why.";

// VS Code cuts a notification off at 1,000 characters, and the answers come last.
const MAX_QUESTION_LENGTH = 800;

/** Notifications turn `[text](command:…)` into a link, and a path may be spelled that way. */
export function unlinked(message: string): string {
  return message.replaceAll("](", "] (");
}

/**
 * Shows a question until it is disposed of. An extension can close no notification but one of
 * progress, whose only button is Cancel. So each answer is a link to one of our commands.
 */
export function showQuestion(
  question: string,
  answers: Record<string, string>,
  onCancel?: () => unknown,
): vscode.Disposable {
  const cut = question.length > MAX_QUESTION_LENGTH ? "…" : "";
  // A bracket that is left open would make the rest of the text a part of the first link.
  const text = unlinked(question.slice(0, MAX_QUESTION_LENGTH)).replaceAll(/\[(?![^\]]*\])/g, "［");
  const links = Object.entries(answers).map(
    ([label, command]) => `[${label}](command:${SECTION}.${command})`,
  );
  const title = `${text}${cut} ${links.join(" · ")}`;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  const abort = new AbortController();
  const disposed = once(abort.signal, "abort");
  void vscode.window.withProgress(options, (progress, token) => {
    progress.report({ increment: 100 });
    token.onCancellationRequested(() => onCancel?.());
    return disposed;
  });
  return new vscode.Disposable(() => {
    abort.abort();
  });
}

export function warnOfChange(): void {
  void vscode.window.showWarningMessage(
    "The file changed in the meantime, so nothing was applied. Run the command again.",
  );
}

export async function openSettings(key = ""): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.${key}`);
}

/** The notifications about a server that does not run, which go away once it does. */
export class Complaints {
  private readonly unanswered = new Set<Thenable<unknown>>();

  async ask<Choice>(shown: Thenable<Choice>): Promise<Choice> {
    this.unanswered.add(shown);
    try {
      return await shown;
    } finally {
      this.unanswered.delete(shown);
    }
  }

  /** An extension cannot close its own notification. Hidden ones stay under the bell. */
  async withdraw(): Promise<void> {
    if (this.unanswered.size === 0) return;
    this.unanswered.clear();
    await vscode.commands.executeCommand("notifications.hideToasts");
  }
}
