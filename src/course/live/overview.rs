//! The class's progress in numbers, for the projector.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Course, State};
use crate::course::class::{Class, Student};
use crate::course::credit::Assessment;
use crate::course::lab::{Lab, Terms, Timing};
use crate::course::roster::listed;

/// This is more than a term's labs times its sections. It bounds the memory that odd spellings of a
/// section can take.
const MAX_CACHED: usize = 1000;

pub struct LabOverview {
    pub lab: Arc<Lab>,
    /// The sections that have students, and times of their own in this lab.
    pub timed_sections: Vec<String>,
    /// The size of the roster or the section, which is 0 if there is no roster.
    pub students: usize,
    /// How many have passed each task. If there is a roster, only its students count.
    pub passed: Vec<usize>,
}

/// A cache, keyed by the lab's name and the section. An entry lasts until the lab's credit, its
/// file or the roster changes.
#[derive(Default)]
pub struct PassCounts(HashMap<(String, Option<String>), Counts>);

struct Counts {
    lab: Arc<Lab>,
    students: usize,
    passed: Vec<usize>,
}

impl PassCounts {
    pub fn forget_lab(&mut self, name: &str) {
        self.0.retain(|(lab, _), _| lab != name);
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }
}

impl Course {
    /// The numbers for the lab with the id `lab`, or else for the [current](Self::current_labs)
    /// labs. The error is a sentence that lists the labs or the sections that exist.
    pub fn overview(
        &self,
        lab: Option<&str>,
        section: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<LabOverview>, String> {
        if let Some(section) = section {
            self.read(|class, _| class.check_section(section))
                .map_err(|cause| format!("No such section: {cause}."))?;
        }
        let labs = match lab {
            Some(id) => vec![self.lab(id)?],
            None => self.current_labs(section, now),
        };
        let overview = |lab: Arc<Lab>| {
            let (students, passed) = self.counts(&lab, section);
            let timed_sections = self.read(|class, _| {
                let names = lab
                    .policy
                    .sections
                    .iter()
                    .map(|section| section.name.clone());
                names.filter(|name| class.has_section(name)).collect()
            });
            LabOverview {
                lab,
                timed_sections,
                students,
                passed,
            }
        };
        Ok(labs.into_iter().map(overview).collect())
    }

    /// The roster's sections, in order.
    pub fn sections(&self) -> Vec<String> {
        self.read(|class, _| class.sections().into_iter().map(str::to_owned).collect())
    }

    /// Finds a lab by its id. The error is a sentence that lists the labs.
    pub fn lab(&self, id: &str) -> Result<Arc<Lab>, String> {
        let labs = self.labs();
        labs.iter()
            .find(|lab| lab.has_id(id))
            .cloned()
            .ok_or_else(|| match &labs[..] {
                [] => "No lab is running.".into(),
                labs => format!(
                    "No such lab. The labs are {}.",
                    listed(labs.iter().map(|lab| lab.id.clone()))
                ),
            })
    }

    /// The labs that are open to `section`, or to any section if it is `None`. Labs in their late
    /// days come last. If no lab is open, it gives the next to open, or else the last to close.
    pub fn current_labs(&self, section: Option<&str>, now: Timestamp) -> Vec<Arc<Lab>> {
        let labs = self.labs();
        let timetable = labs.iter().flat_map(|lab| {
            let others = lab.policy.sections.iter().filter(|_| section.is_none());
            let others = others.map(|other| lab.policy.terms(None, [other]));
            others
                .chain([lab.policy.section_terms(section)])
                .map(move |terms| (lab, terms))
        });
        let timetable: Vec<(&Arc<Lab>, Terms<'_>)> = timetable.collect();
        let with = |timing| {
            timetable
                .iter()
                .filter(move |(_, terms)| terms.timing(now) == timing)
        };
        let late = timetable.iter().filter(|(_, terms)| terms.is_open(now));
        let mut current: Vec<Arc<Lab>> = Vec::new();
        for (lab, _) in with(Timing::OnTime).chain(late) {
            if !current.iter().any(|other| Arc::ptr_eq(other, lab)) {
                current.push(Arc::clone(lab));
            }
        }
        if current.is_empty() {
            let next = with(Timing::Early).min_by_key(|(_, terms)| terms.opens);
            let nearest = next.or_else(|| timetable.iter().max_by_key(|(_, terms)| terms.closes));
            current.extend(nearest.map(|(lab, _)| Arc::clone(lab)));
        }
        current
    }

    fn counts(&self, lab: &Arc<Lab>, section: Option<&str>) -> (usize, Vec<usize>) {
        let State {
            class,
            counts: PassCounts(cache),
            ..
        } = &mut *self.state.lock();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        let key = (lab.name.clone(), section.map(str::to_lowercase));
        let counts = cache
            .entry(key)
            .or_insert_with(|| count(lab, section, class));
        if !Arc::ptr_eq(&counts.lab, lab) {
            *counts = count(lab, section, class);
        }
        (counts.students, counts.passed.clone())
    }
}

fn count(lab: &Arc<Lab>, section: Option<&str>, class: &Class) -> Counts {
    let mut counts = Counts {
        lab: Arc::clone(lab),
        students: 0,
        passed: vec![0; lab.tasks.len()],
    };
    let counts_here = |student: &&Student| {
        (student.is_enrolled() || !class.has_roster())
            && section.is_none_or(|section| student.is_in(section))
    };
    for student in class.students().filter(counts_here) {
        counts.students += usize::from(student.is_enrolled());
        let assessment = Assessment::new(lab, class, student);
        for (passed, task) in counts.passed.iter_mut().zip(&lab.tasks) {
            *passed += usize::from(assessment.credit(task).is_pass());
        }
    }
    counts
}
