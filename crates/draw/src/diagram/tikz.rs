//! TikZ output.

use unicode_width::UnicodeWidthChar;

use super::labels::{Label, NODE_RADIUS};
use super::{ATTRIBUTE_COLOUR, Diagram};
use crate::svg::{FONT_SIZE, round_px};

/// TeX points per layout unit, which gives 8 pt labels.
const POINTS_PER_UNIT: f64 = 8.0 / FONT_SIZE;
/// The maximum width and height in points. TeX rejects lengths above 16,383 pt.
const MAX_SIZE: f64 = 12_000.0;

impl Diagram {
    /// Returns the layout of [`to_svg`](Self::to_svg) as a `standalone` LaTeX document with TikZ.
    /// Its first line names the engine: pdfLaTeX, or LuaLaTeX for text beyond Latin-1.
    pub fn to_tikz(&self) -> String {
        let layout = self.compute_layout();
        let (engine, font_preamble) = select_engine(&layout.labels);
        let [width, height] = layout.size;
        let scale = POINTS_PER_UNIT.min(MAX_SIZE / width.max(height));
        let font_size = scale * FONT_SIZE;
        let radius = scale * NODE_RADIUS;
        let attribute_colour = ATTRIBUTE_COLOUR[1..].to_uppercase();
        let mut text = format!(
            r"% !TeX program = {engine}
\documentclass[tikz, border=4pt]{{standalone}}
{font_preamble}
\begin{{document}}
\definecolor{{attribute}}{{HTML}}{{{attribute_colour}}}%
\begin{{tikzpicture}}[x=1pt, y=-1pt, font=\sffamily\fontsize{{{font_size:.1}}}{{{font_size:.1}}}\selectfont,
  concept/.style={{circle, draw, fill=white, inner sep=0pt, minimum size={:.1}pt}},
  tag/.style={{inner sep=0pt, text height=.75em, text depth=.25em}},
  crossed/.style={{fill=white, fill opacity=.85, text opacity=1}}]
",
            2.0 * radius
        );
        for (index, (node, &point)) in self.nodes.iter().zip(&layout.points).enumerate() {
            text +=
                &format!("\\node[concept] (c{index}) at {} {{}};\n", format_point(point, scale));
            for (members, colour, angle) in
                [(&node.attributes, "attribute", 180), (&node.objects, "black", -180)]
            {
                if !members.is_empty() {
                    text += &format!(
                        "\\fill[{colour}] (c{index}) ++({radius:.1}pt, 0pt) arc (0:{angle}:{radius:.1}pt);\n"
                    );
                }
            }
        }
        for [upper, lower] in &layout.edges {
            text += &format!("\\draw[black!65] (c{upper}) -- (c{lower});\n");
        }
        for label in &layout.labels {
            let anchor = ["west", "center", "east"][(2.0 * label.alignment) as usize];
            let colour = if label.is_above { ", text=attribute" } else { "" };
            let background = if label.is_crossed { ", crossed" } else { "" };
            for (point, line) in label.anchored_lines() {
                text += &format!(
                    "\\node[tag, anchor={anchor}{colour}{background}] at {} {{{}}};\n",
                    format_point(point, scale),
                    escape_tex(line)
                );
            }
        }
        text + "\\end{tikzpicture}\n\\end{document}\n"
    }
}

/// Returns the TeX engine and the font preamble that support the characters of `labels`.
fn select_engine(labels: &[Label]) -> (&'static str, &'static str) {
    let mut characters = labels.iter().flat_map(|label| &label.lines).flat_map(|line| line.chars());
    if characters.clone().any(|character| character.width() == Some(2)) {
        ("lualatex", "\\usepackage{luatexja}\n\\renewcommand{\\kanjifamilydefault}{\\gtdefault}")
    } else if characters.any(|character| character > 'ÿ') {
        (
            "lualatex",
            "\\usepackage{fontspec}\n\\IfFontExistsTF{DejaVu Sans}{\\setsansfont{DejaVu Sans}}{}",
        )
    } else {
        ("pdflatex", "\\usepackage[T1]{fontenc}\n\\usepackage{lmodern}")
    }
}

fn format_point([x, y]: [f64; 2], scale: f64) -> String {
    format!("({}, {})", round_px(scale * x), round_px(scale * y))
}

fn escape_tex(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        // Break the ligatures that turn a pair of these into a dash or a quotation mark.
        if character == previous && matches!(character, '-' | ',' | '<' | '>') {
            escaped += r"\kern0pt";
        }
        previous = character;
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '"' => escaped += r"\textquotedbl{}",
            '\'' => escaped += r"\textquotesingle{}",
            '`' => escaped += r"\textasciigrave{}",
            _ => escaped.push(character),
        }
    }
    escaped
}
