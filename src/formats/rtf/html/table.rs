//! Tables. RTF has only rows, each with its own cell edges; HTML needs one grid.

use super::style::{Colour, Colours, Css, points};

#[derive(Debug, Clone, Copy, Default)]
struct CellFormat {
    left: i32,
    right: i32,
    background: Option<Colour>,
    alignment: Option<&'static str>,
    has_border: bool,
    joins_left: bool,
    joins_above: bool,
}

/// The cells that the last row definition declared.
#[derive(Default)]
pub struct RowFormat {
    cells: Vec<CellFormat>,
    next: CellFormat,
}

impl RowFormat {
    pub fn apply(&mut self, word: &[u8], parameter: Option<i32>, colours: &Colours) {
        let twips = parameter.unwrap_or(0).clamp(-1 << 20, 1 << 20);
        match word {
            b"trowd" => *self = RowFormat::default(),
            b"trleft" => self.next.left = twips,
            b"clcbpat" => self.next.background = colours.get(parameter),
            b"clvertalc" => self.next.alignment = Some("middle"),
            b"clvertalb" => self.next.alignment = Some("bottom"),
            b"clmrg" => self.next.joins_left = true,
            b"clvmrg" => self.next.joins_above = true,
            b"brdrs" | b"brdrth" | b"brdrdb" | b"brdrdot" | b"brdrdash" | b"brdrhair" | b"brdroutset" => {
                self.next.has_border = true
            }
            b"cellx" => {
                let right = twips.max(self.next.left + 1);
                self.cells.push(CellFormat { right, ..self.next });
                self.next = CellFormat { left: right, ..CellFormat::default() };
            }
            _ => {}
        }
    }
}

struct Cell {
    format: CellFormat,
    rows: usize,
    html: String,
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
    /// The finished cells of the row being read.
    cells: Vec<String>,
    /// For each cell of the last row, by left edge: the row and position of the cell that covers it.
    above: Vec<(i32, usize, usize)>,
}

impl Table {
    pub fn end_cell(&mut self, html: String) {
        self.cells.push(html);
    }

    pub fn end_row(&mut self, row_format: &RowFormat) {
        const USUAL_WIDTH: i32 = 1440;
        let (mut row, mut covering, mut edge) = (Vec::<Cell>::new(), Vec::new(), 0i32);
        for (number, html) in self.cells.drain(..).enumerate() {
            let undeclared = CellFormat { left: edge, right: edge.saturating_add(USUAL_WIDTH), ..Default::default() };
            let format = row_format.cells.get(number).copied().unwrap_or(undeclared);
            edge = format.right;
            if format.joins_above
                && let Ok(at) = self.above.binary_search_by_key(&format.left, |(left, ..)| *left)
            {
                let (_, first_row, position) = self.above[at];
                self.rows[first_row][position].rows += 1;
                self.rows[first_row][position].html += &html;
                covering.push(self.above[at]);
            } else if let Some(previous) = row.last_mut().filter(|_| format.joins_left) {
                previous.format.right = format.right;
                previous.html += &html;
            } else {
                covering.push((format.left, self.rows.len(), row.len()));
                row.push(Cell { format, rows: 1, html });
            }
        }
        self.rows.push(row);
        self.above = covering;
    }

    pub fn into_html(mut self, row_format: &RowFormat) -> String {
        if !self.cells.is_empty() {
            self.end_row(row_format);
        }
        let mut edges: Vec<i32> = self.rows.iter().flatten().map(|cell| cell.format.right).collect();
        edges.sort_unstable();
        edges.dedup();
        let column = |edge: i32| edges.partition_point(|&own| own <= edge);
        let mut html = String::from("<table style=\"border-collapse:collapse\">");
        for row in &self.rows {
            html += "<tr>";
            for cell in row {
                html += "<td";
                let columns = column(cell.format.right).saturating_sub(column(cell.format.left));
                for (attribute, span) in [("colspan", columns), ("rowspan", cell.rows)] {
                    if span > 1 {
                        html += &format!(" {attribute}=\"{span}\"");
                    }
                }
                html += &format!(" style=\"{}\">{}</td>", cell.format.css(), cell.html);
            }
            html += "</tr>";
        }
        html + "</table>"
    }
}

impl CellFormat {
    fn css(&self) -> String {
        let mut css = Css::default();
        css.set("width", Some(points(self.right.saturating_sub(self.left))));
        css.set("padding", Some("0 4pt"));
        css.set("vertical-align", self.alignment.or(Some("top")));
        css.set("border", self.has_border.then_some("1px solid #000000"));
        css.set("background-color", self.background);
        css.0
    }
}
