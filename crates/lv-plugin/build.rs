//! Keeps the shared library mapped once it is loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Worker threads and the Vulkan device outlive any one call, so `dlclose` must not unmap their code.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
