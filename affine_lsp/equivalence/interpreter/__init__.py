"""Runs a function on given inputs, op by op and with exact bits.

It reads the IR's ops, and shares nothing with the model that proofs rest on.
"""
