- id: affine-lsp-check
  name: affine-lsp check
  description: Report errors and warnings in MLIR files.
  entry: affine-lsp check
  language: python
  files: \.mlir$
  require_serial: true  # it spreads the files over the cores itself

- id: affine-lsp-fix
  name: affine-lsp fix
  description: Forward stores to loads and remove dead stores. Fusion and normalization are opt-in.
  entry: affine-lsp fix --skip-lit-tests
  args: [--only, forward]
  language: python
  files: \.mlir$
  require_serial: true

- id: affine-lsp-format
  name: affine-lsp format
  description: Indent and space MLIR files. Names and comments stay.
  entry: affine-lsp format
  language: python
  files: \.mlir$
  require_serial: true
