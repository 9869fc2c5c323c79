//! A small SVG writer. All text goes through [`Svg::text`], which escapes it.

use base64::Engine;
use colorous::Color;

use crate::wording::one_line;

pub const INK: &str = "#222";
/// A generous width for one character of a label, since no font is at hand to measure.
pub const CHARACTER: f64 = 6.8;

/// The pitch of the lines under a picture.
const NOTE_HEIGHT: f64 = 17.0;

pub struct Svg {
    body: String,
    width: f64,
    height: f64,
}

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
        let mut svg = Self { body: String::new(), width, height };
        svg.text((16.0, 20.0), Anchor::Start, title, r#"font-size="15" font-weight="bold""#);
        svg.text((16.0, 40.0), Anchor::Start, subtitle, r##"fill="#555""##);
        svg
    }

    /// Text centred vertically on its point. `style` holds attributes, and never a user's text.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, text: &str, style: &str) {
        let text = one_line(text).replace(['\u{fffe}', '\u{ffff}'], "");
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let anchor = ["start", "middle", "end"][anchor as usize];
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" text-anchor=\"{anchor}\" {style}>{text}</text>\n"
        );
    }

    pub fn upright_text(&mut self, (x, y): (f64, f64), text: &str) {
        self.text((x, y), Anchor::Middle, text, &format!(r#"transform="rotate(-90 {x:.1} {y:.1})""#));
    }

    pub fn rectangle(&mut self, area: Area, style: &str) {
        self.body += &format!("<rect {} {style}/>\n", area.attributes());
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
            self.body += &format!("<path d=\"{steps}\" {style}/>\n");
        }
    }

    /// Hides whatever `draw` puts outside `area`.
    pub fn clipped(&mut self, area: Area, draw: impl FnOnce(&mut Self)) {
        let id = self.body.len();
        self.body += &format!(
            "<clipPath id=\"c{id}\"><rect {}/></clipPath><g clip-path=\"url(#c{id})\">\n",
            area.attributes()
        );
        draw(self);
        self.body += "</g>\n";
    }

    /// Fills `area` with a grid of colours, given row by row. A large grid becomes an embedded image.
    pub fn mosaic(&mut self, area: Area, columns: usize, colours: &[Color]) {
        // Beyond this, a file of rectangles is larger and slower to draw than one image.
        const MOST_RECTANGLES: usize = 2500;
        let rows = colours.len() / columns;
        if colours.len() > MOST_RECTANGLES {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, columns as u32, rows as u32);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_filter(png::Filter::NoFilter);
            let pixels: Vec<u8> = colours.iter().flat_map(Color::as_array).collect();
            let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
            written.expect("the pixels fill the image, and memory takes them");
            // Inkscape before 1.3 reads only `xlink:href`, which every other viewer reads too.
            self.body += &format!(
                "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" \
                 style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,{}\"/>\n",
                area.attributes(),
                base64::prelude::BASE64_STANDARD.encode(bytes)
            );
            return;
        }
        let (width, height) = (area.width / columns as f64, area.height / rows as f64);
        self.body += "<g shape-rendering=\"crispEdges\">\n";
        for (at, &colour) in colours.iter().enumerate() {
            let (left, top) =
                (area.left + (at % columns) as f64 * width, area.top + (at / columns) as f64 * height);
            // A little overlap keeps rounding from opening gaps.
            self.rectangle(
                Area { left, top, width: width + 0.2, height: height + 0.2 },
                &format!("fill=\"{}\"", hex(colour)),
            );
        }
        self.body += "</g>\n";
    }

    /// The whole file, with a line under the picture for each thing that it leaves out.
    pub fn finish(mut self, omissions: &[String]) -> String {
        for omission in omissions {
            self.text((16.0, self.height + 4.0), Anchor::Start, omission, r##"fill="#555""##);
            (self.width, self.height) =
                (self.width.max(32.0 + text_width(omission)), self.height + NOTE_HEIGHT);
        }
        let Self { body, width, height } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" \
             font-family=\"sans-serif\" font-size=\"12\" fill=\"{INK}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }
}
