"""The one writer of loop nests, which turns a proven schedule into an edit of the user's text."""
