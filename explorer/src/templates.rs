//! The page templates. Their names end in `.html`, so tera escapes all that they print.

use std::sync::LazyLock;

use tera::{Context, Kwargs, State, Tera, Value};

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../templates/", $name)))),*] };
}

static TERA: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::default();
    tera.register_filter("prose", prose);
    let all = templates![
        "base.html",
        "function.html",
        "overview.html",
        "stage.html",
        "bar.html",
        "caption.html",
        "findings.html",
        "effects.html",
        "functions.html",
        "tour.html",
        "run.html",
        "inspect.html",
        "linking.html",
        "packed.html",
        "studio.html"
    ];
    tera.add_raw_templates(all).expect("the templates are valid");
    tera
});

pub fn render(name: &str, context: &Context) -> String {
    TERA.render(name, context).unwrap_or_else(|error| panic!("the template {name} failed: {error}"))
}

/// A sentence in which code stands between backquotes.
fn prose(text: &str, _: Kwargs, _: &State<'_>) -> Value {
    let mut html = Vec::new();
    for (index, piece) in text.split('`').enumerate() {
        let (open, close) = if index % 2 == 1 { ("<code>", "</code>") } else { ("", "") };
        html.extend(open.bytes());
        tera::escape_html(piece, &mut html).expect("writing to memory cannot fail");
        html.extend(close.bytes());
    }
    Value::safe_string(&String::from_utf8_lossy(&html))
}
