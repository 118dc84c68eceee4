/** Notices when a server that has started stops answering, and when it answers again. */

import * as vscode from "vscode";

const TICK_MS = 2000;
const MAX_SILENT_TICKS = 5;

/**
 * The alarm that `raiseAlarm` returns is disposed of when the server answers, or the watch ends.
 * This counts ticks and not the clock, so a machine that has slept raises none.
 */
export function watchdog(
  ping: () => Promise<unknown>,
  raiseAlarm: () => vscode.Disposable,
): vscode.Disposable {
  let silentTicks = 0;
  let alarm: vscode.Disposable | undefined;
  const hear = (): void => {
    silentTicks = 0;
    alarm?.dispose();
    alarm = undefined;
  };
  const timer = setInterval(() => {
    // An error is an answer too, such as that of an older server which does not know the request.
    if (silentTicks === 0) ping().then(hear, hear);
    if (silentTicks++ === MAX_SILENT_TICKS) alarm = raiseAlarm();
  }, TICK_MS);
  return new vscode.Disposable(() => {
    clearInterval(timer);
    hear();
  });
}
