//! The subcommands that become another tool, with our passes inserted.

mod build_script;
pub mod cargo;
pub mod ccache;
mod cl;
mod compilation;
mod dep_info;
pub mod distcc;
pub mod driver;
pub mod launch;
mod line;
mod linker;
pub mod opt;
mod precompiled;
mod profile;
pub mod rustc;
pub mod stand_in;
mod unit;
pub mod unlock;
pub mod wrapper;
