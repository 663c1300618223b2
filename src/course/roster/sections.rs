//! Says whether a student's section cell, which may be a list, has a section.

/// Canvas writes several sections as "A, B, and C". That cannot be split, since a name may itself
/// hold a comma or an "and", so a section is searched for wherever a name could start.
#[derive(Default)]
pub struct Sections {
    /// The cell in lower case.
    text: String,
    /// The offsets at which a name could start.
    starts: Vec<usize>,
    is_single: bool,
}

const MARKS: [char; 2] = [';', ','];
const AND: &str = " and ";

/// The form in which sections' names are compared.
pub fn section_key(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Sections {
    pub fn new(cell: &str) -> Self {
        let text = cell.to_lowercase();
        let is_start = |&offset: &usize| {
            let before = &text[..offset];
            before.is_empty() || before.trim_end().ends_with(MARKS) || before.ends_with(AND)
        };
        let offsets = text.char_indices().map(|(offset, _)| offset);
        let starts = offsets.filter(is_start).collect();
        let is_single = !text.contains(MARKS) && !text.contains(AND);
        Self {
            text,
            starts,
            is_single,
        }
    }

    /// The key of the one section that the cell can have, if it is no list.
    pub fn only(&self) -> Option<&str> {
        self.is_single.then(|| self.text.trim_end())
    }

    /// `key` comes from [`section_key`].
    pub fn has(&self, key: &str) -> bool {
        let ends_name = |after: &str| {
            let next = after.trim_start();
            next.is_empty() || next.starts_with(MARKS) || after.starts_with(AND)
        };
        let is_at = |&start: &usize| self.text[start..].strip_prefix(key).is_some_and(ends_name);
        !key.is_empty() && self.starts.iter().any(is_at)
    }
}
