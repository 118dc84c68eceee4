/** Starts, stops and installs the language server, and says how it is doing. */

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  type LanguageClient,
} from "vscode-languageclient/node";
import { Connection } from "./connection";
import { PrivateEnvironment } from "./install";
import { type Launch, locateServer } from "./locate";
import { Complaints, openSettings, showQuestion, unlinked } from "./notifications";
import { messageOf, type ProgramSetting, SetupError, unlessAborted } from "./process";
import { type FileStatus, pingRequest, statusNotification } from "./protocol";
import { watchdog } from "./watchdog";

export type Health =
  | { state: "starting" | "missing" }
  | { state: "running"; launch: Launch; isFrozen: boolean }
  | { state: "failed"; reason: string; setting?: ProgramSetting };

const MAX_CRASHES = 4;
const CRASH_MEMORY_MS = 180_000;

export class Server {
  health: Health = { state: "starting" };
  /** What the server last said of each document, by its URI. */
  readonly files = new Map<string, FileStatus>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly environment: PrivateEnvironment;
  private readonly complaints = new Complaints();
  private connection: Connection | undefined;
  private watchdog: vscode.Disposable | undefined;
  private attempt = { abort: new AbortController(), done: Promise.resolve() };
  private crashes: number[] = [];

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.environment = new PrivateEnvironment(context, log);
  }

  /** The client, once any start that is under way has ended; undefined if no server runs. */
  async running(): Promise<LanguageClient | undefined> {
    for (let awaited; awaited !== this.attempt;) await (awaited = this.attempt).done;
    const client = this.connection?.client;
    return client?.isRunning() ? client : undefined;
  }

  /** Cuts off a start that is under way. Two servers never run at once. */
  restart(): Promise<void> {
    const stopped = this.stop();
    const abort = new AbortController();
    const done = stopped
      .then(() => this.start(abort.signal))
      .catch((error: unknown) => {
        if (!abort.signal.aborted) this.fail(error);
      });
    this.attempt = { abort, done };
    return done;
  }

  async stop(): Promise<void> {
    const { abort, done } = this.attempt;
    abort.abort();
    await done;
    this.watchdog?.dispose();
    if (this.connection) this.report({ state: "starting" }); // Ending a frozen one takes a while.
    const connection = this.connection;
    this.connection = undefined;
    await connection?.stop();
  }

  /** A server that runs goes on running until the new one is there. */
  async install(): Promise<void> {
    try {
      await this.environment.install();
    } catch (error) {
      this.reportFailedInstallation(error);
      return;
    }
    await this.restart();
    const { health } = this;
    if (health.state === "running" && !health.launch.isBundled) {
      const { command, origin } = health.launch;
      const news = `The bundled server is installed, but ${command}, from ${origin}, comes first.`;
      void vscode.window.showInformationMessage(unlinked(news));
    }
  }

  async settingsChanged(): Promise<void> {
    const client = await this.running();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  private async start(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.report({ state: "starting" });
    const renew = () =>
      this.environment.install().catch((error: unknown) => {
        this.reportFailedInstallation(error);
      });
    const launch = await unlessAborted(locateServer(this.environment, renew), signal);
    await this.environment.removeReplaced();
    if (!launch) {
      void this.offerInstall();
      return;
    }
    this.log.info(`Starting ${launch.command}, from ${launch.origin}`);
    const connection: Connection = new Connection(launch, this.log, () => {
      if (connection === this.connection) this.crashed();
    });
    connection.client.onNotification(statusNotification, (status) => {
      this.files.set(vscode.Uri.parse(status.uri).toString(), status);
      this.changes.fire();
    });
    await connection.start(signal);
    this.connection = connection;
    this.log.info("The server is running.");
    this.report({ state: "running", launch, isFrozen: false });
    this.watchdog = watchdog(
      () => connection.client.sendRequest(pingRequest, {}),
      () => this.reportFreeze(launch),
    );
    await this.complaints.withdraw();
  }

  /** Returns what takes the report back. */
  private reportFreeze(launch: Launch): vscode.Disposable {
    const news = "affine-lsp is not responding.";
    this.log.warn(news);
    this.report({ state: "running", launch, isFrozen: true });
    const question = showQuestion(news, { "Restart Server": "restart", "Show Logs": "showLogs" });
    return new vscode.Disposable(() => {
      question.dispose();
      this.report({ state: "running", launch, isFrozen: false });
    });
  }

  private crashed(): void {
    this.watchdog?.dispose();
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_MEMORY_MS), now];
    if (this.crashes.length >= MAX_CRASHES) {
      this.fail(new Error("affine-lsp keeps crashing, so it was not restarted. The logs say why."));
      return;
    }
    const news = "affine-lsp ended unexpectedly, and is being restarted.";
    this.log.warn(news);
    void this.restart();
    void this.offerRemedies(vscode.window.showWarningMessage, news);
  }

  private report(health: Health): void {
    this.health = health;
    if (health.state !== "running") this.files.clear();
    this.changes.fire();
  }

  private async offerInstall(): Promise<void> {
    this.report({ state: "missing" });
    const choice = await this.complaints.ask(
      vscode.window.showInformationMessage(
        "The affine-lsp server was not found. Install the copy that comes with this extension? " +
          "It gets a Python environment of its own, and its dependencies come from PyPI.",
        "Install",
        "Open Settings",
      ),
    );
    if (choice === "Install") await this.install();
    else if (choice) await openSettings();
  }

  private reportFailedInstallation(error: unknown): void {
    if (error instanceof vscode.CancellationError) {
      const news = "The installation of affine-lsp was cancelled. Nothing has changed.";
      void vscode.window.showInformationMessage(news);
      return;
    }
    const reason = `${messageOf(error)} Nothing has changed.`;
    this.log.error(reason);
    void this.complaints.ask(
      this.offerRemedies(vscode.window.showErrorMessage, reason, settingOf(error)),
    );
  }

  private fail(error: unknown): void {
    const [reason, setting] = [messageOf(error), settingOf(error)];
    this.log.error(reason);
    this.report({ state: "failed", reason, setting });
    void this.complaints.ask(this.offerRemedies(vscode.window.showErrorMessage, reason, setting));
  }

  /** Where a setting is to blame, changing it comes first. */
  private async offerRemedies(
    show: (message: string, ...choices: string[]) => Thenable<string | undefined>,
    message: string,
    setting?: ProgramSetting,
  ): Promise<void> {
    const choices = ["Show Logs", "Open Settings"];
    const choice = await show(unlinked(message), ...(setting ? choices.reverse() : choices));
    if (choice === "Show Logs") this.log.show();
    else if (choice) await openSettings(setting);
  }
}

function settingOf(error: unknown): ProgramSetting | undefined {
  return error instanceof SetupError ? error.setting : undefined;
}
