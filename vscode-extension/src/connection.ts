/** One run of the server: its process, and the language client that talks to it. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { DOCUMENTS } from "./documents";
import type { Launch } from "./locate";
import { unlinked } from "./notifications";
import { limitIdleTime } from "./patience";
import { messageOf, NEUTRAL_FOLDER, SetupError, unlessAborted } from "./process";
import { chosenSettings, SECTION } from "./settings";

const START_SECONDS = 20;
const EXIT_MS = 2000;

export class Connection {
  readonly client: ExtensionClient;
  private process: ChildProcess | undefined;
  /** How the process has ended, in words. It is undefined if there never was a process. */
  private ending = Promise.resolve<string | undefined>(undefined);
  private endingIsLogged: Promise<void> | undefined;

  constructor(
    readonly launch: Launch,
    private readonly log: vscode.LogOutputChannel,
    onLoss: () => void,
  ) {
    this.client = new ExtensionClient(SECTION, "affine-lsp", () => this.spawn(), {
      documentSelector: DOCUMENTS,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      middleware: MIDDLEWARE,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          if (!this.client.isEnding) {
            this.endingIsLogged ??= this.logEnding();
            setImmediate(onLoss); // once the library has tidied up
          }
          // The library would log that no restart follows, but that is for `onLoss` to decide.
          const message = `The connection to ${launch.command} has closed.`;
          return { action: CloseAction.DoNotRestart, handled: true, message };
        },
      },
    });
  }

  async start(signal: AbortSignal): Promise<void> {
    const late = new AbortController();
    const timeout = late.signal;
    const endLimit = limitIdleTime(() => this.process?.pid, START_SECONDS, late.abort.bind(late));
    try {
      await unlessAborted(this.client.start(), AbortSignal.any([signal, timeout]));
    } catch (error) {
      // A write to a process that has ended can fail before its output is seen to close.
      if (!signal.aborted && !timeout.aborted) this.endingIsLogged ??= this.logEnding();
      await this.stop();
      signal.throwIfAborted();
      const { command, origin, setting } = this.launch;
      if (!timeout.aborted) this.log.error(messageOf(error));
      const fault = timeout.aborted
        ? `gave no answer in ${START_SECONDS} s, and was ended. It comes from ${origin}`
        : "failed. The logs say why";
      throw new SetupError(`affine-lsp did not start: ${command} ${fault}.`, setting);
    } finally {
      endLimit();
    }
  }

  async stop(): Promise<void> {
    this.client.isEnding = true;
    if (this.client.isRunning()) {
      await this.client.dispose().catch((error: unknown) => {
        this.log.warn(`The server did not stop by itself: ${messageOf(error)}`);
      });
    }
    await this.endingIsLogged; // Killing it sooner would hide its own status.
    const pid = this.process?.pid;
    this.process = undefined;
    try {
      if (pid) process.kill(-pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }

  private async logEnding(): Promise<void> {
    const how = await Promise.race([this.ending, sleep(EXIT_MS, "has not ended, and is killed")]);
    if (how) this.log.error(`The server ${how}.`);
  }

  /** The process leads a group of its own, so that a script ends with all that it started. */
  private async spawn(): Promise<ChildProcess> {
    const { command, args } = this.launch;
    const child = (this.process = spawn(command, args, { cwd: NEUTRAL_FOLDER, detached: true }));
    await once(child, "spawn");
    this.ending = new Promise((resolve) =>
      child.once("exit", (status, signal) => {
        resolve(signal ? `was ended by ${signal}` : `exited with status ${String(status)}`);
      }),
    );
    return child;
  }
}

const MIDDLEWARE: Middleware = {
  // VS Code says nothing when an action's edit is refused, so the fix would seem ignored.
  resolveCodeAction: async (action, token, next) => {
    try {
      return await next(action, token);
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) {
        void vscode.window.showWarningMessage(unlinked(`affine-lsp: ${messageOf(error)}`));
      }
      throw error;
    }
  },
  workspace: {
    configuration: ({ items }) =>
      items.map(({ section, scopeUri }) => {
        const uri = scopeUri ? vscode.Uri.parse(scopeUri) : undefined;
        return section === SECTION ? chosenSettings(uri) : null;
      }),
  },
};

class ExtensionClient extends LanguageClient {
  /** From then on, messages that cannot be sent are to be expected. */
  isEnding = false;

  /** Logs failures without showing them: one failed start would raise three notifications. */
  override error(message: string, data?: unknown): void {
    if (!this.isEnding) super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { affineLsp: true };
  }
}
