//! The CPU backend.

pub mod library;

mod solver;
pub mod threads;

pub use solver::{Solver, solve_all};
