"""Seeded fuzzing: sources of test modules, the checks that each must pass, and reduction."""
