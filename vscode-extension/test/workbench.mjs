// Runs the packaged extension in code-server, which is VS Code, and drives it through Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import which from "which";

const ROOT = dirname(import.meta.dirname);
let patience = 120_000; // It only ends a test that has failed.
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  // Without a GPU, each frame of an animation takes processor time from the server.
  "workbench.reduceMotion": "on",
  // A tooltip under the resting pointer would take the next click.
  "workbench.hover.delay": 3_600_000,
  "editor.cursorBlinking": "solid",
  "editor.stickyScroll.enabled": false,
  // Keys can outrun the drawing, and would scroll a file's last lines out of sight.
  "editor.scrollBeyondLastLine": false,
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
};
export const THEMES = {
  light: ["Default Light Modern", "vs"],
  dark: ["Default Dark Modern", "vs-dark"],
  "high-contrast": ["Default High Contrast", "hc-black"],
  "high-contrast-light": ["Default High Contrast Light", "hc-light"],
};
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** An extension that notes in a file where VS Code last asked for code actions by itself. */
function probe(file) {
  return {
    "package.json": JSON.stringify({
      publisher: "tests",
      name: "probe",
      version: "1.0.0",
      engines: { vscode: "^1.91.0" },
      main: "main.js",
      activationEvents: ["onLanguage:mlir"],
    }),
    "main.js": `
      const fs = require("fs"), vscode = require("vscode");
      exports.activate = () => vscode.languages.registerCodeActionsProvider("mlir", {
        provideCodeActions(_, { start }, { triggerKind }) {
          if (triggerKind !== vscode.CodeActionTriggerKind.Automatic) return;
          fs.writeFileSync(${JSON.stringify(file)}, (start.line + 1) + ":" + (start.character + 1));
        },
      });`,
  };
}

/** Runs in the page. */
function preparePage() {
  const still = new globalThis.CSSStyleSheet();
  still.replaceSync("* { animation-iteration-count: 1 !important }"); // spinners
  globalThis.document.adoptedStyleSheets.push(still);
  const now = Date.now;
  globalThis.skippedMs = 0;
  Date.now = () => now() + globalThis.skippedMs;
}

export function kernel(name) {
  return fs.readFileSync(join(ROOT, "test/kernels", name), "utf8");
}

/** One function in which each of `length` nests reads what the one before it wrote. */
export function chain(length) {
  const steps = Array.from({ length }, (_, n) => n);
  const buffers = steps.map((n) => `  %b${n + 1} = memref.alloc() : memref<8xf32>\n`);
  const nests = steps.map(
    (n) => `  affine.for %i${n} = 0 to 8 {
    %x = affine.load %b${n}[%i${n}] : memref<8xf32>
    affine.store %x, %b${n + 1}[%i${n}] : memref<8xf32>
  }\n`,
  );
  return `func.func @chain(%b0: memref<8xf32>) -> memref<8xf32> {
${buffers.join("")}${nests.join("")}  return %b${length} : memref<8xf32>\n}\n`;
}

export function writeFile(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + patience; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Workbench {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "affine-lsp-vscode-")));
  folder = join(this.home, "project");
  lastAsked = join(this.home, "last-asked");

  /** `path` is the PATH that the extension sees; `extensions` are folders to install beside it. */
  async start({ files, path = process.env.PATH, askForTrust = false, extensions = [] }) {
    this.configure({}); // VS Code can miss a file that appears together with its folder.
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    writeFile(join(this.home, "data/User/settings.json"), JSON.stringify(QUIET));
    this.configureMachine({});
    for (const [index, extension] of [...extensions, probe(this.lastAsked)].entries()) {
      for (const [name, text] of Object.entries(extension)) {
        writeFile(join(this.home, "extensions", `neighbour-${index}`, name), text);
      }
    }
    const program = which.sync("code-server");
    const env = {
      ...process.env,
      // The launcher takes node from PATH, and needs the one that came with it.
      PATH: [dirname(program), path].join(delimiter),
      VIRTUAL_ENV: undefined,
      CONDA_PREFIX: undefined,
      SHELL: "/bin/true", // or the login shell's PATH would be taken
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: join(this.home, "config"),
      XDG_DATA_HOME: join(this.home, "share"),
    };
    const folders = [
      `--user-data-dir=${join(this.home, "data")}`,
      `--extensions-dir=${join(this.home, "extensions")}`,
    ];
    const { name, version } = JSON.parse(fs.readFileSync(join(ROOT, "package.json")));
    const vsix = join(ROOT, `${name}-${version}.vsix`);
    execFileSync(program, [...folders, "--install-extension", vsix], { env, stdio: "pipe" });
    const flags = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-proxy"];
    flags.push("--disable-telemetry", "--disable-update-check");
    if (!askForTrust) flags.push("--disable-workspace-trust");
    this.process = spawn(program, [...folders, ...flags], { env, detached: true });
    let output = "";
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on("data", (data) => (output += data));
    }

    const executablePath = which.sync("chromium");
    this.browser = await chromium.launch({ executablePath, args: OFFLINE });
    this.page = await this.browser.newPage({ viewport: { width: 1500, height: 900 } });
    this.page.setDefaultTimeout(patience);
    await this.page.addInitScript(preparePage);
    const url = await eventually(() => {
      const found = /listening on (http:\S+)/.exec(output);
      if (!found) throw new Error(`code-server did not start:\n${output}`);
      return found[1];
    });
    await this.page.goto(`${url}?folder=${this.folder}`);
    // The page has loaded long before the workbench hears keys.
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.process?.exitCode === null) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Wraps a test's body, to leave a screenshot and the extension's log behind when it fails. */
  step(body) {
    return async (context) => {
      try {
        await body(this.page);
      } catch (error) {
        await this.screenshot(`failed-${context.name.replaceAll(/\W+/g, "-")}`);
        context.diagnostic(this.log());
        // Later steps build on this one, and must not each take minutes to fail.
        this.page.setDefaultTimeout((patience = 30_000));
        // Closing an unsaved file would open a dialog in their way.
        await this.command("File: Save All Files").catch(() => undefined);
        throw error;
      }
    };
  }

  write(name, text) {
    writeFile(join(this.folder, name), text);
  }

  read(name) {
    return fs.readFileSync(join(this.folder, name), "utf8");
  }

  configure(settings) {
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  configureMachine(settings) {
    writeFile(join(this.home, "data/Machine/settings.json"), JSON.stringify(settings));
  }

  log() {
    const logs = join(this.home, "data/logs");
    return fs
      .readdirSync(logs, { recursive: true })
      .filter((name) => name.endsWith("affine-lsp.log"))
      .map((name) => fs.readFileSync(join(logs, name), "utf8"))
      .join("");
  }

  async screenshot(name, options = {}) {
    await this.page.screenshot({ path: join(ROOT, "screenshots", `${name}.png`), ...options });
  }

  async open(name) {
    await this.page.locator(".explorer-folders-view").getByText(name, { exact: true }).dblclick();
    await this.hasFocus(name);
  }

  /** Waits until the keys go to that file. Until it has its language, its commands are hidden. */
  async hasFocus(name) {
    const editor = `.monaco-editor.focused[data-uri$="/${encodeURIComponent(name)}"]`;
    await this.page.locator(`.editor-instance[data-mode-id="mlir"] > ${editor}`).waitFor();
  }

  /** Types into the quick input and takes the row that shows `expected`. */
  async pick(text, expected) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.locator(".quick-input-list", { hasText: expected }).waitFor();
    await this.choose(".quick-input-list", expected);
  }

  /** VS Code hides the fourth notification in 800 ms, so each choice takes a second, as a user's does. */
  async hesitate() {
    await this.page.evaluate(() => (globalThis.skippedMs += 1000));
  }

  async command(title) {
    await this.pick(`>${title}`, title);
  }

  /**
   * Opens the list of code actions. Shortly after the cursor moves or the diagnostics change, VS Code
   * asks for actions by itself, and that cancels the user's request. So this lets it ask first.
   */
  async listActions() {
    const { keyboard } = this.page;
    await this.status("ready").waitFor();
    const [line, column] = (await this.cursor().innerText()).match(/\d+/g).map(Number);
    const move = async (key, place) => {
      fs.rmSync(this.lastAsked, { force: true });
      await keyboard.press(key);
      await eventually(() => assert.equal(fs.readFileSync(this.lastAsked, "utf8"), place));
    };
    await move("ArrowRight", `${line}:${column + 1}`);
    await move("ArrowLeft", `${line}:${column}`);
    await keyboard.press("Control+.");
    await this.page.locator(".action-widget .monaco-list-row").first().waitFor();
  }

  /** Takes a code action at the cursor. A click would hit the widget's pointer guard. */
  async chooseAction(hasText) {
    await this.listActions();
    await this.choose(".action-widget", hasText);
  }

  /** Moves down a list to the row that has the text, and takes it. */
  async choose(list, hasText) {
    const rows = this.page.locator(`${list} .monaco-list-row`);
    const focused = rows.and(this.page.locator(".focused")).filter({ hasText });
    await eventually(async () => {
      if ((await focused.count()) > 0) return;
      await this.page.keyboard.press("ArrowDown");
      throw new Error(`no row that can be taken says ${hasText}`);
    });
    await this.hesitate();
    await this.page.keyboard.press("Enter");
  }

  cursor() {
    return this.page.locator('[id="status.editor.selection"]');
  }

  /** Puts the cursor just inside the first `text` of the file as it is on disk. */
  async goTo(name, text) {
    const lines = this.read(name).split("\n");
    const line = lines.findIndex((content) => content.includes(text));
    const { keyboard } = this.page;
    const row = this.page.locator(".quick-input-list .focused");
    await eventually(async () => {
      await keyboard.press("F1");
      const place = `:${line + 1}:${lines[line].indexOf(text) + 2}`;
      await this.page.locator(".quick-input-box input").fill(place);
      const answers = row.filter({ hasText: new RegExp(`line ${line + 1}|text editor first`) });
      if ((await answers.innerText()).includes(`line ${line + 1}`)) return;
      // VS Code polls a web view's focus, so it can hear of a click after the jump that it caused.
      await keyboard.press("Escape");
      await this.page.locator(`.tab[data-resource-name="${name}"]`).click();
      throw new Error("the panel has the focus");
    });
    await keyboard.press("Enter");
    await this.cursor()
      .filter({ hasText: `Ln ${line + 1},` })
      .waitFor();
  }

  async save(name) {
    const tab = this.page.locator(`.tab.dirty[data-resource-name="${name}"]`).first();
    await tab.waitFor();
    await this.page.keyboard.press("Control+s");
    await tab.waitFor({ state: "detached" });
    return this.read(name);
  }

  async setTheme(theme) {
    const [name, mark] = THEMES[theme];
    this.configure({ "workbench.colorTheme": name });
    await this.page.locator(`.monaco-workbench.${mark}`).waitFor();
  }

  status(summary) {
    return this.page.locator(`.statusbar-item[aria-label^="affine-lsp: ${summary}"]`);
  }

  notification(hasText) {
    return this.page.locator(".notification-toast", { hasText });
  }

  async clearNotifications() {
    await this.command("Notifications: Clear All Notifications");
    await this.notification().first().waitFor({ state: "hidden" });
  }

  /** Closes every editor and notification, so that a test sees none of the one before it. */
  async tidy() {
    await this.command("View: Close All Editor Groups");
    await this.page.locator(".tabs-container .tab").first().waitFor({ state: "detached" });
    await this.clearNotifications();
  }

  async answer(notification, name) {
    const button = this.notification(notification).getByText(name, { exact: true });
    await button.waitFor();
    await this.hesitate();
    await button.click();
  }
}
