"""Whole programs in C and Rust, built through the command and run against the plain compiler's build."""
