"""A coverage-guided fuzzer for the reader: python -m tests.fuzz"""
