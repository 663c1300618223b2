//! CSV output in which no cell can run as a spreadsheet formula.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

/// Without this mark, Excel reads CSV in the machine's legacy code page.
const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// The full-width forms count too, because East Asian Excel folds them.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet that expects `;` or tabs does not see our quotes, so a cell may start after any of these.
const CELL_BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

pub struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub fn new(out: W) -> io::Result<Self> {
        Ok(Self(
            csv::WriterBuilder::new().flexible(true).from_writer(out),
        ))
    }

    /// Starts with a byte-order mark, so that accents survive Excel.
    pub fn for_excel(mut out: W) -> io::Result<Self> {
        out.write_all(UTF8_BOM)?;
        Self::new(out)
    }

    /// Like [`Self::for_excel`], with every cell in quotes.
    pub fn quoted(mut out: W) -> io::Result<Self> {
        out.write_all(UTF8_BOM)?;
        let mut builder = csv::WriterBuilder::new();
        builder.flexible(true).quote_style(csv::QuoteStyle::Always);
        Ok(Self(builder.from_writer(out)))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        for cell in cells {
            self.0
                .write_field(defused(cell.as_ref()).as_bytes())
                .map_err(with_original_kind)?;
        }
        self.0
            .write_record(None::<&[u8]>)
            .map_err(with_original_kind)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A warning for each heading that comes twice, since programs that read the file pick either.
pub fn repeated_headings(header: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let repeated = header
        .iter()
        .filter(|heading| !seen.insert(heading.to_lowercase()));
    repeated
        .map(|heading| format!("two columns are named {heading:?}: rename one before use"))
        .collect()
}

/// The `csv` crate's own conversion turns every kind into `Other`, which would hide a closed pipe.
fn with_original_kind(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Puts an apostrophe wherever a spreadsheet could see the start of a formula.
fn defused(cell: &str) -> Cow<'_, str> {
    if is_number(cell) || !(cell.contains(FORMULA_STARTS) || cell.contains(CELL_BREAKS)) {
        return Cow::Borrowed(cell);
    }
    let mut safe = String::with_capacity(cell.len() + 1);
    for piece in cell.split_inclusive(CELL_BREAKS) {
        let visible =
            piece.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"');
        let leading_control =
            safe.is_empty() && piece.trim_start_matches(' ').starts_with(['\t', '\r']);
        if leading_control || visible.starts_with(FORMULA_STARTS) {
            safe.push('\'');
        }
        safe.push_str(piece);
    }
    Cow::Owned(safe)
}

fn is_number(cell: &str) -> bool {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    cell.strip_prefix('-')
        .unwrap_or(cell)
        .splitn(2, '.')
        .all(digits)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written(cells: &[&str]) -> String {
        let mut out = Vec::new();
        let mut sheet = Sheet::new(&mut out).unwrap();
        sheet.row(cells).unwrap();
        sheet.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn formulas_become_text() {
        for formula in [
            "=1+1", "+1", "-1+2", "@SUM(A1)", "\tx", "\rx", "  =1", "\u{a0}=1", "＝1", "-",
        ] {
            assert_eq!(defused(formula), format!("'{formula}"));
        }
        assert_eq!(defused("a;=1; @b"), "a;'=1;' @b");
        assert_eq!(defused("a;\"=1\""), "a;'\"=1\"");
        assert_eq!(defused("a\n=1"), "a\n'=1");
    }

    #[test]
    fn numbers_and_ordinary_text_are_untouched() {
        assert_eq!(
            written(&[
                "-3",
                "-0.25",
                "00101",
                "lin+x@example.edu",
                "Núñez, José",
                "a; b",
                ""
            ]),
            "-3,-0.25,00101,lin+x@example.edu,\"Núñez, José\",a; b,\n"
        );
    }

    #[test]
    fn excel_gets_a_byte_order_mark() {
        let mut out = Vec::new();
        let mut sheet = Sheet::for_excel(&mut out).unwrap();
        sheet.row(["é"]).unwrap();
        sheet.finish().unwrap();
        assert_eq!(out, "\u{feff}é\n".as_bytes());
    }

    struct ClosedPipe;

    impl Write for ClosedPipe {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_closed_pipe_keeps_its_kind() {
        let overflowing = Sheet::new(ClosedPipe).unwrap().row(["x".repeat(100_000)]);
        let mut buffered = Sheet::new(ClosedPipe).unwrap();
        buffered.row(["x"]).unwrap();
        for result in [
            overflowing,
            buffered.finish(),
            Sheet::for_excel(ClosedPipe).map(drop),
        ] {
            assert_eq!(result.unwrap_err().kind(), io::ErrorKind::BrokenPipe);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn no_separator_uncovers_a_formula(first in "[-=+@;,\" \t\r\na]{0,8}", second in "[-=+@;,\" \t\r\na]{0,8}") {
            let text = written(&[&first, &second]);
            for separator in *b",;\t" {
                let mut reader = csv::ReaderBuilder::new();
                reader.has_headers(false).flexible(true).delimiter(separator);
                for record in reader.from_reader(text.as_bytes()).records() {
                    for cell in &record.unwrap() {
                        prop_assert!(!cell.trim_start().starts_with(FORMULA_STARTS), "{cell:?} in {text:?}");
                    }
                }
            }
        }
    }
}
