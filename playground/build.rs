//! The stages recurse over the syntax, and WebAssembly's usual stack has only a megabyte.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size={}", 32 << 20);
    }
}
