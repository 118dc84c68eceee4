import * as vscode from "vscode";
import { Measurer } from "./measure";
import { DependencePanel } from "./panel";
import { Previews, type PreviewTarget } from "./preview";
import type { Step, Stretch } from "./protocol";
import { pythonExtension } from "./python";
import { Reasons } from "./reasons";
import { reportVisibleRanges } from "./scrolling";
import { Server } from "./server";
import { SECTION } from "./settings";
import { createStatusItem, showMenu } from "./status";
import { Steps } from "./steps";
import { Verifier } from "./verify";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("affine-lsp", { log: true });
  const server = (active = new Server(context, log));
  const reasons = new Reasons();
  const previews = new Previews(server, reasons);
  const panel = new DependencePanel(context.extensionUri, server);
  const steps = new Steps(server, panel);
  const verifier = new Verifier(server);
  const measurer = new Measurer(server, previews, log);
  const commands: Record<string, (argument: never) => unknown> = {
    showDependences: () => {
      panel.show();
    },
    transformLoop: () => steps.choose(),
    askForNumbers: (step: Step) => steps.ask(step),
    verifyAgainst: () => verifier.verify(),
    optimizeFile: () => previews.show("optimize"),
    optimizeFileMeasured: () => measurer.optimize(),
    benchmarkAgainst: () => measurer.benchmark(),
    previewOptimization: (stretch: Stretch) => previews.show("optimize", stretch),
    fuseFile: () => previews.show("fuse"),
    forwardFile: () => previews.show("forward"),
    normalizeFile: () => previews.show("normalize"),
    applyPreview: (target?: PreviewTarget) => previews.apply(target),
    discardPreview: (target?: PreviewTarget) => previews.discard(target),
    showReasons: () => {
      reasons.show();
    },
    restart: () => server.restart(),
    installServer: () => server.install(),
    showLogs: () => {
      log.show();
    },
    showMenu: () => showMenu(server),
  };
  const followPython = async (): Promise<void> => {
    const environments = (await pythonExtension())?.environments;
    const listener = environments?.onDidChangeActiveEnvironmentPath(() => server.restart());
    if (listener) context.subscriptions.push(listener);
  };

  context.subscriptions.push(
    log,
    reasons,
    panel.register(),
    reportVisibleRanges(server),
    previews.register(),
    verifier.register(),
    measurer,
    createStatusItem(server),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`${SECTION}.${name}`, run),
    ),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      const affects = (key: string): boolean => event.affectsConfiguration(`${SECTION}.${key}`);
      if (affects("path") || affects("python")) await server.restart();
      else if (event.affectsConfiguration(SECTION)) await server.settingsChanged();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() =>
      Promise.all([server.restart(), followPython()]),
    ),
  );
  void server.restart();
  void followPython();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
