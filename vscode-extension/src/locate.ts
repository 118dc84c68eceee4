import type { PrivateEnvironment } from "./install";
import { findProgram, type ProgramSetting, SetupError } from "./process";
import { activePythons } from "./python";
import { programSetting } from "./settings";

export interface Launch {
  command: string;
  args: string[];
  /** How it was found, to follow "from". */
  origin: string;
  /** The setting that names it. */
  setting?: ProgramSetting;
  isBundled?: boolean;
}

const SERVE = ["serve", "--stdio"];

/** The arguments that run another command of the same program. */
export function argumentsFor({ args }: Launch, command: string[]): string[] {
  return [...args.slice(0, -SERVE.length), ...command];
}

function asModule(python: string, origin: string): Launch {
  return { command: python, args: ["-m", "affine_lsp", ...SERVE], origin };
}

/** `renew` installs the bundled server again, and reports its own failure. */
export async function locateServer(
  environment: PrivateEnvironment,
  renew: () => Promise<void>,
): Promise<Launch | undefined> {
  const chosen = programSetting("path");
  if (chosen) {
    const command = await findProgram(chosen);
    if (command)
      return { command, args: SERVE, origin: "the setting affineLsp.path", setting: "path" };
    throw new SetupError(
      `The setting affineLsp.path names ${chosen}, which is not a program.`,
      "path",
    );
  }
  const python = (await activePythons()).find((candidate) => candidate.hasServer);
  if (python) return asModule(python.path, "the active Python environment");

  const command = await findProgram("affine-lsp");
  if (command) return { command, args: SERVE, origin: "PATH" };

  // The user agreed to the first installation; it then follows the extension's version.
  if (["outdated", "broken"].includes(await environment.state())) await renew();
  if (["absent", "broken"].includes(await environment.state())) return undefined;
  return { ...asModule(environment.python, "the extension's own environment"), isBundled: true };
}
