"""The commands and sections of scripts/bench, and the ways in which their results are shown."""
