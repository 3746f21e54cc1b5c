//! Writes a site into a folder that may hold an earlier one, and other people's files.
//!
//! A file is replaced only if it bears our signature. It is deleted only if the list of the last
//! run names it too, so a page that someone copied to keep is left alone.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Component, Path};

use anyhow::{Context, Result, bail};
use explorer::{Files, SIGNATURE};
use rayon::prelude::*;

use crate::output::write_atomically;

const LIST: &str = ".phiscope-pages";

pub fn write(folder: &Path, files: &Files) -> Result<()> {
    let names = || files.keys().map(String::as_str);
    names().chain([LIST]).try_for_each(|name| refuse_foreign(&folder.join(name)))?;
    let earlier = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let is_inside =
        |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let stale: Vec<&str> = earlier
        .lines()
        .skip(1)
        .filter(is_inside)
        .filter(|name| !files.contains_key(*name))
        .collect();
    let write_list = |listed: Vec<&str>| {
        write_file(&folder.join(LIST), &format!("{SIGNATURE}\n{}\n", listed.join("\n")))
    };

    // Listed before they are written, so that a run that is cut short leaves no strays.
    write_list(names().chain(stale.iter().copied()).collect())?;
    for path in stale.iter().map(|name| folder.join(name)).filter(|path| is_ours(path)) {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        // This fails, as it should, while the folder holds anything.
        _ = path.parent().filter(|&parent| parent != folder).map(fs::remove_dir);
    }
    files.par_iter().try_for_each(|(name, text)| write_file(&folder.join(name), text))?;
    if stale.is_empty() { Ok(()) } else { write_list(names().collect()) }
}

pub fn write_single(path: &Path, page: &str) -> Result<()> {
    refuse_foreign(path)?;
    write_file(path, page)
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, text.as_bytes(), 0o666)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn refuse_foreign(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
        Ok(_) if is_ours(path) => Ok(()),
        Ok(_) => bail!(
            "will not overwrite {}: phiscope did not write it; choose another place with -o",
            path.display()
        ),
    }
}

fn is_ours(path: &Path) -> bool {
    const SIGNED_WITHIN: u64 = 64;
    let mut start = Vec::new();
    fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
        && File::open(path)
            .and_then(|file| file.take(SIGNED_WITHIN).read_to_end(&mut start))
            .is_ok()
        && String::from_utf8_lossy(&start).contains(SIGNATURE)
}
