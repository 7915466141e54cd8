//! The HTML page template.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::text::sanitize_label;

/// Returns a complete HTML document with `title` as its title and heading, followed by `body`.
pub fn page(title: &str, body: Markup) -> Markup {
    let title = sanitize_label(title);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    }
}
