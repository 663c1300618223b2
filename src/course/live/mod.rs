//! What connections share of the course: the running labs, and what the students have done in them.

mod overview;
mod recent_lines;
mod reload;
mod saving;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

use self::overview::PassCounts;
use self::recent_lines::LineBuffers;
pub use self::recent_lines::{LineCollector, RecentLine};
use self::saving::Queue;
use crate::course::class::{Class, Login, Student};
use crate::course::credit::Assessment;
pub use crate::course::credit::Verdict;
use crate::course::lab::Lab;
use crate::course::storage::StaffLink;
use crate::course::task::{Failure, Task};
use crate::protocol::name::Name;
use crate::protocol::player::{AccountId, Player};
use crate::server::accounts::Accounts;

pub struct Course {
    /// The server was given labs, though a folder of them may be empty for now.
    is_teaching: bool,
    labs: RwLock<Arc<[Arc<Lab>]>>,
    version: AtomicU64,
    /// The mistakes in the lab files as they are now. The last good version of such a file stays in
    /// effect.
    mistakes: Mutex<Vec<String>>,
    state: Mutex<State>,
    lines: Mutex<LineBuffers>,
    staff_link: Mutex<Option<StaffLink>>,
    accounts: Arc<Accounts>,
}

#[derive(Default)]
struct State {
    class: Class,
    /// How many connections each student has.
    online: HashMap<AccountId, u32>,
    queue: Queue,
    counts: PassCounts,
}

impl Course {
    /// The class starts empty, and the writer loads it. A server that runs no labs passes `None`.
    pub fn new(labs: Option<Vec<Arc<Lab>>>, accounts: Arc<Accounts>) -> Self {
        Self {
            is_teaching: labs.is_some(),
            labs: RwLock::new(labs.unwrap_or_default().into()),
            version: AtomicU64::new(0),
            mistakes: Mutex::default(),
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

    /// Stores the completion whether or not it earns anything. Unless the verdict says that it is saved, it goes
    /// into the next commit, and the reply must wait for a receipt.
    pub fn add_completion(&self, id: AccountId, lab: &Lab, task: &Task, now: Timestamp) -> Verdict {
        let State { class, queue, .. } = &mut *self.state.lock();
        self.student(class, id);
        let (verdict, changed) = class
            .complete(id, lab, task, now)
            .expect("the student was just added");
        for id in changed {
            queue.add_work(
                id,
                &lab.name,
                self.student(class, id).work_mut(&lab.name, &task.name),
            );
        }
        verdict
    }

    /// Counts a round, after which the connection's run was `run` rounds long.
    pub fn note_round(
        &self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        run: u64,
        failure: Option<&Failure>,
    ) {
        self.note_attempt(id, lab, task, Some(run), failure);
    }

    /// Notes a cause of failure without counting a round.
    pub fn note_failure(&self, id: AccountId, lab: &Lab, task: &Task, failure: &Failure) {
        self.note_attempt(id, lab, task, None, Some(failure));
    }

    /// Until the next good login, the student's open tasks show `bad_login`.
    pub fn note_failed_login(&self, id: AccountId) {
        if self.has_labs() {
            self.note_login(&mut self.state.lock(), id, true);
        }
    }

    /// Notes a good login. The student is online until the matching [`Self::log_out`].
    pub fn log_in(&self, id: AccountId) {
        let mut state = self.state.lock();
        *state.online.entry(id).or_default() += 1;
        if self.has_labs() {
            self.note_login(&mut state, id, false);
        }
    }

    pub fn log_out(&self, id: AccountId) {
        let state = &mut *self.state.lock();
        let connections = state.online.entry(id).or_insert(1);
        *connections -= 1;
        if *connections == 0 {
            state.online.remove(&id);
        }
        // The student was last seen now.
        let login = state.class.get(id).and_then(|student| student.last_login);
        if login.is_some_and(|login| !login.has_failed) {
            self.note_login(state, id, false);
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

    fn note_attempt(
        &self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        run: Option<u64>,
        failure: Option<&Failure>,
    ) {
        let now = Timestamp::now();
        let State { class, queue, .. } = &mut *self.state.lock();
        let work = self.student(class, id).work_mut(&lab.name, &task.name);
        work.attempts.see(now);
        if let Some(run) = run {
            work.attempts.rounds = work.attempts.rounds.saturating_add(1);
            work.attempts.best_run = work.attempts.best_run.max(run);
        }
        if let Some(failure) =
            failure.filter(|&failure| work.attempts.failure.as_deref() != Some(failure))
        {
            work.attempts.failure = Some(failure.clone().into());
        }
        queue.add_work(id, &lab.name, work);
    }

    fn note_login(&self, state: &mut State, id: AccountId, has_failed: bool) {
        self.student(&mut state.class, id).last_login = Some(Login {
            at: Timestamp::now(),
            has_failed,
        });
        state.queue.add_login(id);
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

    /// An account that is not on the roster joins the class when it first comes.
    fn student<'a>(&self, class: &'a mut Class, id: AccountId) -> &'a mut Student {
        if class.get(id).is_none() {
            return class.set(id, self.accounts.own_name(Player::Account(id)), None);
        }
        class.get_mut(id).expect("it is there")
    }
}
