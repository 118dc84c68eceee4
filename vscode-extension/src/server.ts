/** Starts and stops the language server, and says how it is doing. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { PrivateEnvironment } from "./install";
import { type Launch, locateServer } from "./locate";
import { messageOf, NEUTRAL_FOLDER, SetupError } from "./process";
import { statusNotification } from "./protocol";
import { chosenSettings, SECTION } from "./settings";

export type Health =
  | { state: "starting" | "missing" }
  | { state: "running"; launch: Launch }
  | { state: "failed"; reason: string };

const DOCUMENTS = ["file", "untitled"].map((scheme) => ({ scheme, language: "mlir" }));
const MAX_CRASHES = 4;
const CRASH_MEMORY_MS = 180_000;

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

export class Server {
  health: Health = { state: "starting" };
  /** The documents that are being analysed. */
  readonly busy = new Set<string>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly environment: PrivateEnvironment;
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();
  private crashes: number[] = [];

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.environment = new PrivateEnvironment(context, log);
  }

  /** The client, once any start that is under way has ended; undefined if no server runs. */
  async running(): Promise<LanguageClient | undefined> {
    await this.queue;
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Restarts take turns, so that two servers never run at once. */
  restart(beforeStart?: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(async () => {
      try {
        await this.stop();
        this.report({ state: "starting" });
        await beforeStart?.();
        await this.start();
      } catch (error) {
        if (error instanceof vscode.CancellationError) this.report({ state: "missing" });
        else void this.fail(messageOf(error));
      }
    });
    return this.queue;
  }

  install(): Promise<void> {
    return this.restart(() => this.environment.install());
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.state !== State.Running) return;
    await client.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop by itself: ${messageOf(error)}`);
    });
  }

  async settingsChanged(): Promise<void> {
    const client = await this.running();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  private async start(): Promise<void> {
    const launch = await locateServer(this.environment);
    if (!launch) {
      void this.offerInstall();
      return;
    }
    this.log.info(`Starting ${launch.command}, from ${launch.origin}`);
    const client = (this.client = this.createClient(launch));
    client.onNotification(statusNotification, ({ uri, state }) => {
      this.busy[state === "analysing" ? "add" : "delete"](vscode.Uri.parse(uri).toString());
      this.changes.fire();
    });
    try {
      await client.start();
    } catch (error) {
      this.log.error(messageOf(error));
      throw new SetupError(`affine-lsp did not start: ${launch.command} failed. The logs say why.`);
    }
    this.report({ state: "running", launch });
  }

  private createClient({ command, args }: Launch): LanguageClient {
    const executable = { command, args, options: { cwd: NEUTRAL_FOLDER } };
    const client: LanguageClient = new QuietClient(SECTION, "affine-lsp", executable, {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          if (client === this.client && this.health.state === "running") this.crashed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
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
      },
    });
    return client;
  }

  private crashed(): void {
    const now = Date.now();
    this.client = undefined;
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_MEMORY_MS), now];
    if (this.crashes.length < MAX_CRASHES) void this.restart();
    else void this.fail("affine-lsp keeps crashing, so it was not restarted. The logs say why.");
  }

  private report(health: Health): void {
    this.health = health;
    if (health.state !== "running") this.busy.clear();
    this.changes.fire();
  }

  private async offerInstall(): Promise<void> {
    this.report({ state: "missing" });
    const choice = await vscode.window.showInformationMessage(
      "The affine-lsp server was not found. Install the copy that comes with this extension? " +
        "It gets a Python environment of its own, and its dependencies come from PyPI.",
      "Install",
      "Open Settings",
    );
    if (choice === "Install") await this.install();
    else if (choice) await openSettings();
  }

  private async fail(reason: string): Promise<void> {
    this.log.error(reason);
    this.report({ state: "failed", reason });
    const choice = await vscode.window.showErrorMessage(
      unlinked(reason),
      "Show Logs",
      "Open Settings",
    );
    if (choice === "Show Logs") this.log.show();
    else if (choice) await openSettings();
  }
}

/** Logs its failures without showing them: one failed start would raise three notifications. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Notifications turn `[text](command:…)` into a link, and a path may be spelled that way. */
export function unlinked(message: string): string {
  return message.replaceAll("](", "] (");
}

export async function openSettings(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.`);
}
