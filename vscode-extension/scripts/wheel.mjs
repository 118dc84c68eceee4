// Builds the server's wheel into dist/wheel, from where the extension installs it.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const names = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const check = ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"];
const python = names.find((name) => spawnSync(name, check).status === 0);
if (!python) {
  console.error("Packaging needs Python 3.11 or newer on PATH, to build the server's wheel.");
  process.exit(1);
}

// A throwaway environment always has pip; the interpreter on PATH may not.
const environment = mkdtempSync(join(tmpdir(), "affine-lsp-wheel-"));
const bin = join(environment, process.platform === "win32" ? "Scripts" : "bin");
const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });
try {
  rmSync("dist/wheel", { recursive: true, force: true });
  run(python, "-m", "venv", environment);
  run(join(bin, "pip"), "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist/wheel", "..");
} finally {
  rmSync(environment, { recursive: true });
}
