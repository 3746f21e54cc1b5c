//! The page about an ELF file: in a site, or alone for `phiscope inspect`.

use inspect::{File, Page};
use tera::{Context, context};

use crate::{SIGNATURE, assets, templates};

/// One file that needs no other, and has no script.
pub fn alone(page: &Page<'_>) -> String {
    let style = assets::style();
    let context = context! { signature => SIGNATURE, style => &style, file => page };
    templates::render("inspect.html", &context)
}

/// About the executable that was built of a site's program.
pub fn in_site(
    title: &str,
    bytes: &[u8],
    page_of: &dyn Fn(&str) -> Option<String>,
    mut context: Context,
) -> String {
    let file = File::read(bytes.to_vec()).expect("the linker writes whole ELF files");
    context.insert("file", &Page::new(title, &file, None, page_of));
    templates::render("inspect.html", &context)
}
