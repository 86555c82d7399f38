//! Functions as arrays, and plans that change them.
