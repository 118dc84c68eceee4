"""Checks and rewrites MLIR's affine dialect. Only what `__all__` lists is public."""

from affine_lsp.api import (
    Diagnostic,
    Measurement,
    Position,
    RelatedLocation,
    StepRefused,
    Verdict,
    VerifyError,
    bench,
    check,
    fix,
    format,
    optimize,
    transform,
    verify,
)
from affine_lsp.measure.errors import BenchError
from affine_lsp.settings import FusionSettings, MachineSettings, Settings, SettingsError

__all__ = [
    "BenchError",
    "Diagnostic",
    "FusionSettings",
    "MachineSettings",
    "Measurement",
    "Position",
    "RelatedLocation",
    "Settings",
    "SettingsError",
    "StepRefused",
    "Verdict",
    "VerifyError",
    "bench",
    "check",
    "fix",
    "format",
    "optimize",
    "transform",
    "verify",
]
