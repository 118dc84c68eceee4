"""The one writer of loop nests: it turns a proven change into text edits."""
