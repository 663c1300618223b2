//! What is probably a slip in a lab file, though the lab can run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::class::{Class, Student, Work};
use super::credit::Assessment;
use super::lab::{Lab, Partners, Section, Terms, Times, answers_to};
use super::roster::{Details, LARGEST_TEAM, listed};
use super::task::Task;

/// The slips that show in the file alone.
pub fn in_file(lab: &Lab) -> Vec<String> {
    let (policy, mut warnings) = (&lab.policy, lab.policy.warnings.clone());
    for (login, student) in &policy.students {
        for task in student
            .grant
            .iter()
            .chain(&student.revoke)
            .filter(|task| !lab.claims(task))
        {
            warnings.push(format!(
                "the table of the student {login} names {task:?}, which is not a task"
            ));
        }
    }
    for Section { name, .. } in policy
        .sections
        .iter()
        .filter(|section| section.times == Times::default())
    {
        warnings.push(format!(
            "the section {name:?} has no times, so it gets the lab's"
        ));
    }

    if policy.all_times().any(|times| times.late.is_some())
        && policy.all_times().all(|times| times.closes.is_none())
    {
        warnings.push("`late` does nothing without `closes`".into());
    }
    for task in &lab.tasks {
        for other in lab
            .tasks
            .iter()
            .filter(|other| other.name != task.name && answers_to(task, &other.name))
        {
            let (task, other) = (&task.name, &other.name);
            warnings.push(format!(
                "the task {task} was {other}, which is still a task: passing that passes both"
            ));
        }
    }
    if let Partners::Sheet(sheet) = &policy.partners
        && let Some(largest) = sheet
            .logins()
            .map(|login| sheet.partners_of(login).count() + 1)
            .max()
        && largest > LARGEST_TEAM
    {
        warnings.push(format!(
            "{} has a group of {largest}, who all share their passes",
            sheet.file
        ));
    }
    warnings.extend(of_lone_partners(lab));
    warnings
}

/// Names the pair sheet's groups of one, since a mistyped label makes two of them.
fn of_lone_partners(lab: &Lab) -> Option<String> {
    let Partners::Sheet(sheet) = &lab.policy.partners else {
        return None;
    };
    let is_alone = |login: &&str| sheet.partners_of(login).next().is_none();
    let (file, alone) = (
        &sheet.file,
        BTreeSet::from_iter(sheet.logins().filter(is_alone)),
    );
    if alone.len() == sheet.logins().count() {
        return Some(format!(
            "{file} pairs nobody, since each student is in a group of one. Give partners the same group, or put them \
             in one row; if there are none, write partners = \"none\""
        ));
    }
    let names = in_quotes(alone);
    (!names.is_empty()).then(|| {
        format!("{file} has these students in groups of one, so check how their groups are spelled: {names}")
    })
}

/// The tasks that a wrong program can pass, or a right one cannot.
pub fn of_tasks(lab: &Lab) -> Vec<String> {
    let each = lab.tasks.iter().flat_map(|task| {
        task.warnings()
            .into_iter()
            .map(move |text| (&task.name, text))
    });
    each.map(|(task, text)| format!("the task {task} {text}"))
        .collect()
}

/// Warns of each task's name that two labs have while both are open to somebody, from `now` on.
pub fn of_shared_names(labs: &[Arc<Lab>], class: &Class, now: Timestamp) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, first) in labs.iter().enumerate() {
        for second in &labs[index + 1..] {
            let is_played = |task: &&Arc<Task>| !task.is_for_server();
            let names = first
                .tasks
                .iter()
                .filter(is_played)
                .map(|task| task.name.clone());
            let names = listed(names.filter(|name| {
                second
                    .tasks
                    .iter()
                    .filter(is_played)
                    .any(|task| task.name.eq_ignore_ascii_case(name))
            }));
            if !names.is_empty()
                && let Some(whom) = who_has_both_open([first, second], class, now)
            {
                let (first, second) = (&first.id, &second.id);
                warnings.push(format!(
                    "the labs {first} and {second} are open at once for {whom}, and both have {names}. NEW task= is \
                     then an error without lab=, which ends the starters; rename the tasks of one lab, and give \
                     them `was`"
                ));
            }
        }
    }
    warnings
}

/// Names whoever is first found to have both labs open at once: the class, a section or a student.
fn who_has_both_open(labs: [&Lab; 2], class: &Class, now: Timestamp) -> Option<String> {
    let policies = labs.map(|lab| &lab.policy);
    let overlap = |[first, second]: [Terms<'_>; 2]| first.overlaps(&second, now);
    // The lab's own times matter only if somebody has them.
    let has_no_table = |student: &Student| {
        student.is_enrolled()
            && labs
                .iter()
                .all(|lab| student.sections_in(lab).next().is_none())
    };
    if overlap(policies.map(|policy| policy.section_terms(None)))
        && (!class.has_roster() || class.students().any(has_no_table))
    {
        return Some("the class".into());
    }
    let mut sections = policies.iter().flat_map(|policy| &policy.sections);
    if let Some(section) = sections.find(|section| {
        overlap(policies.map(|policy| policy.terms(None, policy.section(&section.key))))
    }) {
        return Some(format!("the section {:?}", section.name));
    }
    let mut logins = policies.iter().flat_map(|policy| policy.students.keys());
    let login = logins.find(|login| overlap(labs.map(|lab| class.terms_of(login, lab))))?;
    Some(format!("the student {login}"))
}

/// Names the students whom the pair sheet has in a place that was not read as a group.
fn of_skipped_rows(lab: &Lab, class: &Class) -> Option<String> {
    let Partners::Sheet(sheet) = &lab.policy.partners else {
        return None;
    };
    let is_student = |student: &Student| student.details().is_some() || !class.has_roster();
    let places = listed(
        sheet
            .skipped
            .iter()
            .filter(|skipped| class.named(skipped.login.as_str()).is_some_and(is_student))
            .map(|skipped| format!("{} in {}", skipped.login, skipped.place)),
    );
    (!places.is_empty()).then(|| {
        format!(
            "{} names students where no group was read, so they get no partner from there: {places}. Start \
             it with a header such as \"Partner 1,Partner 2\", and put each login in a cell under one of those",
            sheet.file
        )
    })
}

/// Where the file and the data file disagree. `class` must have every account that the lab names.
pub fn against_class(lab: &Lab, class: &Class) -> Vec<String> {
    let (policy, mut warnings) = (&lab.policy, Vec::from_iter(of_skipped_rows(lab, class)));
    let mut warn = |text: &str, names: BTreeSet<&str>| {
        if !names.is_empty() {
            warnings.push(format!("{text}: {}", in_quotes(names)));
        }
    };
    let is_unknown = |login: &&str| {
        class
            .named(login)
            .is_none_or(|student| class.has_roster() && student.details().is_none())
    };
    let named = policy.students.keys().map(String::as_str);
    warn(
        "these students have a table, but are not on the roster",
        named.filter(is_unknown).collect(),
    );
    if let Partners::Sheet(sheet) = &policy.partners {
        let text = format!(
            "these students are in {}, but not on the roster",
            sheet.file
        );
        warn(&text, sheet.logins().filter(is_unknown).collect());
    }

    let sections = policy.sections.iter().map(|section| &*section.name);
    warn(
        "these sections have a table, but nobody on the roster is in them",
        sections.filter(|name| !class.has_section(name)).collect(),
    );
    if !policy.sections.is_empty() {
        let (mut untimed, mut in_no_section) = (BTreeSet::new(), BTreeSet::new());
        let has_no_table =
            |student: &&Student| student.is_enrolled() && student.sections_in(lab).next().is_none();
        for student in class.students().filter(has_no_table) {
            let mut sections = student
                .details()
                .into_iter()
                .flat_map(Details::sections)
                .peekable();
            match sections.peek() {
                Some(_) => untimed.extend(sections),
                None => _ = in_no_section.insert(&**student.name()),
            }
        }
        warn(
            "these sections have no times, so they get the lab's",
            untimed,
        );
        warn(
            "these students are in no section, so they get the lab's times",
            in_no_section,
        );
    }
    let shut_out = class
        .students()
        .filter(|student| student.terms(lab).is_never_open());
    warn(
        "for these students it closes before it opens",
        shut_out.map(|student| &**student.name()).collect(),
    );

    let work = class
        .students()
        .flat_map(|student| student.work_in(&lab.name));
    let strays: BTreeSet<_> = work
        .filter(|work| !work.completions.is_empty() && !lab.claims(&work.task))
        .map(|work| &work.task)
        .collect();
    if let Some(first) = strays.first() {
        warnings.push(format!(
            "passes of {strays:?} earn nothing, since the lab file has no such task. If one was renamed, give it \
             was = [{first:?}]"));
    }
    warnings.extend(of_passes(lab, class));
    warnings
}

/// Passes that stand, though the lab as it is now would not give them.
fn of_passes(lab: &Lab, class: &Class) -> Vec<String> {
    let mut students = BTreeMap::<String, BTreeSet<&str>>::new();
    for student in class.students() {
        let assessment = Assessment::new(lab, class, student);
        for task in lab
            .tasks
            .iter()
            .filter(|task| assessment.has_odd_completion(task))
        {
            let credit = assessment.credit(task);
            let early = assessment.is_from_before_opening(&credit).then(|| "these students have credit from before the lab opens. For a new term, give the lab a new `name`".to_owned());
            let easier = credit.shortfall(task).map(|shortfall| {
                format!(
                    "these students' passes of {} {shortfall}. They stand unless you `revoke` them",
                    task.name
                )
            });
            for text in early.into_iter().chain(easier) {
                students.entry(text).or_default().insert(student.name());
            }
        }
    }
    let warning = |(text, names): (String, BTreeSet<&str>)| format!("{text}: {}", in_quotes(names));
    students.into_iter().map(warning).collect()
}

/// Warns of passes under a lab's name that none of `labs` has. A single file is expected to leave
/// out the term's other labs, so it draws the warning only if it has no passes of its own.
pub fn of_other_labs(labs: &[Arc<Lab>], is_folder: bool, class: &Class) -> Option<String> {
    let given: foldhash::HashSet<&str> = labs.iter().map(|lab| &*lab.name).collect();
    let has_passes = |work: &[Work]| work.iter().any(|work| !work.completions.is_empty());
    let mut others = BTreeSet::new();
    for (name, work) in class.students().flat_map(Student::all_work) {
        if !given.contains(name) && has_passes(work) {
            others.insert(name);
        }
    }
    let others = Vec::from_iter(others);
    match labs {
        _ if others.is_empty() => None,
        _ if is_folder => Some(format!(
            "passes in {others:?} earn nothing, since no lab file has that `name`"
        )),
        [lab]
            if !class
                .students()
                .any(|student| has_passes(student.work_in(&lab.name))) =>
        {
            Some(format!(
                "nobody has passed anything in {:?}. There are passes in {others:?}.",
                lab.name
            ))
        }
        _ => None,
    }
}

fn in_quotes(names: BTreeSet<&str>) -> String {
    listed(names.into_iter().map(|name| format!("{name:?}")))
}
