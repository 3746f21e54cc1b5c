use std::sync::Arc;

use ir::{SourceFile, SourceMap};

use super::ast::{DeclKind, Literal};
use super::{Bodies, MAX_CHAIN, dump_ast, dump_tokens, literal, parse};

fn source(text: &str) -> Arc<SourceFile> {
    SourceMap::default().add("a.go".into(), format!("package p\n{text}")).unwrap()
}

/// The tree on one line, with each node's depth in front.
fn tree(text: &str) -> String {
    let rows = dump_ast(&source(text)).into_iter().skip(1);
    let words = rows.map(|row| {
        format!("{}{}", row.depth, if row.text.is_empty() { row.kind } else { &row.text })
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Each error with its line, counted without the package clause.
fn errors(text: &str) -> Vec<String> {
    let source = source(text);
    let errors = parse(&source, Bodies::Parse).err().unwrap_or_default();
    errors
        .iter()
        .map(|error| format!("{}: {}", source.line_of(error.span.lo) - 1, error.message))
        .collect()
}

fn on_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1 << 30).spawn(test).unwrap().join().unwrap();
}

#[test]
fn operators_bind_by_precedence_and_to_the_left() {
    assert_eq!(tree("var _ = a - b - c*d"), "0var 1_ 1- 2- 3a 3b 2* 3c 3d");
    assert_eq!(tree("var _ = -a.b || c"), "0var 1_ 1|| 2- 3b 4a 2c");
}

#[test]
fn brackets_after_a_type_name_are_parameters_or_a_length() {
    for generic in ["[P any]", "[P *C,]", "[P *[]int]", "[P *C | ~int]", "[P []int]", "[P, Q any]"]
    {
        assert!(tree(&format!("type T{generic} int")).contains("type parameter"), "{generic}");
    }
    for length in ["[N]", "[P * C]", "[len([2]int{})]", "[f(a, b)]", "[p.N]"] {
        assert!(tree(&format!("type T{length}int")).starts_with("0T 1array type"), "{length}");
    }
}

#[test]
fn parameters_are_named_or_not_together() {
    assert_eq!(tree("func f(a, b int)"), "0f 1parameter 2a 2b 2int");
    assert_eq!(tree("func f(a, b[int])"), "0f 1parameter 2a 1parameter 2index 3b 3int");
    assert_eq!(tree("func f(a [n]int)"), "0f 1parameter 2a 2array type 3n 3int");
    assert_eq!(errors("func f(a int, b)"), ["1: syntax error: missing parameter type"]);
}

#[test]
fn an_arrow_belongs_to_the_channel_on_its_right() {
    assert_eq!(tree("var _ = (<-chan <-chan T)"), "0var 1_ 1parentheses 2receive 3receive 4T");
    assert_eq!(tree("var _ = <-chan T(x)"), "0var 1_ 1<- 2call 3chan type 4T 3x");
}

#[test]
fn a_brace_in_a_header_opens_the_body() {
    assert_eq!(tree("func f() { if x {} }"), "0f 1block 2if 3x 3block");
    assert!(tree("func f() { for range []T{} {} }").contains("composite"));
    assert!(tree("func f() { if g(T{}) {} }").contains("composite"));
}

#[test]
fn constants_repeat_the_last_expression_with_ids_of_their_own() {
    let file = parse(&source("const (a T = iota + 1; b; c = 0)"), Bodies::Parse).unwrap();
    let DeclKind::Const(b) = &file.decls[1].kind else { panic!("b is a constant") };
    assert!(b.inherited && b.ty.is_some() && b.iota == 1);
    assert_eq!(b.values[0].id.0 + 1, file.decls[1].header_nodes);
}

#[test]
fn deferred_parts_parse_as_they_would_have_at_once() {
    let text =
        "var a, b = []string{\"}\", `)`}, '(' // {\nfunc f() { /* } */ g(\"\\\"}\", a/b) }\n";
    let counts = |bodies| {
        let file = parse(&source(text), bodies).unwrap();
        Vec::from_iter(file.decls.iter().map(|decl| (decl.span, decl.node_count())))
    };
    assert_eq!(counts(Bodies::Defer), counts(Bodies::Parse));
}

#[test]
fn an_error_in_a_deferred_body_shows_when_it_is_needed() {
    let file = parse(&source("func f() { x := }"), Bodies::Defer).unwrap();
    let DeclKind::Func(func) = &file.decls[0].kind else { panic!("f is a function") };
    assert_eq!(func.body.as_ref().unwrap().parsed().errors.len(), 1);
}

#[test]
fn each_broken_statement_gets_one_error() {
    let text = "func f() {\n\tx := ;\n\tg(a b,\n\t\tc)\n\tok()\n}\nx++\nfunc g() { \"abc\n}";
    let expected = [
        "2: syntax error: unexpected semicolon, expected expression",
        "3: syntax error: unexpected name b in argument list; possibly missing comma or )",
        "7: syntax error: non-declaration statement outside function body",
        "8: newline in string",
    ];
    assert_eq!(errors(text), expected);
}

#[test]
fn directives_attach_to_what_follows() {
    let file = parse(&source("//go:noinline\nfunc f() {}\nfunc g() {}"), Bodies::Parse).unwrap();
    assert_eq!(file.decls[0].directive("go:noinline"), Some(""));
    assert_eq!(file.decls[1].directive("go:noinline"), None);
    assert_eq!(errors("//go:noinline\nvar x int"), ["1: misplaced compiler directive"]);
}

#[test]
fn line_endings_do_not_change_the_tokens() {
    let texts =
        |text: &str| Vec::from_iter(dump_tokens(&source(text)).into_iter().map(|row| row.text));
    let text = "func f() { // c\n\treturn `a\nb`\n}\n";
    assert_eq!(texts(&text.replace('\n', "\r\n")), texts(text));
    assert_eq!(texts(text.trim_end()), texts(text));
}

#[test]
fn numbers_are_decoded_or_refused() {
    for (text, value) in
        [("0", 0), ("0_17", 15), ("0o17", 15), ("0X_fF", 255), ("0b101", 5), ("1_000", 1000)]
    {
        assert!(
            matches!(literal::number(text), Ok(Literal::Int(found)) if found == value),
            "{text}"
        );
    }
    assert!(matches!(literal::number("089i"), Ok(Literal::Imaginary(text)) if &*text == "89"));
    assert!(matches!(literal::number("09.5"), Ok(Literal::Float(_))));
    assert!(matches!(literal::number("18446744073709551616"), Ok(Literal::BigInt(_))));
    for text in ["09", "0x", "0b2", "1__0", "1_", "1_.5", "0x1.8", "1e", "1p3", "0o1.5"] {
        assert!(literal::number(text).is_err(), "{text}");
    }
}

#[test]
fn escapes_are_decoded_or_refused() {
    let decoded = literal::string(r#""\xff\377\u00e9\n\"""#).ok().unwrap();
    assert_eq!(&*decoded, b"\xff\xff\xc3\xa9\n\"");
    for text in [r#""\'""#, r#""\400""#, r#""\ud800""#, r#""\x1""#, r#""\q""#] {
        assert!(literal::string(text).is_err(), "{text}");
    }
    assert!(matches!(literal::rune(r"'\''"), Ok(Literal::Rune(39))));
    assert!(literal::rune("'ab'").is_err() && literal::rune("''").is_err());
}

#[test]
fn deep_nesting_is_refused_but_long_chains_are_not() {
    on_large_stack(|| {
        for (start, unit) in
            [("var _ = ", "("), ("var _ = ", "-^"), ("var _ ", "*"), ("func f() ", "{")]
        {
            let found = errors(&format!("{start}{}", unit.repeat(1_000_000)));
            assert_eq!(found, ["1: nested more than 10000 levels deep"], "{unit}");
        }
        let sum = |terms: u32| errors(&format!("var _ = a{}", "+a".repeat(terms as usize)));
        assert!(sum(MAX_CHAIN / 2).is_empty());
        assert_eq!(sum(MAX_CHAIN + 1).len(), 1);
        assert!(
            errors(&format!("func f() {{ {} {{}} }}", "if x {} else ".repeat(50_000))).is_empty()
        );
    });
}

#[test]
fn any_sequence_of_tokens_gets_a_tree_or_an_error() {
    let pieces = "func f ( ) { } [ ] type var const if else for switch case : := = , ; \n . ... * <- \
                  chan map struct interface range 1 \"é\" ' ` ~ | import select default é € \\ 0x /*";
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let words = (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]);
        let text =
            ["", "func f() {", "type T"][round % 3].to_owned() + &Vec::from_iter(words).join(" ");
        for bodies in [Bodies::Parse, Bodies::Defer] {
            match parse(&source(&text), bodies) {
                Ok(file) => assert!(file.decls.iter().all(|decl| decl.node_count() > 0), "{text}"),
                Err(errors) => assert!(!errors.is_empty(), "{text}"),
            }
        }
    }
}
