//! Splitting a line into a command's arguments.

/// Quotes of either kind keep blanks in a word, and a backslash takes the next character as it is.
/// `None` if a quote is left open.
pub fn split(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => word.get_or_insert_default().push(characters.next()?),
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (_, None) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// Whether no tool could take this for a flag, or for `@file`, from which it would read more flags.
pub fn is_plain(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric() || !c.is_ascii() || "._/".contains(c))
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_and_backslashes_keep_a_word_whole() {
        let words = split(r#" -I"a b"  c\ d '"' "" "#).unwrap();
        assert_eq!(words, ["-Ia b", "c d", "\"", ""]);
        assert_eq!(split("'open"), None);
        assert_eq!(split("end\\"), None);
    }
}
