//! Follows edits to the lab files, and logs how each version was understood.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::Timestamp;
use tracing::{error, info, warn};

use super::Course;
use crate::course::class::Class;
use crate::course::lab::{Lab, LabFiles, Timing};
use crate::course::warnings;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// An editor may empty or remove a file before it writes it. So a change is read only once it has
/// lasted for one poll, or after this many polls of changes.
const MAX_POLLS_TO_SETTLE: u32 = 3;

impl Course {
    /// Logs the deadlines and the warnings. Call it once the class is loaded.
    pub fn log_labs(&self, files: &LabFiles) {
        let labs = self.labs();
        if labs.is_empty() {
            warn!("the folder of labs has no *.toml file yet");
        }
        self.is_folder.store(files.is_folder(), Ordering::Relaxed);
        self.log(&labs, files);
        let now = Timestamp::now();
        // It is `None` if any lab can still earn something.
        let closings: Option<Vec<_>> = self.read(|class, _| {
            labs.iter()
                .map(|lab| Some((lab, closed_at(lab, class, now)?)))
                .collect()
        });
        if let Some((lab, closes)) = closings
            .into_iter()
            .flatten()
            .max_by_key(|&(_, closes)| closes)
        {
            warn!(
                "the lab {:?} closed at {closes}, so no pass will count; change `closes` in its file",
                lab.name
            );
        }
    }

    /// Polls the lab files for edits, until the future is dropped.
    pub async fn watch(self: Arc<Self>, mut files: LabFiles) {
        let (mut seen, mut polls) = (None, 0);
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let course = Arc::clone(&self);
            let poll = tokio::task::spawn_blocking(move || match files.changes() {
                None => {
                    course.log_new_warnings();
                    (files, None, 0)
                }
                changes if changes != seen && polls < MAX_POLLS_TO_SETTLE => {
                    (files, changes, polls + 1)
                }
                _ => {
                    files.read_again();
                    course.put_in_effect(&files);
                    (files, None, 0)
                }
            });
            let Ok(polled) = poll.await else { return };
            (files, seen, polls) = polled;
        }
    }

    /// After an import, the labs may disagree with the class in new ways.
    fn log_new_warnings(&self) {
        if self.has_class_changed.swap(false, Ordering::Acquire) {
            for lab in self.labs().iter() {
                let found = self.read(|class, _| warnings::against_class(lab, class));
                let known = self
                    .logged_warnings
                    .lock()
                    .insert(lab.id.clone(), found.clone())
                    .unwrap_or_default();
                for warning in found.iter().filter(|warning| !known.contains(warning)) {
                    warn!("lab {}: {warning}", lab.id);
                }
            }
        }
    }

    fn put_in_effect(&self, files: &LabFiles) {
        let (earlier, labs) = (self.labs(), files.labs());
        let is_new = |lab: &&Arc<Lab>| !earlier.iter().any(|earlier| Arc::ptr_eq(earlier, lab));
        let changed: Vec<_> = labs.iter().filter(is_new).cloned().collect();
        if !changed.is_empty() || labs.len() != earlier.len() {
            *self.labs.write() = labs[..].into();
            self.version.fetch_add(1, Ordering::Release);
            self.log(&changed, files);
        }
        for lab in &changed {
            info!("lab {} is in effect as its file now stands", lab.id);
        }
        for gone in earlier
            .iter()
            .filter(|earlier| !labs.iter().any(|lab| lab.id == earlier.id))
        {
            info!(
                "lab {} is gone with its file; the work done in it is kept",
                gone.id
            );
        }
        let known = std::mem::replace(&mut *self.mistakes.lock(), files.mistakes().into());
        for mistake in files
            .mistakes()
            .iter()
            .filter(|mistake| !known.contains(mistake))
        {
            error!("{mistake}. The last good version, if there is one, stays in effect");
        }
    }

    fn log(&self, labs: &[Arc<Lab>], files: &LabFiles) {
        for lab in labs {
            let named: Vec<_> = lab
                .logins()
                .filter_map(|login| self.accounts.named(&login.parse().ok()?))
                .collect();
            let (schedule, found) = {
                let class = &mut self.state.lock().class;
                named
                    .iter()
                    .for_each(|account| _ = self.student(class, account.id));
                (lab.schedule(class), warnings::against_class(lab, class))
            };
            schedule
                .iter()
                .for_each(|line| info!("lab {}, {line}", lab.id));
            self.logged_warnings
                .lock()
                .insert(lab.id.clone(), found.clone());
            for warning in [warnings::in_file(lab), found, warnings::of_tasks(lab)].concat() {
                warn!("lab {}: {warning}", lab.id);
            }
            let has_no_tls = self.addresses.tls_port.is_none();
            for task in lab
                .tasks
                .iter()
                .filter(|task| has_no_tls && task.needs_tls())
            {
                warn!(
                    "lab {}: the task {} cannot be passed, since there is no TLS port; start the server with --tls-listen",
                    lab.id, task.name
                );
            }
        }
        for warning in
            self.read(|class, _| warnings::of_shared_names(&files.labs(), class, Timestamp::now()))
        {
            warn!("{warning}");
        }
        // A single lab file would draw this warning until its first pass, so only a folder gets it.
        if files.is_folder()
            && let Some(warning) =
                self.read(|class, _| warnings::of_other_labs(&files.labs(), true, class))
        {
            warn!("{warning}");
        }
    }
}

/// The last closing time, if nobody can earn anything any more.
fn closed_at(lab: &Lab, class: &Class, now: Timestamp) -> Option<Timestamp> {
    let policy = &lab.policy;
    let sections = policy
        .sections
        .iter()
        .map(|section| policy.terms(None, [section]));
    let students = policy
        .students
        .keys()
        .filter_map(|login| class.named(login))
        .map(|student| student.terms(lab));
    let all = [policy.section_terms(None)]
        .into_iter()
        .chain(sections)
        .chain(students);
    let closings = all.map(|terms| {
        terms
            .closes
            .filter(|_| terms.timing(now) == Timing::TooLate)
    });
    Some(
        closings
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .max()?
            .timestamp(),
    )
}
