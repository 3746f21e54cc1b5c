//! How many cores the process may use.

use alloc::ffi::CString;
use alloc::format;
use alloc::string::String;
use alloc::vec;

use super::start::environment_variable;
use crate::sys;

/// Those that the kernel lets it run on.
pub extern "C" fn count() -> usize {
    let mut mask = [0_u64; 128];
    // SAFETY: the kernel writes at most the array.
    unsafe {
        sys::call(sys::SCHED_GETAFFINITY, [0, size_of_val(&mask), mask.as_mut_ptr() as usize])
    };
    mask.iter().map(|bits| bits.count_ones() as usize).sum::<usize>().max(1)
}

/// What `GOMAXPROCS` is at first.
pub fn first_limit() -> usize {
    let given = environment_variable("GOMAXPROCS").and_then(|setting| setting.parse().ok());
    given.filter(|&count| count > 0).unwrap_or_else(|| usable())
}

/// As in Go, a container's limit on processor time is rounded up, to at least two cores.
pub extern "C" fn usable() -> usize {
    match count() {
        few @ ..=2 => few,
        many => container_limit().map_or(many, |limit| limit.clamp(2, many)),
    }
}

/// The tightest limit of the process's control group and of those above it. In a container, only
/// the last of these is usually there, as the root.
fn container_limit() -> Option<usize> {
    let groups = read("/proc/self/cgroup")?;
    let limits = groups.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        folders.filter_map(|folder| group_limit(controllers, folder)).min()
    });
    limits.min()
}

fn group_limit(controllers: &str, folder: &str) -> Option<usize> {
    let quota_and_period = if controllers.is_empty() {
        read(&format!("/sys/fs/cgroup{folder}/cpu.max"))?
    } else {
        // The first version of control groups has a tree for each controller.
        controllers.split(',').find(|&name| name == "cpu")?;
        let part = |name| read(&format!("/sys/fs/cgroup/{controllers}{folder}/cpu.cfs_{name}_us"));
        part("quota")? + &part("period")?
    };
    let mut numbers =
        quota_and_period.split_whitespace().map(|number| number.parse::<usize>().ok());
    Some(numbers.next()??.div_ceil(numbers.next()??.max(1)))
}

fn read(path: &str) -> Option<String> {
    let (file, mut text) =
        (sys::open(&CString::new(path).ok()?, sys::CLOSE_ON_EXEC)?, vec![0; 4096]);
    // SAFETY: the kernel writes at most the buffer.
    let len = unsafe { sys::call(sys::READ, [file, text.as_mut_ptr() as usize, text.len()]) };
    // SAFETY: the file is this function's.
    unsafe { sys::call(sys::CLOSE, [file]) };
    text.truncate(usize::try_from(len).ok()?);
    String::from_utf8(text).ok()
}
