/** What the user is told, and offered, when something is wrong. */

import * as vscode from "vscode";
import { SECTION } from "./settings";

export const NOT_RUNNING = "affine-lsp is not running. Its status item says why.";

/** Notifications turn `[text](command:…)` into a link, and a path may be spelled that way. */
export function unlinked(message: string): string {
  return message.replaceAll("](", "] (");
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
