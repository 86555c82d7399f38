//! Links the libraries that a system's static shaderc leaves out.
//!
//! Debian's shaderc, shared or static, does not name the glslang and SPIRV-Tools archives that it
//! needs, and their set differs between releases. A build script cannot choose its own libraries,
//! so this crate's build script does it for the one that compiles the shaders.
