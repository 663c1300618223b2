//! The students and what they have done. It holds facts only: `credit` says what they are worth.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::activity::{Attempts, Visits};
use super::credit::Completions;
use super::lab::{Lab, Section, Terms};
use super::roster::{Details, Sections, section_key};
use crate::protocol::player::AccountId;
use crate::server::accounts::{Directory, Named};

/// The roster, and any other account that has come to a lab.
#[derive(Default)]
pub struct Class {
    students: Directory<Student>,
    /// The enrolled members of each roster group, by its label in lower case.
    groups: HashMap<String, BTreeSet<AccountId>>,
    enrolled: usize,
    /// A cache of [`Self::suspected_typo`] by login, which lasts until the roster changes.
    typos: RefCell<HashMap<String, Option<String>>>,
}

#[derive(Default)]
pub struct Student {
    pub id: AccountId,
    name: Arc<str>,
    key: String,
    details: Option<Details>,
    sections: Sections,
    pub visits: Visits,
    /// The student's work in each lab, keyed by the lab's name.
    work: foldhash::HashMap<Arc<str>, Vec<Work>>,
}

/// What a student has done under one task's name.
#[derive(Clone, Default)]
pub struct Work {
    pub task: Arc<str>,
    /// What credit is worked out from.
    pub completions: Completions,
    /// A newer version that changes somebody's credit, and so counts only once it is on disk.
    pub unsaved: Option<Box<Completions>>,
    pub attempts: Attempts,
    /// Whether it is in the queue to be saved.
    pub is_queued: bool,
}

impl Class {
    pub fn get(&self, id: AccountId) -> Option<&Student> {
        self.students.get(id)
    }

    pub fn get_mut(&mut self, id: AccountId) -> Option<&mut Student> {
        self.students.get_mut(id)
    }

    /// Finds a student by their login, in any letter case.
    pub fn named(&self, login: &str) -> Option<&Student> {
        self.students.named(login)
    }

    /// Oldest account first, without those who have withdrawn.
    pub fn students(&self) -> impl Iterator<Item = &Student> {
        self.students
            .iter()
            .filter(|student| !student.has_withdrawn())
    }

    pub fn withdrawn(&self) -> impl Iterator<Item = &Student> {
        self.students.iter().filter(|each| each.has_withdrawn())
    }

    pub fn has_roster(&self) -> bool {
        self.enrolled > 0
    }

    /// The sections' names, as the roster writes them.
    pub fn sections(&self) -> BTreeSet<&str> {
        self.students()
            .filter_map(Student::details)
            .flat_map(Details::sections)
            .collect()
    }

    pub fn has_section(&self, name: &str) -> bool {
        let key = section_key(name);
        self.students().any(|student| student.sections.has(&key))
    }

    /// The terms for a login in lower case, which need not have an account.
    pub fn terms_of<'a>(&self, login: &str, lab: &'a Lab) -> Terms<'a> {
        match self.named(login) {
            Some(student) => student.terms(lab),
            None => lab.policy.terms(Some(login), []),
        }
    }

    /// The roster's logins that `login` may be a mistyping of: three at most, and the closest only.
    pub fn logins_like(&self, login: &str) -> Vec<&str> {
        let typed = essence(&login.to_ascii_lowercase());
        let enrolled = self.students().filter(|student| student.is_enrolled());
        let distances: Vec<_> = enrolled
            .map(|student| {
                (
                    strsim::osa_distance(&typed, &essence(student.key())),
                    &*student.name,
                )
            })
            .collect();
        let least = distances
            .iter()
            .map(|each| each.0)
            .min()
            .filter(|&least| least <= typed.len().div_ceil(5));
        distances
            .into_iter()
            .filter(|each| Some(each.0) == least)
            .map(|each| each.1)
            .take(3)
            .collect()
    }

    /// A remark for staff on an account that is off the roster, but has a login like one that is on it.
    pub fn suspected_typo(&self, student: &Student) -> Option<String> {
        if student.details().is_some() {
            return None;
        }
        let mut typos = self.typos.borrow_mut();
        let typo = typos.entry(student.key.clone()).or_insert_with(|| {
            let logins = self.logins_like(student.key());
            (!logins.is_empty()).then(|| format!("perhaps {}", logins.join(" or ")))
        });
        typo.clone()
    }

    /// The others in the student's roster group.
    pub fn group_of(&self, student: &Student) -> impl Iterator<Item = AccountId> {
        let members = student.group().and_then(|group| self.groups.get(&group));
        members
            .into_iter()
            .flatten()
            .copied()
            .filter(move |&id| id != student.id)
    }

    /// Call it when a server starts, since a run of good rounds ends with its connection.
    pub fn end_runs(&mut self) {
        let labs = self
            .students
            .iter_mut()
            .flat_map(|student| student.work.values_mut());
        labs.flatten().for_each(|work| work.attempts.run = 0);
    }

    /// Adds the account, or brings its name and details up to date.
    pub fn set(&mut self, id: AccountId, name: Arc<str>, details: Option<Details>) -> &mut Student {
        let mut student = self.remove(id).unwrap_or_default();
        let old = std::mem::replace(&mut student.name, Arc::clone(&name));
        let cell = details
            .as_ref()
            .and_then(|details| details.section.as_deref());
        student.sections = Sections::new(cell.unwrap_or(""));
        (student.id, student.key, student.details) = (id, name.to_ascii_lowercase(), details);

        if student.is_enrolled() {
            self.enrolled += 1;
            self.typos.get_mut().clear();
        }
        if let Some(group) = student.group() {
            self.groups.entry(group).or_default().insert(id);
        }
        if !old.is_empty() && old != name {
            let all = self
                .students
                .iter_mut()
                .chain([&mut student])
                .flat_map(|each| each.work.values_mut());
            for work in all.flatten() {
                work.completions.rename(&old, &name);
                work.unsaved
                    .iter_mut()
                    .for_each(|unsaved| unsaved.rename(&old, &name));
            }
        }
        self.students.insert(id, student)
    }

    pub fn remove(&mut self, id: AccountId) -> Option<Student> {
        let student = self.students.remove(id)?;

        if student.is_enrolled() {
            self.enrolled -= 1;
            self.typos.get_mut().clear();
        }
        if let Some(members) = student
            .group()
            .and_then(|group| self.groups.get_mut(&group))
        {
            members.remove(&id);
        }
        Some(student)
    }
}

/// A login without what people tend to add or leave out: a domain, punctuation, and zeros at the start of a number.
fn essence(login: &str) -> String {
    let mut essence = String::new();
    for character in login.chars().take_while(|&character| character != '@') {
        let is_leading_zero =
            character == '0' && !essence.ends_with(|last: char| last.is_ascii_digit());
        if character.is_ascii_alphanumeric() && !is_leading_zero {
            essence.push(character);
        }
    }
    essence
}

impl Named for Student {
    fn login(&self) -> &str {
        &self.key
    }
}

impl Student {
    /// Somebody with no account, who has done nothing.
    pub fn guest() -> Self {
        Self::default()
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The login in lower case.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// `None` if they have never been on the roster.
    pub fn details(&self) -> Option<&Details> {
        self.details.as_ref()
    }

    pub fn is_enrolled(&self) -> bool {
        self.details().is_some_and(|details| !details.withdrawn)
    }

    pub fn has_withdrawn(&self) -> bool {
        self.details().is_some_and(|details| details.withdrawn)
    }

    pub fn is_in(&self, section: &str) -> bool {
        self.sections.has(&section_key(section))
    }

    /// The lab's tables for the student's sections.
    pub fn sections_in<'a>(&self, lab: &'a Lab) -> impl Iterator<Item = &'a Section> {
        let candidates = match self.sections.only() {
            Some(key) => lab
                .policy
                .section(key)
                .map(std::slice::from_ref)
                .unwrap_or_default(),
            None => &lab.policy.sections,
        };
        candidates
            .iter()
            .filter(|section| self.sections.has(&section.key))
    }

    pub fn terms<'a>(&self, lab: &'a Lab) -> Terms<'a> {
        lab.policy.terms(Some(&self.key), self.sections_in(lab))
    }

    fn group(&self) -> Option<String> {
        self.details().filter(|_| self.is_enrolled())?.group_key()
    }

    /// Each lab's name, and the work filed under it.
    pub fn all_work(&self) -> impl Iterator<Item = (&str, &[Work])> {
        self.work.iter().map(|(lab, work)| (&**lab, &work[..]))
    }

    pub fn work_in(&self, lab: &str) -> &[Work] {
        self.work.get(lab).map_or(&[], Vec::as_slice)
    }

    pub fn work(&self, lab: &str, task: &str) -> Option<&Work> {
        self.work_in(lab)
            .iter()
            .find(|work| work.task.eq_ignore_ascii_case(task))
    }

    /// Replaces the student's work in a lab. No two of `work` may be for one task.
    pub fn set_work(&mut self, lab: Arc<str>, mut work: Vec<Work>) {
        work.shrink_to_fit();
        self.work.insert(lab, work);
    }

    /// The student's work on a task, which starts empty if there is none yet.
    pub fn work_mut(&mut self, lab: &str, task: &str) -> &mut Work {
        if !self.work.contains_key(lab) {
            self.work.insert(lab.into(), Vec::new());
        }
        let all = self
            .work
            .get_mut(lab)
            .expect("it is there or was just added");
        let index = all
            .iter()
            .position(|work| work.task.eq_ignore_ascii_case(task))
            .unwrap_or(all.len());
        if index == all.len() {
            // A term has hundreds of thousands of these, so the list gets no spare room.
            all.reserve_exact(1);
            all.push(Work {
                task: task.into(),
                ..Work::default()
            });
        }
        &mut all[index]
    }
}
