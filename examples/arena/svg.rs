//! The timeline as a picture. It has its own background, so it reads the same on a light page and a dark one.

use std::io::{self, Write};

use crate::args::Options;
use crate::clock::FRAMES_A_SECOND;
use crate::record::{Activity, Mark, Record, Timeline};

/// In pixels.
const WIDTH: f32 = 840.0;
const MARGIN: f32 = 16.0;
const LEFT: f32 = 92.0;
const RIGHT: f32 = WIDTH - 60.0;
const TOP: f32 = 58.0;
const ROW: f32 = 22.0;
const CHART: f32 = 60.0;

/// Each state has its own shape, so that none depends on colour.
const DEFINITIONS: &str = r##"<style>
text{font:12px sans-serif;fill:#1f2328}.title{font-size:14px;font-weight:bold}.end{text-anchor:end}.mid{text-anchor:middle}
.waiting{fill:#6e7781}.attacking{fill:#cfe3fa;stroke:#0b57b0}.locked{fill:#0b57b0;stroke:#0b57b0}.grid{stroke:#d8dee4}
.use{fill:#8ab8ee}.cap{fill:none;stroke:#b3261e;stroke-width:1.5;stroke-dasharray:6 3}use{stroke:#1f2328}
</style>
<defs>
<path id="stolen" d="M0-8 7 0 0 8-7 0z" fill="#ff9d2e"/>
<circle id="expired" r="6" fill="#fff" stroke="#8a2be2" stroke-width="3"/>
<path id="staggered" d="M-5-8H5L0 2z" fill="#ffe14d"/>
<path id="killed" d="M-6-4-4-6 0-2 4-6 6-4 2 0 6 4 4 6 0 2-4 6-6 4-2 0z" fill="#1f2328" stroke="#fff"/>
<path id="shove" d="M-5-6 6 0-5 6-2 0z" fill="#2fbf71"/>
<path id="bark" d="M-6-9H6V-1H0L-4 3V-1H-6z" fill="#fff"/>
</defs>"##;

struct Canvas<'a, W> {
    out: &'a mut W,
    frames: usize,
}

pub fn draw(out: &mut impl Write, options: &Options, record: &Record) -> io::Result<()> {
    let timeline = record.timeline.as_ref().expect("the first room keeps a timeline");
    let floor = TOP + ROW * record.rows.len() as f32 + 14.0 + CHART;
    let (height, Options { setup, seed, .. }) = (floor + 58.0, options);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">"#
    )?;
    writeln!(
        out,
        "<title>Who attacked when in the setup {}, seed {seed}</title>\n{DEFINITIONS}",
        escaped(&setup.name)
    )?;
    writeln!(
        out,
        r##"<rect x=".5" y=".5" width="{}" height="{}" rx="8" fill="#fff" class="grid"/>"##,
        WIDTH - 1.0,
        height - 1.0
    )?;

    let mut canvas = Canvas { out, frames: timeline.usage.len() };
    let gauge = &record.gauges[0];
    let cap = gauge.cap.map_or("no cap".into(), |cap| format!("cap {cap}"));
    canvas.text("title", MARGIN, 22.0, &setup.about)?;
    canvas.text("", MARGIN, 42.0, format_args!("Peak {}: {} ({cap})", gauge.name, gauge.peak))?;
    canvas.time_axis(options.seconds, floor)?;
    canvas.rows(record, timeline)?;
    canvas.usage(timeline, gauge.peak.max(gauge.cap.unwrap_or(0)).max(record.rows.len().min(5) as u16), floor)?;
    canvas.legend(record, floor + 40.0)?;
    writeln!(out, "</svg>")
}

impl<W: Write> Canvas<'_, W> {
    fn x(&self, frame: usize) -> f32 {
        LEFT + (RIGHT - LEFT) * frame as f32 / self.frames as f32
    }

    /// `y` is the middle of the line of text.
    fn text(&mut self, class: &str, x: f32, y: f32, text: impl std::fmt::Display) -> io::Result<()> {
        writeln!(self.out, r#"<text class="{class}" x="{x:.0}" y="{:.0}">{}</text>"#, y + 4.0, escaped(text))
    }

    fn bar(&mut self, activity: Activity, from: f32, to: f32, y: f32) -> io::Result<()> {
        let height = match activity {
            Activity::Other => return Ok(()),
            Activity::Waiting => 2.0,
            Activity::Attacking | Activity::Locked => 12.0,
        };
        let (class, top, width) = (activity.name(), y - height / 2.0, to - from);
        writeln!(self.out, r#"<rect class="{class}" x="{from:.1}" y="{top}" width="{width:.1}" height="{height}"/>"#)
    }

    fn mark(&mut self, mark: Mark, x: f32, y: f32) -> io::Result<()> {
        writeln!(self.out, r##"<use href="#{}" x="{x:.1}" y="{y}"/>"##, mark.name())
    }

    fn time_axis(&mut self, seconds: u32, floor: f32) -> io::Result<()> {
        let step = [1, 2, 5, 10, 30, 60, 120].into_iter().find(|step| seconds / step <= 10).unwrap_or(600);
        for second in (0..=seconds).step_by(step as usize) {
            let x = self.x((second * FRAMES_A_SECOND) as usize);
            writeln!(self.out, r#"<path class="grid" d="M{x:.1} {TOP}V{}"/>"#, floor + 4.0)?;
            self.text("mid", x, floor + 14.0, format_args!("{second} s"))?;
        }
        Ok(())
    }

    fn rows(&mut self, record: &Record, timeline: &Timeline) -> io::Result<()> {
        self.text("end", WIDTH - MARGIN, TOP - 10.0, "turns")?;
        for (seat, (row, activities)) in record.rows.iter().zip(&timeline.activities).enumerate() {
            let y = TOP + ROW * (seat as f32 + 0.5);
            self.text("", MARGIN, y, &row.name)?;
            self.text("end", WIDTH - MARGIN, y, row.turns)?;
            for (activity, from, to) in runs(activities.iter().copied()) {
                self.bar(activity, self.x(from), self.x(to), y)?;
            }
            for (frame, mark) in timeline.marks(seat) {
                self.mark(mark, self.x(frame as usize), y)?;
            }
        }
        Ok(())
    }

    /// `scale` is the units at the top of the chart.
    fn usage(&mut self, timeline: &Timeline, scale: u16, floor: f32) -> io::Result<()> {
        let y = |units: u16| floor - CHART * f32::from(units) / f32::from(scale);
        let used = runs(timeline.usage.iter().map(|&(used, _)| used));
        let steps: String = used.map(|(used, _, to)| format!("V{:.1}H{:.1}", y(used), self.x(to))).collect();
        writeln!(self.out, r#"<path class="use" d="M{LEFT} {floor}{steps}V{floor}z"/>"#)?;
        for (cap, from, to) in runs(timeline.usage.iter().map(|&(_, cap)| cap)) {
            let Some(cap) = cap else { continue };
            writeln!(self.out, r#"<path class="cap" d="M{:.1} {:.1}H{:.1}"/>"#, self.x(from), y(cap), self.x(to))?;
            if to == self.frames {
                self.text("", RIGHT + 6.0, y(cap), format_args!("cap {cap}"))?;
            }
        }
        self.text("", MARGIN, floor - CHART / 2.0, "in use")?;
        [0, scale].into_iter().try_for_each(|units| self.text("end", LEFT - 6.0, y(units), units))
    }

    fn legend(&mut self, record: &Record, y: f32) -> io::Result<()> {
        let mut x = MARGIN;
        let mut label = |canvas: &mut Self, name: &str| {
            let at = x;
            x += 42.0 + 6.5 * name.len() as f32;
            canvas.text("", at + 26.0, y, name).map(|()| at)
        };
        for activity in Activity::SHOWN {
            let at = label(self, activity.name())?;
            self.bar(activity, at, at + 20.0, y)?;
        }
        for &mark in record.marks.keys() {
            let at = label(self, mark.name())?;
            self.mark(mark, at + 14.0, y)?;
        }
        Ok(())
    }
}

/// Names come from a designer's file, and must stay text.
fn escaped(text: impl std::fmt::Display) -> String {
    text.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Each stretch of equal values, with its first frame and the frame after its last.
fn runs<T: Copy + PartialEq>(values: impl Iterator<Item = T>) -> impl Iterator<Item = (T, usize, usize)> {
    let mut runs: Vec<(T, usize, usize)> = Vec::new();
    for (frame, value) in values.enumerate() {
        match runs.last_mut() {
            Some((last, _, end)) if *last == value => *end = frame + 1,
            _ => runs.push((value, frame, frame + 1)),
        }
    }
    runs.into_iter()
}
