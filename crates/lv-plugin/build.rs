//! How the shared library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Worker threads and the Vulkan device outlive any one call, so `dlclose` must not unmap their code.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // With an entry point, it is also the device service's program.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--entry=lv_service_entry");
}
