//! Runs a test executable, gathers what it writes, and ends it if it hangs.

use std::fmt;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// A test that never waits keeps its own timer from firing. It gets this much longer.
const GRACE: Duration = Duration::from_secs(2);

pub enum Failure {
    Exit(i32),
    Signal(ExitStatus),
    TooLong(Duration),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Exit(code) => write!(out, "exit status {code}"),
            Failure::Signal(status) => write!(out, "{status}"),
            Failure::TooLong(limit) => write!(out, "*** Test killed: ran too long ({limit:?})."),
        }
    }
}

/// `receive` is given standard output and standard error, in the order of their writing.
pub fn run(
    mut command: Command,
    limit: Option<Duration>,
    mut receive: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Option<Failure>> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = loop {
        match command.spawn() {
            // Another thread's child held the file open for writing, between its fork and its exec.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::yield_now()
            }
            result => break result.context("cannot run the tests")?,
        }
    };
    // The command holds writing ends, which would keep the pipe open.
    drop(command);
    let (sender, chunks) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });

    let start = Instant::now();
    loop {
        // Asked first, since what it writes just before it ends must still be read.
        let has_ended = child.try_wait()?.is_some();
        match chunks.recv_timeout(GRACE) {
            Ok(chunk) => {
                if let Err(error) = receive(&chunk) {
                    child.kill()?;
                    return Err(error);
                }
            }
            // A process that the tests left behind may hold the pipe.
            Err(RecvTimeoutError::Timeout) if !has_ended => {}
            Err(_) => break,
        }
        if let Some(limit) = limit.filter(|&limit| start.elapsed() > limit + GRACE) {
            child.kill().and_then(|()| child.wait())?;
            return Ok(Some(Failure::TooLong(limit)));
        }
    }
    let status = child.wait()?;
    let failure = status.code().map_or(Failure::Signal(status), Failure::Exit);
    Ok((!status.success()).then_some(failure))
}

/// Reads a duration as Go writes them: `90s`, `1h30m`, `1.5ms` or `0`.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    const PROBLEM: &str = "write a duration such as 30s or 1h30m";
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (mut seconds, mut rest) = (0.0, if text == "0" { "0s" } else { text });
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).ok_or(PROBLEM)?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" => 1e-6,
            "ns" => 1e-9,
            _ => return Err(PROBLEM),
        };
        seconds += scale * number.parse::<f64>().map_err(|_| PROBLEM)?;
        rest = after;
        if rest.is_empty() {
            // Go counts nanoseconds in 63 bits.
            return (seconds < 9e9).then(|| Duration::from_secs_f64(seconds)).ok_or(PROBLEM);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_go_writes_them() {
        assert_eq!(parse_duration("1h30m"), Ok(Duration::from_secs(5400)));
        assert_eq!(parse_duration("1.5s"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_duration("0"), Ok(Duration::ZERO));
        for bad in ["", "10", "s", "5x", "-1s", "1s2", "99999999h"] {
            assert!(parse_duration(bad).is_err(), "{bad}");
        }
    }
}
