"""Estimates how many cycles a nest takes once an optimizing compiler has had it."""
