"""The sections of scripts/bench, and the ways in which their results are shown."""
