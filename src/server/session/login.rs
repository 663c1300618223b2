//! `LOGIN`.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use super::handler::{Handler, Wait};
use super::output::Output;
use crate::protocol::argument::split_word;
use crate::protocol::name::Name;
use crate::protocol::player::{AccountId, Player};
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::server::accounts::password::has_invented;
use crate::server::accounts::{Admission, Attempt, LoginError};

/// The pause after a wrong password or a full queue doubles with each failure. It holds up the connection, never the name.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub type PendingLogin = Pin<Box<dyn Future<Output = (Name, Result<Admission, LoginError>)> + Send>>;

pub type PendingChange = Pin<Box<dyn Future<Output = Result<(), LoginError>> + Send>>;

impl Handler {
    pub fn start_login(&mut self, name: Name, password: &str) -> Result<(), Refusal> {
        let is_known = |name: &Name| self.shared.accounts.named(name).is_some();
        // Registering it would show a student's password on the boards.
        if has_invented(name.as_str().as_bytes())
            && !is_known(&name)
            && password.parse().is_ok_and(|name| is_known(&name))
        {
            return Err(Code::BadLogin.because("The name comes first: LOGIN NAME PASSWORD."));
        }
        let attempt = Attempt {
            name,
            password: password.to_owned(),
            address: self.permit.address,
            is_repeat: std::mem::replace(&mut self.has_tried_login, true),
        };
        let pause = FIRST_PAUSE
            .saturating_mul(2_u32.saturating_pow(self.failed_logins.into()))
            .min(LONGEST_PAUSE);
        let shared = Arc::clone(&self.shared);
        self.wait = Some(Wait::Login(Box::pin(async move {
            let verdict = shared.accounts.log_in(&attempt).await;
            if matches!(
                verdict,
                Err(LoginError::WrongPassword
                    | LoginError::LookalikePassword
                    | LoginError::QueueFull)
            ) {
                tokio::time::sleep(pause).await;
            }
            (attempt.name, verdict)
        })));
        Ok(())
    }

    pub fn finish_login(
        &mut self,
        (name, verdict): (Name, Result<Admission, LoginError>),
        out: &mut Output,
    ) {
        let Admission { account, is_new } = match verdict {
            Ok(admission) => admission,
            Err(error) => {
                self.failed_logins = self.failed_logins.saturating_add(1);
                if let Some(account) = self
                    .shared
                    .accounts
                    .named(&name)
                    .filter(|_| self.player.account().is_none())
                {
                    self.shared.classroom.note_failed_login(account.id);
                    self.show_to_staff(account.id, out);
                }
                let is_student = self
                    .shared
                    .accounts
                    .named(&name)
                    .is_some_and(|account| account.on_roster);
                let refusal = match error {
                    LoginError::WrongPassword if is_student => Code::BadLogin
                        .because("Wrong password. Retry, or have your teacher reset it."),
                    _ => refusal(error),
                };
                return self.refuse(&refusal, out);
            }
        };
        self.end(out);
        (out.is_drilling, out.delay) = (self.wants_drill, None);
        self.player = Player::Account(account.id);
        self.password_hash = Some(Arc::clone(&account.password_hash));
        self.permit.set_account(account.id);
        // A removal during the password check has missed this connection.
        if !self.shared.accounts.exists(account.id) {
            self.shared.presence.disconnect_removed(account.id);
        }
        out.wire_log
            .iter_mut()
            .for_each(|log| log.logged_in(account.name.clone().into()));
        self.attendance = Some(self.shared.classroom.attend(account.id));
        self.show_to_staff(account.id, out);

        let roster = (self.shared.accounts.roster_size() > 0).then_some(account.on_roster);
        let comment = match (roster, is_new) {
            (Some(false), _) => Some(
                "Warning: this name is not on the class roster, so it earns you no grade. Check its spelling.",
            ),
            (_, true) => Some("Registered. Log in with the same password next time."),
            (_, false) => None,
        };
        let line = Reply::new("OK")
            .key("name", account.name.as_str())
            .key("new", is_new)
            .key_if("roster", roster);
        out.push(
            line.key_if(
                "alias",
                self.shared.config.aliases.then_some(&*account.alias),
            )
            .comment_if(comment),
        );
    }

    pub fn start_password_change(
        &mut self,
        password: &str,
        out: &mut Output,
    ) -> Result<(), Refusal> {
        let not_logged_in =
            || Code::NotAllowed.because("A guest has none to change. Type LOGIN NAME PASSWORD.");
        let (id, address) = (
            self.player.account().ok_or_else(not_logged_in)?,
            self.permit.address,
        );
        let (accounts, password) = (Arc::clone(&self.shared.accounts), password.to_owned());
        if self.shared.config.grades_one_program {
            self.finish_password_change(Ok(()), out);
        } else if self.password_hash != self.stored_password_hash() {
            // Or a reset would not shut out somebody who had stolen the password.
            return Err(
                Code::NotAllowed.because("It has changed since your LOGIN. Log in again first.")
            );
        } else {
            self.wait = Some(Wait::PasswordChange(Box::pin(async move {
                accounts.change_password(id, password, address).await
            })));
        }
        Ok(())
    }

    pub fn finish_password_change(&mut self, verdict: Result<(), LoginError>, out: &mut Output) {
        match verdict {
            Ok(()) => {
                self.password_hash = self.stored_password_hash();
                out.wire_log
                    .iter_mut()
                    .for_each(|log| log.logged_in(self.name()));
                out.push(
                    Reply::new("OK")
                        .key("name", &*self.name())
                        .comment("Changed. The old password works no more."),
                );
            }
            Err(error) => self.refuse(&refusal(error), out),
        }
    }

    fn stored_password_hash(&self) -> Option<Arc<str>> {
        Some(
            self.shared
                .accounts
                .named(&self.name().parse().ok()?)?
                .password_hash,
        )
    }

    pub fn is_off_roster(&self) -> bool {
        let accounts = &self.shared.accounts;
        accounts.roster_size() > 0
            && self
                .player
                .account()
                .is_some_and(|id| !accounts.is_on_roster(id))
    }

    pub fn show_to_staff(&self, id: AccountId, out: &mut Output) {
        out.wire_log
            .iter_mut()
            .for_each(|log| log.show_to_staff(self.shared.classroom.recent_lines(id)));
    }

    /// For `guessd check`. It ends the run, as it would on a live server.
    pub fn accept_any_login(&mut self, line: &str, out: &mut Output) {
        let name = split_word(split_word(line).1)
            .0
            .parse::<Name>()
            .map_or_else(|_| "student".into(), Arc::<str>::from);
        self.end(out);
        out.wire_log
            .iter_mut()
            .for_each(|log| log.logged_in(Arc::clone(&name)));
        out.push(Reply::new("OK").key("name", &*name).key("new", false));
    }
}

fn refusal(error: LoginError) -> Refusal {
    match error {
        LoginError::WrongPassword => Code::BadLogin
            .because("That name has another password. Retry, or pick another."),
        LoginError::LookalikePassword => Code::BadLogin.because(
            "That differs from the password only by a look-alike dash, quote, space or letter. Type it, don't paste it.",
        ),
        LoginError::NotOnRoster => Code::NotAllowed.because(
            "That name is not on the roster, and registration is off. Use the login you were given.",
        ),
        LoginError::TooManyAccounts => {
            Code::Busy.because("The server has no room for another account. Play as a guest.")
        }
        LoginError::QueueFull => Code::Busy.because("Too many logins are waiting. Try again in a moment."),
        LoginError::CannotSave => Code::ServerError
            .because("The server cannot save now, so nothing was changed. Try later."),
        LoginError::CannotHash => Code::ServerError
            .because("The server could not check the password. Ask its operator to reset it."),
    }
}
