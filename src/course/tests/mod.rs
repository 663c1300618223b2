//! A class of three and a lab of one task, for the tests of credit and of what is made from it.

mod credit;
mod properties;
mod reports;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::class::Class;
use super::credit::{Assessment, Award};
use super::lab::{Lab, Partners};
use super::roster;
use crate::protocol::player::AccountId;

const ROSTER: &str = "login,name,section,group\nada,Ada,Mon,g\nbob,=Bob,Tue,g\ncy,Cy,Mon,\n";
const ADA: AccountId = 0;
const BOB: AccountId = 1;
const CY: AccountId = 2;

fn class() -> Class {
    let mut class = Class::default();
    for (student, id) in roster::read(ROSTER.as_bytes(), None)
        .unwrap()
        .students
        .into_iter()
        .zip(0..)
    {
        class.set(id, student.login.into(), Some(student.details));
    }
    class
}

fn hour(hour: i64) -> Timestamp {
    "2030-01-01T00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)
}

/// `@5` stands for the fifth hour of 2030. A pair sheet pairs ada with cy.
fn lab(policy: &str) -> Lab {
    let words = policy.split(' ').map(|word| {
        word.strip_prefix('@')
            .map_or(word.into(), |n| hour(n.parse().unwrap()).to_string())
    });
    let policy = words.collect::<Vec<_>>().join(" ").replace(" ; ", "\n");
    let task = "[[task]]\nname = 'search'\nwas = ['serch']\ngame = 'guess'\npoints = 2";
    let mut lab = Lab::parse(
        format!("name = 'Lab'\n{policy}\n{task}").as_bytes(),
        &TimeZone::UTC,
    )
    .unwrap();
    if let Partners::Sheet(sheet) = &mut lab.policy.partners {
        sheet.fill(roster::read_pairing(b"login,pair\nada,1\nCY,1\nzed,2").unwrap());
    }
    lab
}

/// Completes the task, and saves that.
fn complete(class: &mut Class, id: AccountId, lab: &Lab, at: i64) -> Award {
    let (award, changed) = class.complete(id, lab, &lab.tasks[0], hour(at)).unwrap();
    save(class, lab, changed);
    award
}

fn save(class: &mut Class, lab: &Lab, changed: Vec<AccountId>) {
    for id in changed {
        let work = class
            .get_mut(id)
            .unwrap()
            .work_mut(&lab.name, &lab.tasks[0].name);
        if let Some(unsaved) = work.unsaved.clone() {
            work.set_saved(*unsaved);
        }
    }
}

/// The credit of ada, bob and cy.
fn percents(class: &Class, lab: &Lab) -> [f64; 3] {
    [ADA, BOB, CY].map(|id| {
        Assessment::new(lab, class, class.get(id).unwrap())
            .credit(&lab.tasks[0])
            .percent
            .into()
    })
}

fn told(award: Award) -> f64 {
    if let Award::Passed { credit, .. } = award {
        credit.into()
    } else {
        0.0
    }
}
