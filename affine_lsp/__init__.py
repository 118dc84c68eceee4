"""Checks and rewrites MLIR's affine dialect. Only what `__all__` lists is public."""

from affine_lsp.api import (
    Diagnostic,
    Position,
    RelatedLocation,
    StepRefused,
    Verdict,
    VerifyError,
    check,
    fix,
    optimize,
    transform,
    verify,
)
from affine_lsp.settings import FusionSettings, MachineSettings, Settings, SettingsError

__all__ = [
    "Diagnostic",
    "FusionSettings",
    "MachineSettings",
    "Position",
    "RelatedLocation",
    "Settings",
    "SettingsError",
    "StepRefused",
    "Verdict",
    "VerifyError",
    "check",
    "fix",
    "optimize",
    "transform",
    "verify",
]
