//! Faults in the forms that code hosts show beside a change: GitHub's annotations, and SARIF 2.1.

use std::path::Path;

use serde_json::{Value, json};
use why::{Fault, FaultKind};

use super::analysis::{Analysis, Case};

pub struct Annotation {
    kind: FaultKind,
    /// From the root of the repository.
    file: String,
    line: u32,
    column: u32,
    benchmark: String,
    message: String,
}

impl Annotation {
    pub fn new(analysis: &Analysis<'_>, case: &Case, fault: &Fault) -> Option<Annotation> {
        let at = analysis.program.sources.locate(fault.span.lo)?;
        let path = std::fs::canonicalize(at.file).ok()?;
        let here = std::fs::canonicalize(".").ok()?;
        let root = here.ancestors().find(|it| it.join(".git").exists()).unwrap_or(Path::new(&here));
        let file = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
        let (benchmark, message) = (case.title(), fault.message.clone());
        Some(Annotation {
            kind: fault.kind,
            file,
            line: at.line,
            column: at.column,
            benchmark,
            message,
        })
    }

    pub fn github(&self) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let Annotation { kind, file, line, column, benchmark, message } = self;
        let title = property(&format!("{benchmark}: {}", kind.name()));
        format!(
            "::error file={},line={line},col={column},title={title}::{}\n",
            property(file),
            data(message)
        )
    }
}

pub fn sarif(annotations: &[Annotation]) -> String {
    let rule =
        |kind: FaultKind| json!({"id": kind.name(), "shortDescription": {"text": kind.meaning()}});
    let result = |it: &Annotation| {
        let escape = |byte: u8| match byte {
            _ if byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte) => {
                char::from(byte).to_string()
            }
            _ => format!("%{byte:02X}"),
        };
        json!({
            "ruleId": it.kind.name(),
            "level": "error",
            "message": {"text": format!("{}: {}", it.benchmark, it.message)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": it.file.bytes().map(escape).collect::<String>()},
                "region": {"startLine": it.line, "startColumn": it.column},
            }}],
        })
    };
    let driver = json!({"name": "phiscope", "version": env!("CARGO_PKG_VERSION"), "rules": FaultKind::ALL.map(rule)});
    let results: Vec<Value> = annotations.iter().map(result).collect();
    format!(
        "{:#}\n",
        json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})
    )
}
