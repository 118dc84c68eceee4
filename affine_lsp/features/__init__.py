"""Diagnostics, hovers, actions and navigation, as plain data. All wording lives here."""
