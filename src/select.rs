//! Which functions a report is about: the meaning of `-func`.

use anyhow::{Result, bail};
use ir::{FuncId, Function, Program};
use regex_lite::Regex;

const SUGGESTIONS: usize = 5;

/// The target's own functions that `pattern` names, or all of them, in the order of their ids.
/// A function's closures and instances count as part of it.
pub fn functions(program: &Program, pattern: Option<&str>) -> Result<Vec<FuncId>> {
    let own = || program.funcs.iter().filter(|(_, func)| func.attributes.target && func.has_body());
    let Some(pattern) = pattern else {
        return Ok(own().filter(|(_, func)| !func.attributes.wrapper).map(|(id, _)| id).collect());
    };
    let glob = glob(pattern)?;
    let is_named = |func: &Function| spellings(&func.name).iter().any(|name| glob.is_match(name));
    let found: Vec<FuncId> = own().filter(|(_, func)| is_named(func)).map(|(id, _)| id).collect();
    if found.is_empty() {
        let mut near: Vec<String> =
            own().filter_map(|(_, func)| spellings(&func.name).pop()).collect();
        near.sort_by_cached_key(|name| {
            (!name.contains(pattern), strsim::damerau_levenshtein(name, pattern), name.clone())
        });
        near.dedup();
        near.truncate(SUGGESTIONS);
        let hint = if near.is_empty() {
            "the target has none".into()
        } else {
            format!("near it: {}", near.join(", "))
        };
        bail!("no function matches `{pattern}`; {hint}");
    }
    Ok(found)
}

/// The star of `(*T)` is no wildcard. What the compiler adds to a name may follow.
fn glob(pattern: &str) -> Result<Regex> {
    let escaped = regex_lite::escape(pattern)
        .replace(r"\*", ".*")
        .replace(r"\(.*", r"\(\*")
        .replace(r"\?", ".");
    Ok(Regex::new(&format!(r"^{escaped}([.-](func|range|deferwrap|gowrap)?\d+)*$"))?)
}

/// `a/b.F[int]` may be written so, or as `b.F[int]` or `F[int]`, and each without the brackets.
/// The shortest is last.
fn spellings(symbol: &str) -> Vec<String> {
    let mut depth = 0;
    let outside_brackets = |&c: &char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0 && c != ']'
    };
    let generic: String = symbol.chars().filter(outside_brackets).collect();
    let package = generic.rfind('/').map_or(0, |slash| slash + 1);
    let member = generic[package..].find('.').map_or(package, |dot| package + dot + 1);
    let tails =
        |name: &str| [0, package, member].map(|at| name.get(at..).unwrap_or(name).to_string());
    [tails(symbol), tails(&generic)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, symbol: &str) -> bool {
        spellings(symbol).iter().any(|name| glob(pattern).unwrap().is_match(name))
    }

    #[test]
    fn names_are_those_of_gossafunc() {
        assert!(
            matches("f", "main.f") && matches("f", "main.f.func1") && matches("F", "main.F[a/b.T]")
        );
        assert!(
            matches("flate.(*T).m", "compress/flate.(*T).m") && matches("Bench*", "p.BenchmarkX")
        );
        assert!(
            !matches("f", "main.f2")
                && !matches("(*T).m", "main.(*BigT).m")
                && !matches("T", "main.T.m")
        );
    }
}
