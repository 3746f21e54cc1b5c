//! Go's settings, from the environment and from what `go env -w` has stored.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

static STORED: LazyLock<String> = LazyLock::new(|| {
    let config = || match variable("XDG_CONFIG_HOME") {
        Some(folder) => Some(folder + "/go/env"),
        None => Some(variable("HOME")? + "/.config/go/env"),
    };
    let file = variable("GOENV").or_else(config).filter(|file| file != "off");
    file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
});

/// What `go env NAME` would say, unless that is its default.
pub fn setting(name: &str) -> Option<String> {
    let stored = || STORED.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    variable(name).or_else(|| stored().filter(|value| !value.is_empty()).map(str::to_owned))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where `go mod download` puts modules.
pub fn module_cache() -> Option<PathBuf> {
    setting("GOMODCACHE").map(PathBuf::from).or_else(|| {
        let first_of_gopath = setting("GOPATH").and_then(|list| env::split_paths(&list).next());
        let default = || Some(PathBuf::from(variable("HOME")?).join("go"));
        Some(first_of_gopath.or_else(default)?.join("pkg/mod"))
    })
}

/// Refuses the settings that ask for another executable than the one that we would write.
pub fn check_platform() -> Result<(), String> {
    for (name, ours) in [("GOOS", "linux"), ("GOARCH", "amd64")] {
        if let Some(other) = setting(name).filter(|value| value != ours) {
            return Err(format!("{name}={other}, but phiscope compiles only for linux/amd64"));
        }
    }
    match setting("GOFIPS140").filter(|value| value != "off") {
        Some(value) => Err(format!("GOFIPS140={value}, but phiscope has no FIPS 140 mode")),
        None => Ok(()),
    }
}
