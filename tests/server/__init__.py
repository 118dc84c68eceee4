"""The language server, through the real protocol."""
