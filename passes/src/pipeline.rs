//! Which passes run, in what order: the meaning of `-passes=`.

use std::fmt;
use std::str::FromStr;

use ir::PassRole;

use crate::{DEFAULT, PASSES, Pass};

#[derive(Clone, Debug)]
pub struct Pipeline(pub Vec<&'static Pass>);

impl Pipeline {
    /// The step from which on inlining no longer sees what is done: the first late pass after it.
    pub(crate) fn first_late(&self) -> usize {
        let after_inlining = self
            .0
            .iter()
            .rposition(|pass| pass.role == PassRole::Inlines)
            .map_or(0, |last| last + 1);
        (after_inlining..self.0.len()).find(|&step| self.0[step].is_late).unwrap_or(self.0.len())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|pass| pass.name == name)
    }

    pub fn has_role(&self, role: PassRole) -> bool {
        self.0.iter().any(|pass| pass.role == role)
    }

    /// The same, less every run of one pass.
    pub fn without(&self, name: &str) -> Pipeline {
        Pipeline(self.0.iter().copied().filter(|pass| pass.name != name).collect())
    }
}

impl Default for Pipeline {
    fn default() -> Pipeline {
        Pipeline(DEFAULT.iter().map(|name| find(name).expect("a pass in the table")).collect())
    }
}

impl FromStr for Pipeline {
    type Err = String;

    fn from_str(list: &str) -> Result<Pipeline, String> {
        let mut pipeline = Pipeline(Vec::new());
        for (index, item) in list.split(',').map(str::trim).enumerate() {
            match (item, item.strip_prefix('-')) {
                ("none", _) => {}
                ("default", _) => pipeline.0.extend(Pipeline::default().0),
                // Taking a pass from nothing is never meant, so `-passes=-bce` starts from the default.
                (_, Some(name)) if index == 0 => {
                    pipeline = Pipeline::default().without(find(name)?.name)
                }
                (_, Some(name)) => pipeline = pipeline.without(find(name)?.name),
                (name, None) => pipeline.0.push(find(name)?),
            }
        }
        Ok(pipeline)
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.0.iter().map(|pass| pass.name).collect();
        out.write_str(&if names.is_empty() { "none".into() } else { names.join(",") })
    }
}

/// The pass of this name, or an error that suggests the nearest.
pub fn find(name: &str) -> Result<&'static Pass, String> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| {
        let known = PASSES.iter().map(|pass| pass.name).chain(["default", "none"]);
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, name));
        let nearest = nearest.unwrap_or("default");
        format!("unknown pass `{name}`; did you mean `{nearest}`? `phiscope passes` lists them")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(list: &str) -> String {
        list.parse::<Pipeline>().map_or_else(|error| error, |pipeline| pipeline.to_string())
    }

    #[test]
    fn lists_run_as_written() {
        assert_eq!(parsed("none"), "none");
        assert_eq!(parsed("dce,inline,dce"), "dce,inline,dce");
        assert_eq!(parsed("default,dce"), DEFAULT.join(",") + ",dce");
    }

    #[test]
    fn a_minus_removes_every_run() {
        assert_eq!(parsed("dce,inline,dce,-dce"), "inline");
        assert_eq!(parsed("-dce"), parsed("default,-dce"));
        assert_ne!(parsed("-dce"), parsed("default"));
    }

    #[test]
    fn an_unknown_name_suggests_the_nearest() {
        assert!(parsed("inlien").contains("did you mean `inline`"));
    }
}
