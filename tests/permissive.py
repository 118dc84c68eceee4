"""Settings for tests of a rewrite itself, in which no safe default should hold it back."""

from affine_lsp import Settings

PERMISSIVE = Settings(assume_distinct_arguments=True, keep_public_signatures=False)
