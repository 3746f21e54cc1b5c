//! The linker scripts that stand in for libraries. `libc.so` is such a text, and says
//! `GROUP ( /lib/libc.so.6 libc_nonshared.a AS_NEEDED ( /lib64/ld-linux-x86-64.so.2 ) )`.

/// The files that a script names, each with whether it is linked only as needed. `None` if the
/// text is anything more than such a list.
pub fn files(text: &str) -> Option<Vec<(String, bool)>> {
    let mut pieces = text.split("/*");
    let mut plain = pieces.next()?.to_owned();
    for piece in pieces {
        plain += " ";
        plain += piece.split_once("*/")?.1;
    }
    let spaced = plain.replace('(', " ( ").replace(')', " ) ").replace([',', ';'], " ");
    let (mut files, mut open) = (Vec::new(), Vec::new());
    let mut words = spaced.split_whitespace();
    while let Some(word) = words.next() {
        match (word, open.last()) {
            ("GROUP" | "INPUT" | "AS_NEEDED" | "OUTPUT_FORMAT", _) => {
                open.push(words.next().filter(|&it| it == "(").and(Some(word))?)
            }
            (")", _) => _ = open.pop()?,
            (_, Some(&"OUTPUT_FORMAT")) => {}
            (_, Some(&list)) => files.push((word.trim_matches('"').into(), list == "AS_NEEDED")),
            (_, None) => return None,
        }
    }
    open.is_empty().then_some(files)
}

#[cfg(test)]
mod tests {
    use super::files;

    #[test]
    fn only_lists_of_files_are_read() {
        let text = "/* ld */ OUTPUT_FORMAT(elf64-x86-64)\nGROUP ( a.so -lb AS_NEEDED ( c.so ) )";
        let wanted = [("a.so", false), ("-lb", false), ("c.so", true)];
        assert_eq!(files(text).unwrap(), wanted.map(|(name, it)| (name.to_owned(), it)));
        assert_eq!(files("SECTIONS { }"), None);
        assert_eq!(files("INPUT ( a.so"), None);
    }
}
