"""Checks and rewrites MLIR's affine dialect. Only what `__all__` lists is public."""

from affine_lsp.api import Diagnostic, Position, RelatedLocation, check, fix
from affine_lsp.settings import FusionSettings, Settings, SettingsError

__all__ = [
    "Diagnostic",
    "FusionSettings",
    "Position",
    "RelatedLocation",
    "Settings",
    "SettingsError",
    "check",
    "fix",
]
