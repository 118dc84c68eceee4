"""Builds ops from statements, in their custom and their generic form."""
