//! Builds the machine: the code that interprets bytecode inside a running program.

#[allow(dead_code)]
#[path = "src/fused.rs"]
mod fused;
#[path = "machine/generate.rs"]
mod generate;
#[allow(dead_code)]
#[path = "src/layout.rs"]
mod layout;
#[allow(dead_code)]
#[path = "src/table.rs"]
mod table;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "--target=x86_64-unknown-linux-gnu";

fn main() -> Result<()> {
    for input in ["machine", "src/fused.rs", "src/layout.rs", "src/table.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (out, rustc) = (PathBuf::from(env::var("OUT_DIR")?), env::var("RUSTC")?);
    let libraries =
        |flags: &[&str]| run(Command::new(&rustc).arg("--print=target-libdir").args(flags));
    // The runtime is missing then too, and the linker says so.
    if !Path::new(libraries(&[TARGET])?.trim()).is_dir() {
        return Ok(fs::write(out.join("machine.bin"), [])?);
    }
    let read = |name: &str| fs::read_to_string(Path::new("machine").join(name));
    let parts = ["macros.s", "probes.s", "sites.s", "calls.s", "slow.s"].map(read);
    let parts: String = parts.into_iter().collect::<std::io::Result<_>>()?;
    fs::write(out.join("machine.s"), generate::symbols() + &parts + &generate::handlers())?;
    run(Command::new(&rustc)
        .args([
            "machine/lib.rs",
            "--crate-name=machine",
            "--crate-type=staticlib",
            "--edition=2024",
        ])
        .args([TARGET, "-Copt-level=2", "-Cpanic=abort", "-Clto", "-Crelocation-model=static"])
        .args(["-Cforce-frame-pointers=yes", "-Cno-redzone=yes", "-o"])
        .arg(out.join("machine.a")))?;
    run(Command::new(Path::new(libraries(&[])?.trim()).with_file_name("bin").join("rust-lld"))
        .args(["-flavor", "gnu", "-static", "--gc-sections", "--oformat=binary"])
        .arg(format!("--defsym=MACHINE={:#x}", layout::MACHINE))
        .args(["-T", "machine/machine.ld"])
        .args([out.join("machine.a"), "-o".into(), out.join("machine.bin")]))?;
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
