//! The only way to standard output and standard error, so that mail's text reaches neither unescaped.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::model::ScreenText;
use crate::render::table;

pub struct Output {
    pub is_json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new(is_json: bool) -> Output {
        Output { is_json, stdout: BufWriter::with_capacity(64 << 10, io::stdout()) }
    }

    pub fn is_terminal(&self) -> bool {
        self.stdout.get_ref().is_terminal()
    }

    /// The terminal's columns, if output goes to one.
    pub fn width(&self) -> Option<usize> {
        let size = rustix::termios::tcgetwinsize(self.stdout.get_ref()).ok();
        size.map(|size| size.ws_col.into()).filter(|columns| *columns > 0)
    }

    pub fn line(&mut self, text: impl AsRef<str>) -> Result<()> {
        self.safe_line(&ScreenText::line(text))
    }

    /// Several lines, ending in a line break.
    pub fn block(&mut self, text: impl AsRef<str>) -> Result<()> {
        let text = text.as_ref();
        if text.is_empty() {
            Ok(())
        } else {
            self.safe_line(&ScreenText::block(text.strip_suffix('\n').unwrap_or(text)))
        }
    }

    /// As `block`, but in a pipe the tabs between a spreadsheet's cells stay tabs.
    pub fn text(&mut self, text: &str) -> Result<()> {
        if self.is_terminal() || text.is_empty() {
            return self.block(text);
        }
        let cells: Vec<_> =
            text.strip_suffix('\n').unwrap_or(text).split('\t').map(|own| ScreenText::block(own).to_string()).collect();
        Ok(writeln!(self.stdout, "{}", cells.join("\t"))?)
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        self.safe_line(&ScreenText::json(value)?)
    }

    pub fn table(&mut self, columns: &[&str], rows: &[Vec<String>]) -> Result<()> {
        table(columns, rows).iter().try_for_each(|line| self.safe_line(line))
    }

    /// One JSON object for each value, or a table with a row for each.
    pub fn list<T: Serialize>(
        &mut self,
        values: &[T],
        columns: &[&str],
        row: impl Fn(&T) -> Vec<String>,
    ) -> Result<()> {
        match values {
            _ if self.is_json => values.iter().try_for_each(|value| self.json(value)),
            [] => Ok(()),
            _ => self.table(columns, &values.iter().map(row).collect::<Vec<_>>()),
        }
    }

    /// A value as JSON, or else a sentence about it.
    pub fn result(&mut self, value: &impl Serialize, sentence: impl AsRef<str>) -> Result<()> {
        if self.is_json { self.json(value) } else { self.line(sentence) }
    }

    /// Exact bytes into a file or a pipe. A terminal gets them only as escaped text.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if !self.is_terminal() {
            return Ok(self.stdout.write_all(bytes)?);
        }
        ensure!(!bytes.contains(&0), "these bytes are not text; redirect them into a file");
        self.block(String::from_utf8_lossy(bytes))
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.stdout.flush()?)
    }

    /// A note that should appear below what was printed so far.
    pub fn note_after(&mut self, text: impl AsRef<str>) {
        let _ = self.stdout.flush();
        note(text);
    }

    pub fn notes(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        texts.into_iter().for_each(|text| self.note_after(text));
    }

    fn safe_line(&mut self, text: &ScreenText) -> Result<()> {
        Ok(writeln!(self.stdout, "{}", text.as_str())?)
    }
}

/// One line on standard error.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "mailkeep: {}", ScreenText::line(text));
}

/// Asks on the terminal; `None` if there is none to ask on.
pub fn confirm(question: &str) -> Result<Option<bool>> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(None);
    }
    write!(io::stderr(), "{} [y/N] ", ScreenText::line(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(Some(["y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}
