/**
 * "Benchmark Against…" and "Optimize File (Measured)…". Both compile and run the file's code, so they
 * need a trusted workspace. They use the command line, which keeps the server free meanwhile.
 */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";
import * as vscode from "vscode";
import { type Baseline, pickBaseline } from "./baselines";
import { activeEditor } from "./documents";
import { argumentsFor } from "./locate";
import { NOT_RUNNING, unlinked, warnOfChange } from "./notifications";
import type { Previews } from "./preview";
import { messageOf, NEUTRAL_FOLDER } from "./process";
import { withBar } from "./progress";
import type { TakenStep } from "./protocol";
import type { Server } from "./server";
import { chosenFlags, SECTION, trustedFolders } from "./settings";

const STDIN = "<stdin>";
const CANNOT_RUN = 2;

interface Output {
  stdout: string;
  /** The lines of standard error. */
  notes: string[];
}

/** An entry of `bench --format json`. */
interface Measurement {
  function: string;
  seconds: number;
  spread: number;
  speedup: number;
  same_results: boolean | null;
}

export class Measurer implements vscode.Disposable {
  private readonly running = new Set<ChildProcess>();

  constructor(
    private readonly server: Server,
    private readonly previews: Previews,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  dispose(): void {
    for (const child of this.running) child.kill();
  }

  benchmark(): Promise<void> {
    return withTrustedDocument(async (document) => {
      const baseline = await pickBaseline(document, "Benchmark");
      const output = baseline && (await this.bench(document, baseline));
      if (!output) return;
      const [before, after] = JSON.parse(output.stdout) as [Measurement, Measurement];
      const news = unlinked([comparison(baseline.name, before, after), ...output.notes].join(" "));
      if (after.same_results === false) void vscode.window.showErrorMessage(news);
      else void vscode.window.showInformationMessage(news);
    });
  }

  optimize(): Promise<void> {
    return withTrustedDocument(async (document) => {
      const { version } = document;
      const original = document.getText();
      const command = ["optimize", "--measure", ...chosenFlags(document.uri), "-"];
      const output = await this.run("Timing plans", document, command);
      if (!output) return;
      const verdicts = output.notes
        .filter((line) => !/^( |Timed |Timing |<stdin>:$)/.test(line))
        .map((line) => line.replace(`${STDIN}: `, "").replace(/\.$/, ""));
      if (document.version !== version) {
        warnOfChange();
      } else if (output.stdout === original) {
        void vscode.window.showInformationMessage(unlinked(`${verdicts.join(". ")}.`));
      } else {
        const whole = new vscode.Range(
          document.positionAt(0),
          document.positionAt(original.length),
        );
        const edits = [vscode.TextEdit.replace(whole, output.stdout)];
        const [steps, gains] = [stepsIn(output.notes), verdicts.join(". ")];
        const preview = { document, version, edits, text: output.stdout, steps, gains };
        await this.previews.present(preview, "optimized");
      }
    });
  }

  private async bench(
    document: vscode.TextDocument,
    { name, text }: Baseline,
  ): Promise<Output | undefined> {
    const folder = await mkdtemp(join(tmpdir(), "affine-lsp-"));
    const path = join(folder, "baseline.mlir");
    try {
      await writeFile(path, text);
      const threads = chosenFlags(document.uri).filter((flag) => flag.startsWith("--threads="));
      const command = ["bench", "--format=json", ...threads, path, "-"];
      return await this.run(`Benchmarking against ${name}`, document, command);
    } catch (error) {
      throw new Error(messageOf(error).replaceAll(path, name), { cause: error });
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  /** Gives the document's text to the command. Returns undefined if the user cancels. */
  private async run(
    title: string,
    document: vscode.TextDocument,
    command: string[],
  ): Promise<Output | undefined> {
    const input = document.getText();
    await this.server.running();
    const { health } = this.server;
    if (health.state !== "running") throw new Error(NOT_RUNNING);
    const llvmBin = vscode.workspace.getConfiguration(SECTION).get("llvmBin", "").trim();
    const flags = llvmBin ? [`--llvm-bin=${llvmBin}`] : [];
    // The folder decides which affine-lsp.toml is read. Python must not import from it.
    const cwd = await folderOf(document);
    const env = { ...process.env, PYTHONSAFEPATH: "1", NO_COLOR: "1", AFFINE_LSP_PROGRESS: "1" };
    const args = argumentsFor(health.launch, [...command, ...flags]);

    return withBar(title, async (bar) => {
      const { token } = bar;
      const child = spawn(health.launch.command, args, { cwd, env });
      const notes: string[] = [];
      this.running.add(child);
      token.onCancellationRequested(() => child.kill());
      createInterface(child.stderr).on("line", (line) => {
        const percent = /^progress: (\d+)%$/.exec(line)?.[1];
        if (percent) {
          bar.advance(Number(percent));
          return;
        }
        notes.push(line);
        this.log.info(line);
        bar.say(line);
      });
      // A command that ends early does not read its input, and says why on standard error.
      child.stdin.on("error", () => undefined).end(input);
      try {
        const [stdout] = await Promise.all([readAll(child.stdout), once(child, "close")]);
        if (token.isCancellationRequested) return undefined;
        if (child.exitCode !== null && child.exitCode < CANNOT_RUN) return { stdout, notes };
        const cause = notes.findLast((line) => line.startsWith("error: ")) ?? "it was stopped";
        throw new Error(cause.replace("error: ", "").replace(STDIN, basename(document.fileName)));
      } finally {
        this.running.delete(child);
      }
    });
  }
}

async function withTrustedDocument(
  work: (document: vscode.TextDocument) => Promise<void>,
): Promise<void> {
  const document = activeEditor()?.document;
  if (!document) return;
  try {
    if (!vscode.workspace.isTrusted) throw new Error("code is not run in Restricted Mode.");
    await work(document);
  } catch (error) {
    void vscode.window.showErrorMessage(unlinked(`Nothing was measured: ${messageOf(error)}`));
  }
}

async function folderOf({ uri }: vscode.TextDocument): Promise<string> {
  if (uri.scheme === "file") return dirname(await realpath(uri.fsPath));
  return trustedFolders()[0] ?? NEUTRAL_FOLDER;
}

/** Reads the indented lines, which are those of a recipe. */
function stepsIn(notes: string[]): TakenStep[] {
  return notes.flatMap((line) => {
    const [, loop, step, reason] = /^ {2}(\S+) (\S+) +# (.*)/.exec(line) ?? [];
    return loop && step && reason ? [{ loop, step, reason }] : [];
  });
}

function comparison(name: string, before: Measurement, after: Measurement): string {
  const time = ({ seconds, spread }: Measurement): string =>
    `${Number((seconds * 1000).toPrecision(3))} ms (+${Math.round(spread * 100)}%)`;
  const results =
    after.same_results === null ? "vary" : after.same_results ? "have the same bits" : "differ";
  return (
    `@${after.function} is ${after.speedup.toFixed(2)} times as fast as ${name}: ` +
    `${time(after)} against ${time(before)}. The results ${results}.`
  );
}
