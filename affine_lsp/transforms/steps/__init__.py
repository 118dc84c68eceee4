"""Holds the steps that change a loop, one in each file, and the plans that are made of them."""
