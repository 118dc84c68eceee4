"""Writes a proven schedule as an edit of the user's text.

`writer.write` is the entry. `blocks` walks the generated code, `frames` and `headers` write its
loops, and `statements` copies the user's ops into them. `registers` and `results` turn carried
values into `iter_args`. `naming` and `comments` keep the user's names and comments.
"""
