"""This package is the language server."""
