"""Calls random C signatures both ways between our code generator and another compiler."""
