"""Carries out `transform`: one step that the user names, or a whole recipe of them."""
