import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";

const source = readFileSync(join(import.meta.dirname, "../src/patience.ts"), "utf8");
const { code } = transformSync(source, { loader: "ts" });
const { limitIdleTime } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const skip = process.platform !== "linux" && "only Linux says whether a process is busy";

test("a busy program gets more time than an idle one, but not for ever", { skip }, async () => {
  const busy = spawn("sh", ["-c", "while :; do :; done"]);
  const ticksFor = (pid) =>
    new Promise((resolve) => {
      let ticks = 0;
      const counted = () => {
        ticks++;
        return pid;
      };
      limitIdleTime(counted, 0.02, () => resolve(ticks));
    });
  try {
    assert.equal(await ticksFor(undefined), 20);
    assert.ok((await ticksFor(busy.pid)) > 100);
  } finally {
    busy.kill();
  }
});
