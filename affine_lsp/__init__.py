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
from affine_lsp.settings import FusionSettings, Settings, SettingsError

__all__ = [
    "Diagnostic",
    "FusionSettings",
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
