/** The private environment that holds the wheel which the extension carries. */

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { messageOf, run, SetupError } from "./process";
import { interpreterIn, type Python, pythonForInstalling } from "./python";

/** Holds the digest of the wheel that an environment was made from. */
const RECEIPT = "installed-wheel";
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

export class PrivateEnvironment {
  private readonly storage: string;
  /** Names the folder in use. An environment cannot be moved, so a new one gets a new name. */
  private readonly pointer: string;
  private installation: Promise<void> | undefined;
  private replaced: string[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.pointer = join(this.storage, "current-server");
  }

  private get folder(): string {
    const name = existsSync(this.pointer) ? basename(readFileSync(this.pointer, "utf8")) : "";
    return join(this.storage, name || "server");
  }

  get python(): string {
    return interpreterIn(this.folder);
  }

  async state(): Promise<"absent" | "broken" | "outdated" | "current"> {
    const receipt = join(this.folder, RECEIPT);
    if (!existsSync(receipt)) return "absent";
    // The interpreter is a link, which breaks when the system's Python is replaced.
    if (!existsSync(this.python)) return "broken";
    const isSame = (await readFile(receipt, "utf8")) === (await this.wheel()).digest;
    return isSame ? "current" : "outdated";
  }

  /** Builds a new environment beside the one in use, and switches only if that succeeds. */
  install(): Promise<void> {
    this.installation ??= this.replace().finally(() => {
      this.installation = undefined;
    });
    return this.installation;
  }

  /** Call it once no server runs from an environment that `install` has replaced. */
  async removeReplaced(): Promise<void> {
    await Promise.all(this.replaced.splice(0).map((folder) => rm(folder, REMOVAL)));
  }

  private async replace(): Promise<void> {
    if (process.platform === "win32") {
      throw new SetupError(
        "affine-lsp needs islpy, which has no wheel for Windows. Open the folder in WSL.",
      );
    }
    const python = await pythonForInstalling();
    await mkdir(this.storage, { recursive: true });
    const [previous, fresh] = [this.folder, await mkdtemp(join(this.storage, "server-"))];
    try {
      await this.build(fresh, python);
      const draft = join(fresh, "pointer");
      await writeFile(draft, basename(fresh));
      await rename(draft, this.pointer);
    } catch (error) {
      await rm(fresh, REMOVAL);
      throw error;
    }
    this.replaced.push(previous);
  }

  private async build(folder: string, python: Python): Promise<void> {
    const wheel = await this.wheel();
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: "Installing affine-lsp", cancellable: true };
    await vscode.window.withProgress(options, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => {
        abort.abort();
      });
      const step = async (message: string, advice: string, program: string, args: string[]) => {
        progress.report({ message });
        this.log.info([program, ...args].join(" "));
        try {
          await run(program, ["-I", ...args], { signal: abort.signal });
        } catch (error) {
          if (token.isCancellationRequested) throw new vscode.CancellationError();
          this.log.error(messageOf(error));
          throw new SetupError(`affine-lsp could not be installed. ${advice}`);
        }
      };
      await step(
        `creating an environment with Python ${python.version}…`,
        `${python.path} cannot create an environment; on Debian and Ubuntu, install python3-venv.`,
        python.path,
        ["-m", "venv", folder],
      );
      await step(
        "downloading its dependencies…",
        "pip could not install its dependencies from PyPI; the logs say why.",
        interpreterIn(folder),
        ["-m", "pip", "install", "--no-input", "--disable-pip-version-check", wheel.path],
      );
      await step("trying it…", "It does not run; the logs say why.", interpreterIn(folder), [
        "-c",
        "import islpy, affine_lsp.server.app",
      ]);
    });
    await writeFile(join(folder, RECEIPT), wheel.digest);
  }

  private async wheel(): Promise<{ path: string; digest: string }> {
    const folder = this.context.asAbsolutePath("dist/wheel");
    const path = join(folder, ...(await readdir(folder)));
    return {
      path,
      digest: createHash("sha256")
        .update(await readFile(path))
        .digest("hex"),
    };
  }
}
