//! Fits the code that Go's `cgo` tool writes to our compiler. The tool counts on two things that
//! only Go's has: variables that lie at a symbol of C's, and arguments that lie on the stack.

use std::collections::BTreeMap;

pub const GLUE_FILE: &str = "_cgo_gotypes.go";

/// Stands above a variable that starts as the address of this symbol of C's.
pub const IMPORT_DIRECTIVE: &str = "phiscope:c";

const CALL: &str = "_cgo_runtime_cgocall(";

/// `None` if the text is not as we know it.
pub fn adapt_go(text: &str) -> Option<String> {
    let mut out = String::new();
    // The symbol that each of the tool's variables stands at.
    let mut symbols = BTreeMap::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let line: String = match Vec::from_iter(line.split(' '))[..] {
            ["//go:linkname", local, symbol] if local.starts_with("__cgo") => {
                symbols.insert(local, symbol);
                continue;
            }
            ["//go:linkname", local, _] if local.starts_with("_cgoexp") => continue,
            ["//go:cgo_import_static" | "//line", ..] => continue,
            ["var", local, "byte"] if symbols.contains_key(local) => continue,
            ["var", ..] if let Some((_, address)) = line.split_once("unsafe.Pointer(&") => {
                // With no initializer, it is right even in a callback during initialization.
                let symbol = symbols.get(address.trim_end_matches(')'))?;
                let head = line.split_once(" = ")?.0;
                let ty = if head.split(' ').count() == 2 { " unsafe.Pointer" } else { "" };
                format!("//{IMPORT_DIRECTIVE} {symbol}\n{head}{ty}")
            }
            ["//go:cgo_unsafe_args"] => {
                with_frame(&Vec::from_iter(lines.by_ref().take_while(|&line| line != "}")))?
            }
            ["func", name, ..] if name.starts_with(CALL) => {
                format!("func {CALL}unsafe.Pointer, unsafe.Pointer) int")
            }
            _ => line.to_owned(),
        };
        out.extend([&line, "\n"]);
    }
    Some(out)
}

/// The tool's wrapper hands C the address of its first parameter, and has the others and the result
/// follow that. Here a struct has their layout, in which the result starts at a whole word.
fn with_frame(lines: &[&str]) -> Option<String> {
    let body = lines.iter().position(|line| line.ends_with(") {"))? + 1;
    let header = lines[..body].join("\n");
    let (params, result) = header.split_once('(')?.1.strip_suffix(") {")?.split_once(") (r1 ")?;
    let result = result.strip_suffix(", r2 error").unwrap_or(result);
    let fields = params.replace(", p", "; p") + if params.is_empty() { "" } else { "; " };
    let count = if params.is_empty() { 0 } else { 1 + params.matches(", p").count() };
    let values = Vec::from_iter((0..count).map(|index| format!("p{index}: p{index}"))).join(", ");
    let mut out =
        format!("{header}\n\tframe := struct{{ {fields}_ [0]uintptr; r1 {result} }}{{{values}}}\n");
    for line in &lines[body..] {
        out += &match line.split_once("uintptr(unsafe.Pointer(&").filter(|_| line.contains(CALL)) {
            Some((call, _)) => format!("{call}unsafe.Pointer(&frame))\n\tr1 = frame.r1\n"),
            None => format!("{line}\n"),
        };
    }
    Some(out + "}")
}

/// Each wrapper asks twice where the stack is, since Go's may move. Ours never do.
pub fn adapt_c(text: &str) -> String {
    text.replace("extern char* _cgo_topofstack(void);", "#define _cgo_topofstack() ((char*)0)")
}
