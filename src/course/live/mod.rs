//! What connections share of the course: the running labs, and what the students have done in them.

mod overview;
mod recent_lines;
mod reload;
mod saving;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

use self::overview::PassCounts;
use self::recent_lines::LineBuffers;
pub use self::recent_lines::LineCollector;
use self::saving::Queue;
use crate::course::activity::{Visit, VisitKind, Visits};
use crate::course::class::{Class, Student};
use crate::course::credit::Assessment;
pub use crate::course::credit::Award;
use crate::course::credit::Source;
use crate::course::lab::Lab;
use crate::course::lab::Timing;
use crate::course::pages::Addresses;
use crate::course::storage::StaffLink;
use crate::course::task::Kind;
use crate::course::task::{Failure, LabTask, Note, Task};
use crate::course::warnings;
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;
use crate::server::accounts::Accounts;

pub struct Course {
    /// Where the server listens. It is blank until whoever has bound the ports sets it.
    pub addresses: Addresses,
    /// The server was given labs, though a folder of them may be empty for now.
    is_teaching: bool,
    labs: RwLock<Arc<[Arc<Lab>]>>,
    version: AtomicU64,
    /// The labs come from a folder, which should have every lab that work is filed under.
    is_folder: AtomicBool,
    /// A subcommand has changed the data file since the labs were last compared with the class.
    has_class_changed: AtomicBool,
    /// The mistakes in the lab files as they are now. The last good version of such a file stays in
    /// effect.
    mistakes: Mutex<Vec<String>>,
    /// The warnings about each lab and the class that were last logged, keyed by the lab's id.
    logged_warnings: Mutex<HashMap<String, Vec<String>>>,
    state: Mutex<State>,
    lines: Mutex<LineBuffers>,
    staff_link: Mutex<Option<StaffLink>>,
    accounts: Arc<Accounts>,
}

#[derive(Default)]
struct State {
    class: Class,
    /// The students who are online. Each of their connections holds a clone.
    online: HashMap<AccountId, Arc<Online>>,
    queue: Queue,
    counts: PassCounts,
}

/// What one student's connections share.
#[derive(Default)]
pub struct Online {
    /// How often the server has searched a range of the student's choosing, by a turn of `NEW feedback`.
    pub searches: AtomicU64,
}

impl Course {
    /// The class starts empty, and the writer loads it. A server that runs no labs passes `None`.
    pub fn new(labs: Option<Vec<Arc<Lab>>>, accounts: Arc<Accounts>) -> Self {
        Self {
            addresses: Addresses::default(),
            is_teaching: labs.is_some(),
            labs: RwLock::new(labs.unwrap_or_default().into()),
            version: AtomicU64::new(0),
            is_folder: false.into(),
            has_class_changed: false.into(),
            mistakes: Mutex::default(),
            logged_warnings: Mutex::default(),
            state: Mutex::default(),
            lines: Mutex::default(),
            staff_link: Mutex::default(),
            accounts,
        }
    }

    pub fn is_teaching(&self) -> bool {
        self.is_teaching
    }

    pub fn has_roster(&self) -> bool {
        self.state.lock().class.has_roster()
    }

    /// Whether the account is on the roster, or `None` if there is no roster.
    pub fn is_on_roster(&self, id: AccountId) -> Option<bool> {
        let class = &self.state.lock().class;
        class
            .has_roster()
            .then(|| class.get(id).is_some_and(Student::is_enrolled))
    }

    pub fn account_named(&self, name: &Name) -> Option<AccountId> {
        Some(self.accounts.named(name)?.id)
    }

    pub fn labs(&self) -> Arc<[Arc<Lab>]> {
        Arc::clone(&self.labs.read())
    }

    /// A number that changes whenever the labs do. Reading it takes no lock.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Acquire)
    }

    pub fn mistakes(&self) -> Vec<String> {
        self.mistakes.lock().clone()
    }

    /// The labs in which a completion at `now` would earn the student something.
    pub fn labs_open_to(&self, id: Option<AccountId>, now: Timestamp) -> Vec<Arc<Lab>> {
        let labs = self.labs();
        self.read_student(id, |_, student| {
            labs.iter()
                .filter(|lab| student.terms(lab).is_open(now))
                .cloned()
                .collect()
        })
    }

    /// `read` runs under the course's lock, and is told who is online.
    pub fn read<T>(&self, read: impl FnOnce(&Class, &dyn Fn(AccountId) -> bool) -> T) -> T {
        let state = self.state.lock();
        read(&state.class, &|id| state.online.contains_key(&id))
    }

    /// `read` runs under the course's lock, and sees only the credit that is on disk.
    pub fn assess<T>(
        &self,
        id: Option<AccountId>,
        lab: &Lab,
        read: impl FnOnce(&Assessment<'_>) -> T,
    ) -> T {
        self.read_student(id, |class, student| {
            read(&Assessment::new(lab, class, student))
        })
    }

    /// The warning about work that is filed under no running lab's name, as it is after an edit of `name`.
    pub fn warning_of_other_labs(&self, class: &Class) -> Option<String> {
        warnings::of_other_labs(&self.labs(), self.is_folder.load(Ordering::Relaxed), class)
    }

    /// Stores the completion whether or not it earns anything. Unless the award says that it is saved, it goes into
    /// the next commit, and the reply must wait for that. Returns `None` if the account has been removed.
    pub fn add_completion(&self, id: AccountId, lab: &Lab, task: &Task) -> Option<Award> {
        let State { class, queue, .. } = &mut *self.state.lock();
        self.student(class, id)?;
        let (award, changed) = class.complete(id, lab, task, Timestamp::now())?;
        for id in changed {
            queue.add_work(
                id,
                &lab.name,
                class.get_mut(id)?.work_mut(&lab.name, &task.name),
            );
        }
        Some(award)
    }

    /// Completes, with no announcement, each login task that the student has not completed themselves. The login may
    /// earn nothing now, but it counts after an extension, or when a grant or a partner's credit goes.
    pub fn record_other_logins(&self, id: AccountId) -> Option<()> {
        let (labs, now) = (self.labs(), Timestamp::now());
        let State { class, queue, .. } = &mut *self.state.lock();
        for lab in labs.iter() {
            for task in lab.tasks.iter().filter(|task| task.kind == Kind::Login) {
                let student = class.get(id)?;
                let terms = student.terms(lab);
                let work = student.work(&lab.name, &task.name);
                let mut own = work.into_iter().flat_map(|work| {
                    work.unsaved
                        .as_deref()
                        .unwrap_or(&work.completions)
                        .with_source(Source::Own)
                });
                if terms.timing(now) == Timing::Early
                    || own.any(|own| terms.timing(own.at.timestamp()) != Timing::Early)
                {
                    continue;
                }
                drop(own);
                for id in class.add_completion(id, lab, task, now)? {
                    queue.add_work(
                        id,
                        &lab.name,
                        class.get_mut(id)?.work_mut(&lab.name, &task.name),
                    );
                }
            }
        }
        Some(())
    }

    pub fn note_attempt(&self, id: AccountId, lab: &Lab, task: &Task, note: &Note) {
        let State { class, queue, .. } = &mut *self.state.lock();
        if let Some(student) = self.student(class, id) {
            let work = student.work_mut(&lab.name, &task.name);
            work.attempts.add(note, Timestamp::now());
            queue.add_work(id, &lab.name, work);
        }
    }

    /// Records a login or a failure outside any round, for the labs that the student still has work in.
    pub fn note_visit(&self, id: AccountId, kind: VisitKind, failure: Option<Failure>) {
        let mut labs: Vec<_> = self
            .wanted_tasks(Some(id))
            .iter()
            .map(|(lab, _)| lab.name.clone())
            .collect();
        labs.dedup();
        if failure.is_none() || !labs.is_empty() {
            let now = Timestamp::now();
            self.change_visits(id, |visits| {
                visits.set(Visit {
                    kind,
                    since: now,
                    at: now,
                    labs,
                    failure,
                });
                true
            });
        }
    }

    pub fn forget_visit(&self, id: AccountId, kind: VisitKind) {
        self.change_visits(id, |visits| visits.remove(kind).is_some());
    }

    /// The tasks that the student has not passed, in the labs that are open to them. A guest has none.
    pub fn wanted_tasks(&self, account: Option<AccountId>) -> Vec<LabTask> {
        let mut wanted = Vec::new();
        if account.is_some() {
            for lab in self.labs_open_to(account, Timestamp::now()) {
                self.assess(account, &lab, |assessment| {
                    let unpassed = lab
                        .tasks
                        .iter()
                        .filter(|task| !assessment.credit(task).is_pass());
                    wanted.extend(unpassed.map(|task| (lab.clone(), task.clone())));
                });
            }
        }
        wanted
    }

    /// Notes a good login. The student is online until the result is passed to [`Self::log_out`].
    pub fn log_in(&self, id: AccountId) -> Arc<Online> {
        self.forget_visit(id, VisitKind::FailedLogin);
        self.note_visit(id, VisitKind::Login, None);
        Arc::clone(self.state.lock().online.entry(id).or_default())
    }

    pub fn log_out(&self, id: AccountId, online: Arc<Online>) {
        self.change_visits(id, |visits| {
            let login = visits.remove(VisitKind::Login);
            login
                .map(|login| {
                    visits.set(Visit {
                        at: Timestamp::now(),
                        ..login
                    })
                })
                .is_some()
        });
        let mut state = self.state.lock();
        drop(online);
        if state
            .online
            .get(&id)
            .is_some_and(|online| Arc::strong_count(online) == 1)
        {
            state.online.remove(&id);
        }
    }

    pub fn is_staff_secret(&self, secret: &[u8]) -> bool {
        self.staff_link
            .lock()
            .as_ref()
            .is_some_and(|link| link.has_secret(secret))
    }

    fn has_labs(&self) -> bool {
        !self.labs.read().is_empty()
    }

    /// `change` returns whether there is anything to save.
    fn change_visits(&self, id: AccountId, change: impl FnOnce(&mut Visits) -> bool) {
        if self.has_labs() {
            let State { class, queue, .. } = &mut *self.state.lock();
            if self
                .student(class, id)
                .is_some_and(|student| change(&mut student.visits))
            {
                queue.add_visits(id);
            }
        }
    }

    fn read_student<T>(
        &self,
        id: Option<AccountId>,
        read: impl FnOnce(&Class, &Student) -> T,
    ) -> T {
        let class = &mut self.state.lock().class;
        if let Some(id) = id.filter(|_| self.has_labs()) {
            self.student(class, id);
        }
        read(
            class,
            id.and_then(|id| class.get(id)).unwrap_or(&Student::guest()),
        )
    }

    /// An account that is not on the roster joins the class when it first comes. A removed one does not come back.
    fn student<'a>(&self, class: &'a mut Class, id: AccountId) -> Option<&'a mut Student> {
        if class.get(id).is_none() {
            class.set(id, self.accounts.login(id)?, None);
        }
        class.get_mut(id)
    }
}
