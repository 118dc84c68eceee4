"""Answers the questions that span the nests of a function, such as who reads a value later."""
