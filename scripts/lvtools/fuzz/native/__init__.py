"""Runs generated IR natively, through our code generator and through LLVM's."""
