//! What is printed about one package: its text as it is, or the events of `-json`.

use std::sync::mpsc::Sender;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use serde::Serialize;

/// Package `testing` puts this before its own lines, to tell them from what tests print.
const MARKER: u8 = 0x16;

pub struct Report<'a> {
    printer: Sender<Vec<u8>>,
    events: Option<Events<'a>>,
}

/// The state of turning lines into events.
struct Events<'a> {
    package: &'a str,
    start: Instant,
    /// The start of a line.
    partial: Vec<u8>,
    /// The test that is speaking.
    test: Option<String>,
    /// A verdict comes after the log that follows its line, and after those of subtests.
    verdicts: Vec<Event>,
    has_markers: bool,
    lines: Vec<u8>,
}

/// The fields are those of `go doc cmd/test2json`.
#[derive(Default, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    #[serde(skip_serializing_if = "String::is_empty")]
    import_path: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    time: String,
    action: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    package: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    elapsed: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_build: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

/// How a package ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// It has no tests.
    Skip,
    Fail,
    BuildFailed,
}

fn event(action: &str) -> Event {
    Event { action: action.into(), ..Event::default() }
}

impl<'a> Report<'a> {
    pub fn new(printer: Sender<Vec<u8>>, package: &'a str, as_json: bool) -> Report<'a> {
        let events = as_json.then(|| Events {
            package,
            start: Instant::now(),
            partial: Vec::new(),
            test: None,
            verdicts: Vec::new(),
            has_markers: false,
            lines: Vec::new(),
        });
        Report { printer, events }
    }

    /// Errors of the build go to standard error, unless they are events.
    pub fn build_errors(&mut self, errors: &str) {
        let Some(events) = &mut self.events else { return eprintln!("{errors}") };
        let of_build = |action| Event { import_path: events.package.into(), ..event(action) };
        let output = |line| Event { output: Some(format!("{line}\n")), ..of_build("build-output") };
        let all = Vec::from_iter(errors.lines().map(output).chain([of_build("build-fail")]));
        all.iter().for_each(|event| events.encode(event));
    }

    pub fn start(&mut self) {
        if let Some(events) = &mut self.events {
            events.start = Instant::now();
            events.emit(event("start"));
        }
    }

    /// Fails once nobody reads the output.
    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        let Some(events) = &mut self.events else { return self.send(text.to_vec()) };
        for &byte in text {
            if byte == MARKER {
                events.end_line();
            }
            events.partial.push(byte);
            if byte == b'\n' {
                events.end_line();
            }
        }
        let lines = std::mem::take(&mut events.lines);
        self.send(lines)
    }

    /// Writes the package's last line.
    pub fn finish(mut self, summary: &str, verdict: Verdict) -> Result<()> {
        let Some(events) = &mut self.events else { return self.write(summary.as_bytes()) };
        events.end_line();
        events.settle(0);
        summary.split_inclusive('\n').for_each(|line| events.output(line));
        let action = match verdict {
            Verdict::Pass => "pass",
            Verdict::Skip => "skip",
            Verdict::Fail | Verdict::BuildFailed => "fail",
        };
        let elapsed = Some(events.start.elapsed().as_millis() as f64 / 1000.0);
        let failed_build = (verdict == Verdict::BuildFailed).then(|| events.package.into());
        events.emit(Event { elapsed, failed_build, ..event(action) });
        self.write(&[])
    }

    fn send(&self, bytes: Vec<u8>) -> Result<()> {
        Ok(self
            .printer
            .send(bytes)
            .map_err(|_| std::io::Error::from(std::io::ErrorKind::BrokenPipe))?)
    }
}

impl Events<'_> {
    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.partial);
        let is_marked = bytes.first() == Some(&MARKER);
        self.has_markers |= is_marked;
        let line = String::from_utf8_lossy(&bytes[usize::from(is_marked)..]);
        // Our stand-in for package `testing` marks nothing.
        let is_framing = is_marked || !self.has_markers;
        let words = line.trim();
        if is_framing && let Some(update) = line.strip_prefix("=== ") {
            self.update(update.trim_end(), &line);
        } else if is_framing && let Some(verdict) = words.strip_prefix("--- ").and_then(verdict) {
            self.settle(line.find('-').unwrap_or(0) / "    ".len());
            self.test.clone_from(&verdict.test);
            self.verdicts.push(verdict);
            self.output(&line);
        } else if !line.is_empty() {
            if is_framing && ["PASS", "FAIL"].contains(&words) {
                self.settle(0);
            }
            self.output(&line);
        }
    }

    /// A line such as `=== RUN   TestName`.
    fn update(&mut self, update: &str, line: &str) {
        let (action, rest) = update.split_once(' ').unwrap_or((update, ""));
        let mut words =
            rest.trim_start().splitn(if action == "ATTR" { 3 } else { 2 }, ' ').map(str::to_owned);
        let (test, mut event) =
            (words.next().filter(|it| !it.is_empty()), event(&action.to_lowercase()));
        match action {
            "RUN" | "PAUSE" | "CONT" | "NAME" => {}
            "ATTR" => (event.key, event.value) = (words.next(), words.next()),
            "ARTIFACTS" => event.path = words.next(),
            _ => return self.output(line),
        }
        self.settle(0);
        self.test = test;
        match action {
            "NAME" => {}
            // Nothing comes from a test while it is paused.
            "PAUSE" => {
                self.output(line);
                self.emit(event);
            }
            _ => {
                self.emit(event);
                self.output(line);
            }
        }
    }

    /// Gives out the verdicts of the tests that are nested so deeply, or more.
    fn settle(&mut self, depth: usize) {
        self.test = None;
        let settled = self.verdicts.split_off(depth.min(self.verdicts.len()));
        settled.into_iter().rev().for_each(|verdict| self.emit(verdict));
    }

    fn output(&mut self, text: &str) {
        self.emit(Event { output: Some(text.into()), ..event("output") });
    }

    fn emit(&mut self, event: Event) {
        let time = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
        let test = event.test.or_else(|| self.test.clone());
        self.encode(&Event { time, package: self.package.into(), test, ..event });
    }

    fn encode(&mut self, event: &Event) {
        serde_json::to_writer(&mut self.lines, event).expect("an event is plain data");
        self.lines.push(b'\n');
    }
}

/// Reads `PASS: TestName (0.01s)`.
fn verdict(text: &str) -> Option<Event> {
    let (action, rest) =
        text.split_once(": ").filter(|it| ["PASS", "FAIL", "SKIP", "BENCH"].contains(&it.0))?;
    let (test, time) = rest.split_once(" (").unwrap_or((rest, ""));
    let elapsed = time.strip_suffix("s)").and_then(|seconds| seconds.parse().ok());
    Some(Event { test: Some(test.into()), elapsed, ..event(&action.to_lowercase()) })
}
