//! A small SVG writer. All text goes through [`Svg::text`], which escapes it.

use base64::Engine;
use colorous::Color;

use crate::view::printable;

pub const INK: &str = "#222";
/// A generous width for one character of a label, since no font is at hand to measure.
pub const CHARACTER: f64 = 6.8;

pub struct Svg(String);

#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    fn attributes(self) -> String {
        format!(
            r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#,
            self.left, self.top, self.width, self.height
        )
    }
}

/// Which end of a text sits at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub fn hex(colour: Color) -> String {
    format!("#{colour:x}")
}

pub fn text_width(text: &str) -> f64 {
    unicode_width::UnicodeWidthStr::width(text) as f64 * CHARACTER
}

impl Svg {
    /// A white page with a heading. It is widened if the heading needs it.
    pub fn new(width: f64, height: f64, title: &str, subtitle: &str) -> Self {
        let width = width.max(32.0 + 1.4 * text_width(title)).max(32.0 + text_width(subtitle));
        let mut svg = Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"sans-serif\" font-size=\"12\" fill=\"{INK}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        ));
        svg.text((16.0, 20.0), Anchor::Start, title, r#"font-size="15" font-weight="bold""#);
        svg.text((16.0, 40.0), Anchor::Start, subtitle, r##"fill="#555""##);
        svg
    }

    /// Text centred vertically on its point. `style` holds attributes, and never a user's text.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, text: &str, style: &str) {
        let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "");
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let anchor = ["start", "middle", "end"][anchor as usize];
        self.0 += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" text-anchor=\"{anchor}\" {style}>{text}</text>\n"
        );
    }

    pub fn upright_text(&mut self, (x, y): (f64, f64), text: &str) {
        self.text((x, y), Anchor::Middle, text, &format!(r#"transform="rotate(-90 {x:.1} {y:.1})""#));
    }

    pub fn rectangle(&mut self, area: Area, style: &str) {
        self.0 += &format!("<rect {} {style}/>\n", area.attributes());
    }

    /// Joins the points of each stroke with straight lines.
    pub fn path<P: AsRef<[(f64, f64)]>>(&mut self, strokes: impl IntoIterator<Item = P>, style: &str) {
        let mut steps = String::new();
        for stroke in strokes {
            for (nth, (x, y)) in stroke.as_ref().iter().enumerate() {
                steps += &format!("{}{x:.1} {y:.1}", if nth == 0 { 'M' } else { 'L' });
            }
        }
        if !steps.is_empty() {
            self.0 += &format!("<path d=\"{steps}\" {style}/>\n");
        }
    }

    /// Hides whatever `draw` puts outside `area`.
    pub fn clipped(&mut self, area: Area, draw: impl FnOnce(&mut Self)) {
        let id = self.0.len();
        self.0 += &format!(
            "<clipPath id=\"c{id}\"><rect {}/></clipPath><g clip-path=\"url(#c{id})\">\n",
            area.attributes()
        );
        draw(self);
        self.0 += "</g>\n";
    }

    /// Fills `area` with a grid of colours, given row by row. A large grid becomes an embedded image.
    pub fn mosaic(&mut self, area: Area, columns: usize, colours: &[Color]) -> anyhow::Result<()> {
        const MOST_RECTANGLES: usize = 2500;
        let rows = colours.len() / columns;
        if colours.len() > MOST_RECTANGLES {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, columns as u32, rows as u32);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_filter(png::Filter::NoFilter);
            encoder
                .write_header()?
                .write_image_data(&colours.iter().flat_map(Color::as_array).collect::<Vec<_>>())?;
            self.0 += &format!(
                "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" \
                 style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{}\"/>\n",
                area.attributes(),
                base64::prelude::BASE64_STANDARD.encode(bytes)
            );
            return Ok(());
        }
        let (width, height) = (area.width / columns as f64, area.height / rows as f64);
        self.0 += "<g shape-rendering=\"crispEdges\">\n";
        for (at, &colour) in colours.iter().enumerate() {
            let (left, top) =
                (area.left + (at % columns) as f64 * width, area.top + (at / columns) as f64 * height);
            // A little overlap keeps rounding from opening gaps.
            self.rectangle(
                Area { left, top, width: width + 0.2, height: height + 0.2 },
                &format!("fill=\"{}\"", hex(colour)),
            );
        }
        self.0 += "</g>\n";
        Ok(())
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
