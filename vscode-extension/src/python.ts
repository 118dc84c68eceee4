import { join } from "node:path";
import * as vscode from "vscode";
import { findProgram, run, SetupError } from "./process";
import { programSetting, trustedFolders } from "./settings";

export interface Python {
  path: string;
  version: string;
  isRecent: boolean;
  hasServer: boolean;
}

/** The part of the Python extension's interface that is used here. */
interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(): { path: string };
    resolveEnvironment(path: {
      path: string;
    }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

const NAMES = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const PROBE = `
import json, sys
recent = sys.version_info >= (3, 11)
if recent:
    from importlib.util import find_spec
print(json.dumps({"version": sys.version.split()[0], "isRecent": recent,
                  "hasServer": recent and find_spec("affine_lsp") is not None}))`;

export function interpreterIn(environment: string): string {
  return join(environment, "bin", "python");
}

async function probe(name: string): Promise<Python | undefined> {
  const path = await findProgram(name);
  if (!path) return undefined;
  try {
    const answer = await run(path, ["-c", PROBE], { timeout: 20_000 });
    return { ...(JSON.parse(answer) as Python), path };
  } catch {
    return undefined; // such as a version manager's shim with nothing behind it
  }
}

export async function pythonExtension(): Promise<PythonExtension | undefined> {
  // It may choose an interpreter from inside the workspace.
  if (!vscode.workspace.isTrusted) return undefined;
  const extension = vscode.extensions.getExtension<PythonExtension>("ms-python.python");
  return extension?.activate().then(undefined, () => undefined);
}

/** The interpreters that the user works with, most deliberately chosen first. */
export async function activePythons(): Promise<Python[]> {
  const chosen = programSetting("python");
  if (chosen) {
    const python = await probe(chosen);
    if (python) return [python];
    throw new SetupError(
      `The setting affineLsp.python names ${chosen}, which does not run as Python.`,
      "python",
    );
  }
  const environments = (await pythonExtension())?.environments;
  const selected = await environments?.resolveEnvironment(environments.getActiveEnvironmentPath());
  const local = trustedFolders().map((folder) => join(folder, ".venv"));
  const folders = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX, ...local];
  const paths = [selected?.executable.uri?.fsPath, ...folders.map((f) => f && interpreterIn(f))];
  const found = await Promise.all(paths.flatMap((path) => (path ? [probe(path)] : [])));
  return found.filter((python) => python !== undefined);
}

export async function pythonForInstalling(): Promise<Python> {
  const seen = await activePythons();
  for (const name of programSetting("python") ? [] : NAMES) {
    if (seen.some((python) => python.isRecent)) break;
    const python = await probe(name);
    if (python) seen.push(python);
  }
  const recent = seen.find((python) => python.isRecent);
  if (recent) return recent;
  const fault = seen[0] ? `${seen[0].path} is ${seen[0].version}` : "none was found";
  throw new SetupError(
    `affine-lsp needs Python 3.11 or newer, but ${fault}. ` +
      "Install one, or name one in the setting affineLsp.python.",
    "python",
  );
}
