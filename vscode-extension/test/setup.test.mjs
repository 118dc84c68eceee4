// A machine without the server: finding it, installing it, and what the user is told on the way.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import which from "which";
import { eventually, kernel, Workbench, writeFile } from "./workbench.mjs";

const bench = new Workbench();
const bin = join(bench.home, "bin");
const witness = join(bench.home, "workspace-code-ran");
const selection = join(bench.home, "selected-python");
const python = which.sync("python3");
const sleep = which.sync("sleep");
const starts = () => bench.log().split("] Starting ").length - 1;
const trap = `#!/bin/sh\necho "$0" >> ${witness}\nexit 1\n`;

// Stands in for Microsoft's Python extension, with the interpreter that `selection` names.
const PYTHON_EXTENSION = {
  "package.json": JSON.stringify({
    publisher: "ms-python",
    name: "python",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    activationEvents: [],
  }),
  "main.js": `
    const fs = require("fs"), vscode = require("vscode"), file = ${JSON.stringify(selection)};
    exports.activate = () => ({ environments: {
      getActiveEnvironmentPath: () => ({ path: fs.readFileSync(file, "utf8") }),
      resolveEnvironment: async ({ path }) =>
        path ? { executable: { uri: vscode.Uri.file(path) } } : undefined,
      onDidChangeActiveEnvironmentPath: (listener) => fs.watchFile(file, { interval: 100 }, listener),
    } });`,
};

before(async () => {
  fs.mkdirSync(bin);
  for (const name of ["sh", "dirname", "readlink", "uname"]) {
    fs.symlinkSync(which.sync(name), join(bin, name));
  }
  writeFile(selection, "");
  await bench.start({
    askForTrust: true,
    path: `${bin}:.`,
    extensions: [PYTHON_EXTENSION],
    files: {
      "forward.mlir": kernel("forward.mlir"),
      ".vscode/settings.json": '{"affineLsp.path": "./tools/server"}',
      "tools/server": trap,
      ".venv/bin/python": trap,
      "affine-lsp": trap,
      "affine_lsp/__init__.py": `open(${JSON.stringify(witness)}, "a")`,
    },
  });
});
after(() => bench.stop());

test(
  "with no Python, it says what to install",
  bench.step(async (page) => {
    await page.getByRole("button", { name: /No, I don't trust/ }).click();
    await bench.open("forward.mlir");
    await bench.answer("server was not found", "Install");
    await bench.notification("needs Python 3.11 or newer, but none was found").waitFor();
    await bench.status("not installed").waitFor();
  }),
);

test(
  "with an old Python, it names the version",
  bench.step(async () => {
    const answer = '{"version": "3.9.2", "isRecent": false, "hasServer": false}';
    writeFile(join(bin, "python"), `#!/bin/sh\necho '${answer}'\n`);
    await bench.command("Affine: Install Bundled Server");
    await bench.notification(`${join(bin, "python")} is 3.9.2`).waitFor();
  }),
);

test(
  "it installs the wheel that it carries",
  bench.step(async (page) => {
    // Through a link, the interpreter does not see the environment that the tests run in.
    fs.symlinkSync(fs.realpathSync(python), join(bin, "python3"));
    await bench.command("Affine: Install Bundled Server");
    await bench.notification("Installing affine-lsp").waitFor();
    await bench.status("ready").waitFor({ timeout: 240_000 });
    await page.locator(".squiggly-info").first().waitFor();
    assert.match(bench.log(), /from the extension's own environment/);
  }),
);

test(
  "an installation that fails or is cancelled leaves the working one running",
  bench.step(async () => {
    const storage = join(bench.home, "data/User/globalStorage/affine-lsp.affine-lsp");
    const before = fs.readdirSync(storage);
    const answer = '{"version": "3.12.0", "isRecent": true, "hasServer": false}';
    const installWith = async (script) => {
      fs.rmSync(join(bin, "python3"));
      writeFile(join(bin, "python3"), `#!/bin/sh\n[ "$1" = -I ] && ${script}\necho '${answer}'\n`);
      await bench.clearNotifications();
      await bench.command("Affine: Install Bundled Server");
    };
    await installWith("exit 1");
    await bench.notification(/could not be installed.*Nothing has changed/).waitFor();
    await installWith(`exec ${sleep} 999`);
    await bench.answer("Installing affine-lsp", "Cancel");
    await bench.notification("was cancelled").waitFor();
    assert.deepEqual(fs.readdirSync(storage), before);
    assert.equal(starts(), 1);
    await bench.status("ready").waitFor();
    // The working environment's interpreter is a link to this one.
    fs.rmSync(join(bin, "python3"));
    fs.symlinkSync(fs.realpathSync(python), join(bin, "python3"));
    await bench.command("Affine: Restart Server");
    await eventually(() => assert.equal(starts(), 2));
    await bench.status("ready").waitFor();
  }),
);

test(
  "a server on PATH comes before the private one",
  bench.step(async () => {
    fs.symlinkSync(which.sync("affine-lsp"), join(bin, "affine-lsp"));
    await bench.command("Affine: Restart Server");
    await eventually(() => assert.match(bench.log(), /from PATH/));
    await bench.status("ready").waitFor();
  }),
);

test(
  "what the workspace names runs only once it is trusted",
  bench.step(async (page) => {
    assert.equal(fs.existsSync(witness), false);
    await bench.command("Workspaces: Manage Workspace Trust");
    await page.getByRole("button", { name: "Trust", exact: true }).click();
    await bench.notification("tools/server failed").waitFor();
    await page.getByRole("button", { name: /^Close Modal Editor/ }).click();
    assert.match(fs.readFileSync(witness, "utf8"), /tools\/server/);
  }),
);

test(
  "a program that never answers is named and ended, and a restart cuts in",
  bench.step(async () => {
    const pids = join(bench.home, "sleepers");
    const sleepers = () => fs.readFileSync(pids, "utf8").trim().split("\n");
    const isAlive = (pid) => fs.existsSync(`/proc/${pid}/exe`);
    bench.write("tools/sleeper", `#!/bin/sh\n${sleep} 999 &\necho $! >> ${pids}\nwait\n`);
    bench.configure({ "affineLsp.path": "./tools/sleeper" });
    await eventually(() => assert.deepEqual(sleepers().map(isAlive), [true]));
    await bench.command("Affine: Restart Server");
    await eventually(() => assert.deepEqual(sleepers().map(isAlive), [false, true]));
    assert.doesNotMatch(bench.log(), /gave no answer/);
    await bench.notification("tools/sleeper gave no answer").waitFor();
    await eventually(() => assert.deepEqual(sleepers().map(isAlive), [false, false]));
  }),
);

test(
  "a wrong path is named, its first remedy is the setting, and the error goes when it is right",
  bench.step(async (page) => {
    bench.configure({ "affineLsp.path": "${workspaceFolder}/absent" });
    const error = bench.notification(`${bench.folder}/absent, which is not a program`);
    assert.equal(await error.locator(".monaco-button").first().innerText(), "Open Settings");
    await bench.status("stopped").click();
    const menu = page.locator(".quick-input-list");
    await menu.locator(".focused", { hasText: "Open Settings" }).waitFor();
    assert.equal(await menu.getByText("Install").count(), 0);
    await page.keyboard.press("Escape");
    assert.ok(await error.isVisible());
    bench.configure({ "affineLsp.path": which.sync("affine-lsp") });
    await bench.status("ready").waitFor();
    await error.waitFor({ state: "detached" });
  }),
);

test(
  "the Python extension's environment comes before PATH",
  bench.step(async () => {
    bench.configure({});
    writeFile(selection, python);
    await eventually(() => assert.match(bench.log(), /from the active Python environment/));
    await bench.status("ready").waitFor();
  }),
);
