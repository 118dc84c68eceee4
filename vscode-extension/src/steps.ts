/** Loop transformations that are chosen or given numbers, with each choice drawn in the panel. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { activeEditor } from "./documents";
import { NOT_RUNNING, unlinked, warnOfChange } from "./notifications";
import type { DependencePanel } from "./panel";
import { messageOf } from "./process";
import { previewStepRequest, type Step, stepsRequest, type StepTarget } from "./protocol";
import type { Server } from "./server";

/** Why a step is refused, or else its edit. */
type Outcome = string | vscode.WorkspaceEdit;
/** A row of the list, or the heading of a group of rows. */
type StepItem = vscode.QuickPickItem & { step?: Step };

export class Steps {
  constructor(
    private readonly server: Server,
    private readonly panel: DependencePanel,
  ) {}

  /** Lists every step for the loop at the cursor, so that refused ones can be looked at too. */
  async choose(): Promise<void> {
    const editor = activeEditor();
    if (!editor) return;
    const client = await this.server.running();
    if (!client) {
      void vscode.window.showErrorMessage(NOT_RUNNING);
      return;
    }
    const { document, selection } = editor;
    const convert = client.code2ProtocolConverter;
    const place = convert.asTextDocumentPositionParams(document, selection.active);
    const steps = await client.sendRequest(stepsRequest, place).catch((error: unknown) => {
      void vscode.window.showWarningMessage(unlinked(`affine-lsp: ${messageOf(error)}`));
    });
    if (!steps) return;
    await this.withTrials(client, document, async (attempt) => {
      const chosen = await vscode.window.showQuickPick(itemsOf(steps), {
        title: "Transform Loop",
        placeHolder: "Move through the steps to preview them. Enter takes one.",
        matchOnDescription: true,
        ignoreFocusOut: true,
        onDidSelectItem: (item) => {
          const { step } = item as StepItem;
          if (step) void attempt(step);
        },
      });
      if (!chosen?.step) return undefined;
      return chosen.step.prompt ? askForNumbers(chosen.step, attempt) : attempt(chosen.step);
    });
  }

  /** The command of a code action whose step has numbers. */
  async ask(step: Step): Promise<void> {
    const client = await this.server.running();
    if (!client) return;
    const uri = client.protocol2CodeConverter.asUri(step.textDocument.uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await this.withTrials(client, document, (attempt) => askForNumbers(step, attempt));
  }

  /** Lets `decide` try steps, each of which is drawn, and applies the one that it settles on. */
  private async withTrials(
    client: LanguageClient,
    document: vscode.TextDocument,
    decide: (attempt: (step: StepTarget) => Promise<Outcome>) => Promise<Outcome | undefined>,
  ): Promise<void> {
    const { version } = document;
    let latest = new vscode.CancellationTokenSource();
    const attempt = async (target: StepTarget): Promise<Outcome> => {
      latest.cancel();
      const { token } = (latest = new vscode.CancellationTokenSource());
      this.panel.expectPreview();
      try {
        const { preview, edits } = await client.sendRequest(previewStepRequest, target, token);
        if (!token.isCancellationRequested) this.panel.showPreview(preview);
        const edit = new vscode.WorkspaceEdit();
        edit.set(document.uri, await client.protocol2CodeConverter.asTextEdits(edits));
        return preview.refusal ?? edit;
      } catch (error) {
        const refusal = messageOf(error);
        const preview = { title: target.step, refusal, dependences: [], window: null, diff: [] };
        if (!token.isCancellationRequested) this.panel.showPreview(preview);
        return refusal;
      }
    };
    const outcome = await decide(attempt);
    latest.cancel();
    this.panel.endPreview();
    if (typeof outcome === "string") {
      void vscode.window.showWarningMessage(unlinked(`Nothing was changed: ${outcome}`));
    } else if (outcome) {
      const isCurrent = !document.isClosed && document.version === version;
      if (!isCurrent || !(await vscode.workspace.applyEdit(outcome))) warnOfChange();
    }
  }
}

function itemsOf(steps: Step[]): StepItem[] {
  const group = (label: string, icon: string, members: Step[]): StepItem[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...members.map((step) => ({
      label: `$(${icon}) ${step.title.replaceAll("$(", "\\$(")}${step.prompt ? "…" : ""}`,
      description: [step.spelling, step.caveat].join(" ").replaceAll("$(", "\\$("),
      step,
    })),
  ];
  const [legal, refused] = [steps.filter((s) => !s.refusal), steps.filter((s) => s.refusal)];
  return [...group("legal", "check", legal), ...group("refused", "close", refused)];
}

/** Sizes may be typed as `32 32` or `32x32`. An expression such as `%idx + 1` stays as it is. */
function argumentOf(typed: string): string {
  const text = typed.trim();
  return /^[\d\s,x×]+$/.test(text) ? text.split(/[\s,x×]+/).join(",") : text;
}

async function askForNumbers(
  offered: Step,
  attempt: (step: StepTarget) => Promise<Outcome>,
): Promise<Outcome | undefined> {
  const [name = "", value = ""] = offered.step.split("=");
  const withNumbers = (text: string) =>
    attempt({ ...offered, step: `${name}=${argumentOf(text)}` });
  const text = await vscode.window.showInputBox({
    title: offered.prompt ?? offered.title,
    value,
    ignoreFocusOut: true,
    validateInput: async (typed) => {
      const outcome = await withNumbers(typed);
      return typeof outcome === "string" ? unlinked(outcome) : undefined;
    },
  });
  return text === undefined ? undefined : withNumbers(text);
}
