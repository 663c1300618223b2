//! Writes the handouts: the general texts in `docs/`, with this server's addresses and labs.

use std::sync::Arc;

use jiff::Timestamp;

use super::Addresses;
use crate::course::lab::Lab;
use crate::course::points;
use crate::course::task::Task;

const GENERAL: &str = include_str!("../../../docs/handout.md");
const FOR_SERVERS: &str = include_str!("../../../docs/server-handout.md");
/// The labs replace these two marks of the general text, and what is between them.
const LABS_START: &str = "<!-- labs -->";
const LABS_END: &str = "<!-- end of labs -->";

/// The examples use the first of `labs` that has opened.
pub fn write(labs: &[Arc<Lab>], addresses: &Addresses, now: Timestamp) -> String {
    let (before, rest) = GENERAL.split_once(LABS_START).expect("the handout has it");
    let (_, after) = rest.split_once(LABS_END).expect("the handout has it");

    let lab = labs.iter().find(|lab| lab.has_opened(now));
    let id = lab.or(labs.first()).map_or("lab", |lab| &lab.id);
    let mut tasks = lab.iter().flat_map(|lab| &lab.tasks);
    let first = tasks.find_map(|task| Some((&task.name, task.rules().filter(|rules| !rules.tls)?)));
    let (new, name) = match first {
        Some((name, _)) => (format!("NEW task={name}"), name.as_str()),
        None => ("NEW guess".to_owned(), "TASK"),
    };
    let guess_opening = "< OK game=guess min=…";
    let is_guess = first.is_none_or(|(_, rules)| rules.game.is_search());
    let Addresses {
        host, port, web, ..
    } = addresses;
    let substitutes = [
        ("http://SERVER:7879", web.as_str()),
        ("SERVER", host),
        ("7878", &port.to_string()),
        ("NEW task=search", &new),
        (guess_opening, if is_guess { guess_opening } else { "< …" }),
        (" search NAME", &format!(" {name} NAME")),
        ("tasks/lab.toml", &format!("tasks/{id}.toml")),
        ("?lab=lab", &format!("?lab={id}")),
        ("../protocol.md", &format!("{web}/protocol.md")),
        ("lies.md", &format!("{web}/lies.md")),
        ("```transcript example", "```"),
    ];
    let mut paragraphs: Vec<_> = labs
        .iter()
        .flat_map(|lab| of_lab(lab, addresses, now))
        .collect();
    if labs.is_empty() {
        paragraphs.push("No lab is running.".into());
    }
    let [before, after] = [before, after].map(|text| substituted(text, &substitutes));
    format!("{before}{}{after}", paragraphs.join("\n\n"))
}

/// The handout for writing a server, which is the same for every lab.
pub fn for_servers(addresses: &Addresses) -> String {
    let substitutes = [
        ("http://SERVER:7879", addresses.web.as_str()),
        (", where SERVER is its address", ""),
    ];
    substituted(FOR_SERVERS, &substitutes)
}

/// Never searches a substitute itself, which might hold another placeholder.
fn substituted(text: &str, substitutes: &[(&str, &str)]) -> String {
    let [(placeholder, substitute), others @ ..] = substitutes else {
        return text.to_owned();
    };
    let pieces = text
        .split(placeholder)
        .map(|piece| substituted(piece, others));
    pieces.collect::<Vec<_>>().join(substitute)
}

/// A lab's paragraphs. They have the times of its sections, but no student's own.
fn of_lab(lab: &Lab, addresses: &Addresses, now: Timestamp) -> Vec<String> {
    let mut paragraphs = vec![format!("### {} ({})", lab.name, worth(lab.possible()))];
    let times = lab
        .section_schedule()
        .map(|(whose, terms)| format!("- For {whose}: {terms}."));
    let times = times.collect::<Vec<_>>().join("\n");
    if !lab.has_opened(now) {
        paragraphs.extend([times, "Its tasks will be here once it opens.".into()]);
        return paragraphs;
    }
    paragraphs.extend(lab.description.text().map(str::to_owned));
    let (id, web) = (&lab.id, &addresses.web);
    paragraphs.push(format!(
        "{times}\n- `LAB {id}` shows your own deadline and passes.\n\
         - Its file for `guessd check` is <{web}/lab.toml?lab={id}>. Save it as `{id}.toml`."
    ));
    if lab.tasks.iter().any(|task| task.is_for_server()) {
        paragraphs.push(format!(
            "To write a server, follow <{web}/server-handout.md>."
        ));
    }
    paragraphs.extend(lab.tasks.iter().flat_map(|task| of_task(task, addresses)));
    paragraphs
}

fn of_task(task: &Task, addresses: &Addresses) -> Vec<String> {
    let extra = if task.extra_credit {
        " of extra credit"
    } else {
        ""
    };
    let mut paragraphs = vec![format!(
        "#### `{}` ({}{extra})",
        task.name,
        worth(task.points)
    )];
    paragraphs.extend(task.description.text().map(str::to_owned));
    paragraphs.push(match addresses.tls_port.filter(|_| task.needs_tls()) {
        Some(port) => format!("To pass: {task}. The TLS port is {port}."),
        None => format!("To pass: {task}."),
    });
    paragraphs
}

fn worth(points: f64) -> String {
    let points = points::text(points);
    format!("{points} point{}", if points == "1" { "" } else { "s" })
}
