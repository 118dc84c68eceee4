import { execFile } from "node:child_process";
import { once } from "node:events";
import { delimiter, isAbsolute } from "node:path";
import { promisify } from "node:util";
import which from "which";

/** Where programs run. `python -m` imports from its working folder, so it is never the workspace. */
export const NEUTRAL_FOLDER = __dirname;

export type ProgramSetting = "path" | "python";

/** A failure whose message tells the user what to do. `setting` is the one that is to blame. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly setting?: ProgramSetting,
  ) {
    super(message);
  }
}

/** Stops waiting for `work` when the signal comes. The work itself goes on. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = signal.aborted ? Promise.resolve() : once(signal, "abort");
  await Promise.race([work, aborted]);
  signal.throwIfAborted();
  return work;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns what the program printed; if it fails, the error's message holds that. */
export async function run(
  program: string,
  args: string[],
  options: { signal?: AbortSignal; timeout?: number; maxBuffer?: number },
): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd: NEUTRAL_FOLDER, ...options })).stdout;
  } catch (error) {
    const { stdout = "", stderr = "" } = error as { stdout?: string; stderr?: string };
    throw new Error((stdout + stderr).trim() || messageOf(error), { cause: error });
  }
}

/** The executable at a path, or of that name on PATH, whose relative entries do not count. */
export async function findProgram(name: string): Promise<string | undefined> {
  const path = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter);
  return (await which(name, { path, nothrow: true })) ?? undefined;
}
