/** A time limit that a busy machine does not use up. */

import { readFileSync } from "node:fs";

const TICKS = 20;
const BUSY_FACTOR = 6; // A program that computes for ever still has to be ended.

/** Whether the process is running, or waits for a processor or a disk. Only Linux says so. */
function isBusy(pid: number | undefined): boolean {
  try {
    return /\) [RD] [^)]*$/.test(readFileSync(`/proc/${String(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Calls `giveUp` once the process has been idle for that long. Returns what ends the wait. */
export function limitIdleTime(
  pid: () => number | undefined,
  seconds: number,
  giveUp: () => void,
): () => void {
  let left = TICKS * BUSY_FACTOR;
  const tick = (): void => {
    left -= isBusy(pid()) ? 1 : BUSY_FACTOR;
    if (left > 0) return;
    clearInterval(timer);
    giveUp();
  };
  const timer = setInterval(tick, (seconds * 1000) / TICKS);
  return () => {
    clearInterval(timer);
  };
}
