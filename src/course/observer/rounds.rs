//! Sets up a task's rounds, and shows every round to the judge.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::faults::Phase;
use super::{Coursework, tasks};
use crate::course::task::{Departure, Failure, Kind, Observation, RoundStart};
use crate::games::seed::Seed;
use crate::games::solo::{End, Measure, Round};
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::server::extension::{self, Link, News, Plan, Planned, Supervision};

impl Coursework {
    /// Reads `task=NAME [lab=ID]`. A task that needs no round is completed here.
    pub(super) fn plan_task(&mut self, words: &str) -> Result<Planned, Refusal> {
        self.update_judge();
        let labs = self
            .judging
            .as_ref()
            .map_or(&[][..], |judging| judging.judge.labs());
        let (lab, task) = tasks::named(words, labs, &self.course, self.account())?;
        match &task.kind {
            Kind::Play(rules) if rules.drill && self.link == Link::WebSocket => {
                Err(Link::no_drill())
            }
            Kind::Play(rules) => {
                let plan = Plan {
                    game: Arc::clone(&rules.game.setup),
                    drill: rules.drill,
                    delay: rules.delay,
                    notes: rules.notes,
                };
                if let Some(judging) = &mut self.judging {
                    judging.planned = Some((lab, task));
                }
                Ok(Planned::Round(plan))
            }
            Kind::Server(_) => {
                Err(Code::BadArgument.because(format!("That task has no rounds here: {task}.")))
            }
            Kind::Login => {
                let reply = Reply::new("OK")
                    .key("game", "none")
                    .key("task", task.name.as_str());
                let Some(id) = self.account() else {
                    let Failure { why, message, .. } =
                        self.outsider().expect("a guest is an outsider");
                    let reply = reply.key("run", "0/1").key("why", <&str>::from(why));
                    return Ok(Planned::Reply(reply.comment(message), News::None));
                };
                self.forget_failed_start(Phase::Starting);
                self.complete(id, &lab, task);
                Ok(Planned::Reply(reply.key("run", "1/1"), self.news()))
            }
        }
    }

    pub(super) fn begin_round(&mut self, start: &extension::RoundStart<'_>) -> Option<Supervision> {
        self.update_judge();
        self.forget_failed_start(Phase::Playing);
        let (account, outsider, searches) = (self.account(), self.outsider(), self.searches());
        let judging = self.judging.as_mut()?;
        let named = judging.planned.take().filter(|_| start.is_planned);
        let rules = named.as_ref().and_then(|(_, task)| task.rules().cloned());
        let strict = named
            .as_ref()
            .filter(|_| rules.as_ref().is_some_and(|rules| rules.strict));
        let dealt = strict.map(|task| {
            judging
                .judge
                .deal(task, &mut Seed::Drawn(rand::random()).dice())
        });
        let par = match dealt
            .as_ref()
            .map_or(start.game, |dealt| &*dealt.game)
            .measure()
        {
            Measure::Attempts { par, .. } => par,
            Measure::Score { .. } => 0,
        };
        let round = RoundStart {
            game: start.words,
            named: named.as_ref(),
            par,
            is_seeded: start.is_seeded,
            is_drilled: start.is_drilled,
            is_encrypted: self.link == Link::Tls,
            outsider,
            now: start.now,
        };
        let is_judged = judging
            .judge
            .begin_round(round, || self.course.wanted_tasks(account));
        let gives_help = dealt.is_none() && start.words.starts_with("feedback");
        judging.named = rules.clone();
        judging.gives_help = gives_help;
        judging.searches_at_start = searches;
        self.count_search();
        self.file_notes();

        let mut keys = Vec::from_iter(named.map(|(_, task)| ("task", task.name.clone())));
        keys.extend(rules.iter().flat_map(|rules| rules.keys_for_client()));
        (is_judged || gives_help).then(|| Supervision {
            stalls: dealt.as_ref().is_some_and(|dealt| dealt.stalls),
            dealt: dealt.map(|dealt| dealt.game),
            is_unaided: rules.is_some_and(|rules| rules.unaided),
            keys,
            caveat: (is_judged && account.is_none())
                .then_some("LOGIN first if this is to count for the lab."),
        })
    }

    #[inline]
    pub(super) fn judge_move(&mut self, round: &dyn Round, end: Option<End>, now: Instant) -> News {
        self.count_search();
        if end.is_none()
            && self
                .judging
                .as_ref()
                .is_none_or(|judging| judging.judge.is_quiet(round.tally()))
        {
            return News::None;
        }
        let seen = self.observation(
            round,
            end,
            (end == Some(End::Left)).then_some(Departure::GiveUp),
            now,
        );
        let mut report = None;
        self.tell_judge(|judge| report = judge.observe(&seen));
        if let Some(judging) = &mut self.judging {
            judging.annotation.add_report(report);
        }
        self.news()
    }

    pub(super) fn judge_departure(
        &mut self,
        round: &dyn Round,
        is_disconnection: bool,
        now: Instant,
    ) {
        let departure = if is_disconnection {
            Departure::Disconnection
        } else {
            Departure::NewRound
        };
        let seen = self.observation(round, Some(End::Left), Some(departure), now);
        self.tell_judge(|judge| _ = judge.observe(&seen));
    }

    fn observation<'a>(
        &self,
        round: &'a dyn Round,
        end: Option<End>,
        departure: Option<Departure>,
        now: Instant,
    ) -> Observation<'a> {
        let was_helped = self
            .judging
            .as_ref()
            .is_some_and(|judging| judging.searches_at_start != self.searches());
        Observation {
            round,
            tally: round.tally(),
            end,
            now,
            departure,
            was_helped,
        }
    }

    /// How often the server has searched for this student, on any of their connections.
    fn searches(&self) -> u64 {
        self.login
            .as_ref()
            .map_or(0, |(_, online)| online.searches.load(Relaxed))
    }

    fn count_search(&self) {
        if let (Some((_, online)), Some(judging)) = (&self.login, &self.judging)
            && judging.gives_help
        {
            online.searches.fetch_add(1, Relaxed);
        }
    }
}
