import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (specifier) => readFileSync(new URL(import.meta.resolve(specifier)));
await oniguruma.loadWASM(read("vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../syntaxes/mlir.tmLanguage.json")),
}).loadGrammar("source.mlir.affine-lsp");

const CASES = [
  ["affine.for %i = 0 to 8 step 2 {", "affine.for", "keyword.control"],
  ["affine.for %i = 0 to 8 step 2 {", "step", "keyword.control"],
  ["%x = affine.load %a[%i] : memref<8xf32>", "affine.load", "support.function"],
  ["%x = addf %a, %b : f32", "addf", "support.function"],
  ['%x = "zlow.add"(%a) : (f32) -> f32', '"zlow.add"', "support.function"],
  ["return %pair#1 : f32", "%pair#1", "variable.other"],
  ["func.func private @f(memref<?x4xbf16>)", "?x4x", "constant.numeric"],
  ["func.func private @f(memref<?x4xbf16>)", "bf16", "support.type"],
  ['func.func @"a // b"() {', '@"a // b"', "entity.name.function"],
  ["#m = affine_map<(d0) -> (d0 floordiv 4)>", "floordiv", "keyword.other"],
  ["#m = affine_map<(d0) -> (d0 floordiv 4)>", "->", "keyword.operator"],
  ["%a = memref.alloc() {alignment = 64} : memref<f32>", "alignment", "entity.other"],
  ["%c = arith.constant 1.5e-3 : f32", "1.5e-3", "constant.numeric"],
  ["cf.br ^exit // done", "^exit", "entity.name.label"],
  ["// affine-lsp: ignore[dead-store]", "affine-lsp: ignore[dead-store]", "keyword.other"],
];

for (const [line, text, scope] of CASES) {
  test(`${text} is ${scope}`, () => {
    const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
    const token = tokens.find((t) => line.slice(t.startIndex, t.endIndex) === text);
    assert.ok(token?.scopes.at(-1).startsWith(scope), JSON.stringify(tokens));
  });
}

test("an unclosed string ends with its line", () => {
  const { ruleStack } = grammar.tokenizeLine('loc("unclosed', textmate.INITIAL);
  assert.equal(ruleStack.depth, 1);
});
