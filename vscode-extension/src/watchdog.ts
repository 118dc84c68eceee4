/** Notices when a server that has started stops answering, and when it answers again. */

import * as vscode from "vscode";

const TICK_MS = 2000;
const MAX_SILENT_TICKS = 5;

/** It counts ticks and not the clock, so a machine that has slept raises no alarm. */
export function watchdog(
  ping: () => Promise<unknown>,
  report: (isFrozen: boolean) => void,
): vscode.Disposable {
  let silentTicks = 0;
  let isDisposed = false;
  const hear = (): void => {
    if (silentTicks > MAX_SILENT_TICKS && !isDisposed) report(false);
    silentTicks = 0;
  };
  const timer = setInterval(() => {
    // An error is an answer too, such as that of an older server which does not know the request.
    if (silentTicks === 0) ping().then(hear, hear);
    if (silentTicks++ === MAX_SILENT_TICKS) report(true);
  }, TICK_MS);
  return new vscode.Disposable(() => {
    isDisposed = true;
    clearInterval(timer);
  });
}
