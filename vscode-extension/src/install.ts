/** The private environment that holds the wheel which the extension carries. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import { messageOf, run, SetupError } from "./process";
import { interpreterIn, pythonForInstalling } from "./python";

export class PrivateEnvironment {
  readonly python: string;
  private readonly folder: string;
  /** Holds the wheel's digest. Written last, so that half an installation counts as none. */
  private readonly receipt: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.folder = join(context.globalStorageUri.fsPath, "server");
    this.receipt = join(this.folder, "installed-wheel");
    this.python = interpreterIn(this.folder);
  }

  async state(): Promise<"absent" | "outdated" | "current"> {
    if (!existsSync(this.receipt)) return "absent";
    const isSame = (await readFile(this.receipt, "utf8")) === (await this.wheel()).digest;
    // The interpreter is a link, which breaks when the system's Python is replaced.
    return isSame && existsSync(this.python) ? "current" : "outdated";
  }

  async install(): Promise<void> {
    if (process.platform === "win32") {
      throw new SetupError(
        "affine-lsp needs islpy, which has no wheel for Windows. Open the folder in WSL.",
      );
    }
    const python = await pythonForInstalling();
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
          await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
          if (token.isCancellationRequested) throw new vscode.CancellationError();
          this.log.error(messageOf(error));
          throw new SetupError(`affine-lsp could not be installed. ${advice}`);
        }
      };
      await step(
        `creating an environment with Python ${python.version}…`,
        `${python.path} cannot create an environment; on Debian and Ubuntu, install python3-venv.`,
        python.path,
        ["-m", "venv", "--clear", this.folder],
      );
      await step(
        "downloading its dependencies…",
        "pip could not install its dependencies from PyPI; the logs say why.",
        this.python,
        ["-m", "pip", "install", "--no-input", "--disable-pip-version-check", wheel.path],
      );
      await writeFile(this.receipt, wheel.digest);
    });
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
