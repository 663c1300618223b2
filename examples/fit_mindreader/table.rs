//! Lays out the scores as Markdown tables of means and standard errors over people.

use crate::accuracy::{OPENING_MOVES, Row, Score};
use crate::recording::Study;

struct Column {
    title: String,
    study: usize,
    part: fn(&Score) -> f64,
}

impl Column {
    fn values<'a>(&self, row: &'a Row) -> impl Iterator<Item = f64> + 'a {
        row.scores[self.study].iter().map(self.part)
    }
}

/// The accuracy of each row, then the lead of the first row over the others.
pub fn markdown(studies: &[Study], rows: &[Row]) -> String {
    let columns = columns(studies);
    let accuracy = table("% of moves forecast", &columns, rows, |column, row| {
        column.values(row).collect()
    });
    let lead = table(
        &format!("lead of {} over", rows[0].label),
        &columns,
        &rows[1..],
        |column, row| {
            column
                .values(&rows[0])
                .zip(column.values(row))
                .map(|(first, other)| first - other)
                .collect()
        },
    );
    format!("{accuracy}\n{lead}")
}

fn columns(studies: &[Study]) -> Vec<Column> {
    let mut columns = Vec::new();
    for (study, Study { name, people }) in studies.iter().enumerate() {
        columns.push(Column {
            title: name.clone(),
            study,
            part: |score| score.whole,
        });
        if people
            .iter()
            .any(|person| person.moves.len() > OPENING_MOVES)
        {
            let title = format!("{name}, first {OPENING_MOVES}");
            columns.push(Column {
                title,
                study,
                part: |score| score.opening,
            });
        }
    }
    columns
}

fn table(
    corner: &str,
    columns: &[Column],
    rows: &[Row],
    values: impl Fn(&Column, &Row) -> Vec<f64>,
) -> String {
    let line = |label: &str, cell: &dyn Fn(&Column) -> String| {
        let cells: String = columns
            .iter()
            .map(|column| format!(" {:>12} |", cell(column)))
            .collect();
        format!("| {label:35} |{cells}\n")
    };
    let head = line(corner, &|column| column.title.clone()) + &line("---", &|_| "---:".into());
    rows.iter().fold(head, |text, row| {
        text + &line(row.label, &|column| summary(&values(column, row)))
    })
}

fn summary(values: &[f64]) -> String {
    if values.is_empty() {
        return "-".into();
    }
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0);
    format!("{mean:.2} ± {:.2}", (variance / count).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_the_mean_and_its_standard_error() {
        assert_eq!(summary(&[50.0, 60.0, 70.0]), "60.00 ± 5.77");
        assert_eq!(summary(&[]), "-");
    }
}
