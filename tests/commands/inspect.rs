//! `phiscope inspect`, on files that a C compiler makes and in small containers made of them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{folder_of, has, output_of, phiscope, root, text};

const SOURCES: &[(&str, &str)] = &[
    ("loader.c", "void start(void) {}"),
    ("old.c", "int greet(void) { return 1; }"),
    ("new.c", "int greet(void) { return 2; } int wave(void) { return 3; } int count;"),
    ("old.map", "GREET_1 { global: greet; };"),
    ("new.map", "GREET_1 { global: greet; count; }; GREET_2 { global: wave; };"),
    ("bare.map", "GREET_1 { global: greet; }; GREET_2 { global: wave; };"),
    ("main.c", "int wave(void); extern int count; int main(void) { return wave() + count; }"),
];

fn cc(folder: &Path, arguments: &str) {
    output_of(Command::new("cc").current_dir(folder).arg("-nostdlib").args(arguments.split(' ')));
}

fn library(folder: &Path, source: &str, versions: &str, to: &str) {
    cc(
        folder,
        &format!(
            "-shared -fPIC {source} -Wl,-soname,libgreet.so.1,--version-script,{versions} -o {to}"
        ),
    );
}

/// A folder whose `image` holds `/bin/app`, with a stand-in for its loader, and its one library.
fn container() -> Option<TempDir> {
    let folder = has("cc").then(|| folder_of(SOURCES))?;
    for name in ["bin", "lib", "lib64", "opt"] {
        fs::create_dir_all(folder.path().join("image").join(name)).unwrap();
    }
    cc(folder.path(), "-shared loader.c -o image/lib64/ld-linux-x86-64.so.2");
    library(folder.path(), "new.c", "new.map", "image/lib/libgreet.so.1");
    cc(folder.path(), "main.c -e main image/lib/libgreet.so.1 -Wl,-z,lazy -o image/bin/app");
    Some(folder)
}

/// Each problem's kind and message.
fn problems(folder: &TempDir) -> String {
    let mut command = phiscope();
    command.current_dir(folder).args(["inspect", "-json", "-root", "image", "image/bin/app"]);
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).expect("a report");
    let all = report["problems"].as_array().unwrap();
    assert_eq!(output.status.code(), Some(if all.is_empty() { 0 } else { 3 }));
    let words = |it: &Value, field: &str| it[field].as_str().unwrap().to_owned();
    all.iter().map(|it| format!("{}: {}\n", words(it, "kind"), words(it, "message"))).collect()
}

#[track_caller]
fn is_stopped(folder: &TempDir, kind: &str, words: &str) {
    let found = problems(folder);
    assert!(
        found.starts_with(kind) && found.contains(words) && found.lines().count() == 1,
        "{found}"
    );
}

fn page(folder: &TempDir, arguments: &str) -> String {
    output_of(phiscope().current_dir(folder).arg("inspect").args(arguments.split(' ')));
    fs::read_to_string(folder.path().join("phiscope-inspect.html")).unwrap()
}

#[test]
fn a_missing_loader_is_named_and_links_stay_in_the_root() {
    let Some(folder) = container() else { return };
    let loader = folder.path().join("image/lib64/ld-linux-x86-64.so.2");
    let moved = folder.path().join("image/opt/loader");
    assert_eq!(problems(&folder), "");
    fs::rename(&loader, &moved).unwrap();
    is_stopped(&folder, "loader", "`/lib64/ld-linux-x86-64.so.2` is missing");
    let link_to = |target: PathBuf| {
        _ = fs::remove_file(&loader);
        symlink(target, &loader).unwrap();
    };
    // Both lead to the loader on this machine, and neither does in the container.
    for target in [moved.clone(), "../../image/opt/loader".into(), "ld-linux-x86-64.so.2".into()] {
        link_to(target);
        is_stopped(&folder, "loader", "is a symbolic link to");
    }
    for target in ["/opt/loader", "../../../opt/loader"] {
        link_to(target.into());
        assert_eq!(problems(&folder), "");
    }
    fs::rename(&loader, folder.path().join("image/lib/ld-musl-x86_64.so.1")).unwrap();
    is_stopped(&folder, "loader", "this system has musl");
}

#[test]
fn a_library_must_be_found_and_have_what_is_asked_of_it() {
    let Some(folder) = container() else { return };
    let place = folder.path().join("image/lib/libgreet.so.1");
    fs::rename(&place, folder.path().join("image/opt/libgreet.so.1")).unwrap();
    is_stopped(&folder, "library", "`libgreet.so.1`, which is not found");
    fs::write(&place, "INPUT(-lgreet)").unwrap();
    is_stopped(&folder, "library", "is not an ELF file");
    library(folder.path(), "old.c", "old.map", "image/lib/libgreet.so.1");
    is_stopped(
        &folder,
        "version",
        "`GREET_2` of `/lib/libgreet.so.1`, which lacks it. Its newest is `GREET_1`",
    );
    fs::write(
        folder.path().join("bare.c"),
        "int greet(void) { return 2; } int wave(void) { return 3; }",
    )
    .unwrap();
    library(folder.path(), "bare.c", "bare.map", "image/lib/libgreet.so.1");
    is_stopped(&folder, "symbol", "`count`");
    cc(
        folder.path(),
        "main.c -e main image/opt/libgreet.so.1 -Wl,-rpath,$ORIGIN/../opt -o image/bin/app",
    );
    assert_eq!(problems(&folder), "");
}

#[test]
fn the_kernel_wants_permission_and_its_own_processor() {
    let Some(folder) = container() else { return };
    let app = folder.path().join("image/bin/app");
    fs::set_permissions(&app, fs::Permissions::from_mode(0o644)).unwrap();
    is_stopped(&folder, "permission", "no permission to execute");
    fs::set_permissions(&app, fs::Permissions::from_mode(0o755)).unwrap();
    let mut bytes = fs::read(&app).unwrap();
    bytes[18] = 183;
    fs::write(&app, bytes).unwrap();
    is_stopped(&folder, "processor", "AArch64");
}

#[test]
fn pages_show_holes_and_follow_a_call() {
    let Some(folder) = container() else { return };
    let dynamic = page(&folder, "-root image /bin/app");
    for words in ["One call of <code>wave</code>", "The first time only", "<code>GREET_2</code>"] {
        assert!(dynamic.contains(words), "{words}");
    }
    cc(folder.path(), "main.c -e main image/lib/libgreet.so.1 -Wl,-z,now -o image/bin/app");
    assert!(!page(&folder, "-root image /bin/app").contains("The first time only"));
    cc(folder.path(), "-c main.c");
    let object = page(&folder, "main.o");
    assert!(
        object.contains(
            "e8 <mark>00 00 00 00</mark> </code><td><code>call …</code><td><code>wave -4"
        )
    );
}

#[test]
fn names_stay_text() {
    let folder = folder_of(&[("a.s", "call \"<script>\u{1b}[2J\"\n")]);
    if has("cc") {
        cc(folder.path(), "-c a.s");
        let html = page(&folder, "a.o");
        assert!(html.contains("&lt;script&gt;") && !html.contains("<script"));
        let summary = output_of(phiscope().current_dir(&folder).args(["inspect", "a.o"]));
        assert!(summary.contains("<script>") && !summary.contains('\u{1b}'), "{summary}");
    }
}

#[test]
fn our_own_executable_is_static_and_a_cut_off_one_is_an_error() {
    let folder = folder_of(&[("notes.html", "mine")]);
    let path = folder.path().join("sum");
    output_of(phiscope().args(["build", "examples/sum.go", "-o"]).arg(&path));
    let html = page(&folder, "sum");
    assert!(html.contains("A static executable") && html.contains("<code>main.main</code> is at"));
    let error = |arguments: &[&str]| {
        let output =
            phiscope().current_dir(&folder).arg("inspect").args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        text(&output.stderr)
    };
    assert!(error(&["sum", "-o", "notes.html"]).contains("will not overwrite"));
    assert!(error(&["notes.html"]).contains("is not an ELF file"));
    let bytes = fs::read(&path).unwrap();
    for length in [20, 100, bytes.len() / 2, bytes.len() - 1] {
        fs::write(&path, &bytes[..length]).unwrap();
        assert!(error(&["sum"]).contains("is cut off"));
    }
}

#[test]
fn damage_never_panics() {
    let Some(folder) = container() else { return };
    cc(folder.path(), "-c main.c");
    let image = inspect::Root::container(&folder.path().join("image")).unwrap();
    let (mut random, mut readable) = (fastrand::Rng::with_seed(1), 0);
    for name in ["image/bin/app", "image/lib/libgreet.so.1", "main.o"].repeat(1_000) {
        let path = folder.path().join(name);
        let mut bytes = fs::read(&path).unwrap();
        let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        for _ in 0..3 {
            let (at, byte) =
                (used[random.usize(..used.len())], [0, 0xff, random.u8(..)][random.usize(..3)]);
            bytes[at..].iter_mut().take([1, 1, 8][random.usize(..3)]).for_each(|it| *it = byte);
        }
        if let Ok(file) = inspect::File::read(bytes) {
            let start = inspect::Start::judge(&file, &path, None, &image);
            inspect::Report::new(name, &file, &start).summary();
            inspect::Page::new(name, &file, Some(&start), &|_| None);
            readable += 1;
        }
    }
    assert!((300..2_900).contains(&readable), "{readable}");
}

#[test]
fn it_agrees_with_readelf_and_the_loader() {
    if ["python3", "readelf", "ldd"].into_iter().all(has) {
        let mut compare = Command::new(root().join("inspect/compare"));
        compare.env("PHISCOPE", env!("CARGO_BIN_EXE_phiscope"));
        let printed =
            output_of(compare.args(["/bin/ls", "/bin/sh", env!("CARGO_BIN_EXE_phiscope")]));
        assert!(printed.starts_with("3 of 3 files agree"), "{printed}");
    }
}
