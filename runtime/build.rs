//! Builds the runtime image, and lists the Go sources of the built-in packages.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "x86_64-unknown-linux-gnu";
const RUST_FLAGS: [&str; 3] =
    ["-Crelocation-model=static", "-Cforce-frame-pointers=yes", "-Cno-redzone=yes"];

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["abi", "image", "go"] {
        println!("cargo::rerun-if-changed={input}");
    }
    if has_target()? {
        let archive = compile_image(&root, &out)?;
        link_image(&root, &archive, &out.join("image.elf"))?;
    } else {
        // All that only explains code works without a runtime. The linker says what is missing.
        println!(
            "cargo::warning=phiscope will write no executables: Rust lacks the target {TARGET}"
        );
        fs::write(out.join("image.elf"), [])?;
    }

    let mut entries = String::new();
    list_sources(&root.join("go"), "", &mut entries)?;
    Ok(fs::write(out.join("go_sources.rs"), format!("&[{entries}]"))?)
}

fn has_target() -> Result<bool> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    Ok(Path::new(run(rustc.args(["--print=target-libdir", "--target", TARGET]))?.trim()).is_dir())
}

/// Runs a second cargo, because the image has its own target, profile and flags.
/// That cargo has nothing to do when only Go sources have changed.
fn compile_image(root: &Path, out: &Path) -> Result<PathBuf> {
    let target_dir = out.join("target");
    run(Command::new(env::var("CARGO")?)
        .current_dir(root.join("image"))
        .args(["rustc", "--crate-type=staticlib", "--profile=image", "--target", TARGET])
        .arg("--target-dir")
        .arg(&target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", RUST_FLAGS.join("\x1f"))
        .env("RUSTC_WORKSPACE_WRAPPER", ""))?;
    Ok(target_dir.join(TARGET).join("image/libphiscope_image.a"))
}

/// Links with the linker that comes with Rust, keeping every symbol named `rt_*`.
fn link_image(root: &Path, archive: &Path, image: &Path) -> Result<()> {
    let libraries = run(Command::new(env::var("RUSTC")?).arg("--print=target-libdir"))?;
    run(Command::new(Path::new(libraries.trim()).with_file_name("bin").join("rust-lld"))
        .args(["-flavor", "gnu", "-static", "--strip-debug"])
        .args(["--undefined-glob=rt_*", "-z", "norelro", "-T"])
        .args([&root.join("image/image.ld"), archive, Path::new("-o"), image]))?;
    Ok(())
}

fn list_sources(folder: &Path, prefix: &str, entries: &mut String) -> Result<()> {
    let mut children = fs::read_dir(folder)?.collect::<std::io::Result<Vec<_>>>()?;
    children.sort_by_key(fs::DirEntry::file_name);
    for child in children {
        let name = format!("{prefix}{}", child.file_name().display());
        if child.file_type()?.is_dir() {
            list_sources(&child.path(), &format!("{name}/"), entries)?;
        } else {
            writeln!(entries, "({name:?}, include_str!({:?})),", child.path())?;
        }
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err(format!("{} failed", command.get_program().display()).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
