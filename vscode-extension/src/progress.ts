/** The bar of a long command, which only moves forward and can cancel the work. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { type LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";
import { unlinked } from "./notifications";

export interface Bar {
  token: vscode.CancellationToken;
  advance(percent: number): void;
  say(message: string): void;
}

export function withBar<T>(title: string, work: (bar: Bar) => Promise<T>): Thenable<T> {
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: unlinked(`${title}…`), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    let reached = 0;
    return work({
      token,
      advance: (percent) => {
        if (percent > reached) progress.report({ increment: percent - reached });
        reached = Math.max(reached, percent);
      },
      say: (message) => {
        progress.report({ message: unlinked(message) });
      },
    });
  });
}

/** Lets the server move the bar. Returns undefined if the user cancels. */
export function requestWithBar<T>(
  client: LanguageClient,
  title: string,
  send: (workDoneToken: string, token: vscode.CancellationToken) => Promise<T>,
): Thenable<T | undefined> {
  return withBar(title, async (bar) => {
    const workDoneToken = randomUUID();
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
      if (report.kind !== "end") bar.advance(report.percentage ?? 0);
    });
    try {
      const answer = await send(workDoneToken, bar.token);
      return bar.token.isCancellationRequested ? undefined : answer;
    } catch (error) {
      if (bar.token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listener.dispose();
    }
  });
}
