/** Keeps what each optimization did, and why, in an output channel of its own. */

import * as vscode from "vscode";
import type { TakenStep } from "./protocol";

export class Reasons implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel("affine-lsp reasons");

  /** The lines are those of a recipe, so that the user can copy them into one. */
  add(remarks: string[], steps: TakenStep[]): void {
    const lines = steps.map(({ loop, step, reason }) => `${loop} ${step}  # ${reason}`);
    this.channel.appendLine([...remarks.map((remark) => `# ${remark}`), ...lines, ""].join("\n"));
    this.show();
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.channel.dispose();
  }
}
