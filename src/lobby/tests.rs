use std::collections::VecDeque;

use proptest::prelude::*;
use skillratings::Outcomes;

use super::*;
use crate::games::bit::Bit;
use crate::games::range::Range;
use crate::games::search::Answer;

const LIMITS: Limits =
    Limits { tables: 3, move_timeout: Duration::from_secs(60), seat_timeout: Duration::from_secs(300) };

/// A seat as its session sees it.
struct Client {
    seat: Seat,
    role: Role,
    waiting: bool,
    ended: bool,
    inbox: VecDeque<Event>,
    score: i64,
    outcome: Option<Outcomes>,
}

/// Mailboxes are indexes into `clients`, and each of six connections holds one at most.
struct World {
    lobby: Lobby<usize>,
    clients: Vec<Client>,
    connections: [Option<usize>; 6],
    now: Duration,
}

#[derive(Clone, Debug)]
enum Step {
    Sit(usize, Option<&'static str>, Wish),
    Act(usize, u8),
    Leave(usize),
    StopAwaiting(usize),
    Wait(u64),
}

impl World {
    fn step(&mut self, step: Step) {
        match step {
            Step::Sit(connection, name, wish) => self.sit(connection, name, wish),
            Step::Act(connection, choice) => self.act(connection, choice),
            Step::Leave(connection) => {
                self.connections[connection]
                    .take()
                    .into_iter()
                    .for_each(|at| self.lobby.leave(self.clients[at].seat));
            }
            Step::StopAwaiting(connection) => {
                self.connections[connection]
                    .iter()
                    .for_each(|&at| self.lobby.stop_awaiting_partner(self.clients[at].seat));
            }
            Step::Wait(seconds) => {
                self.now += Duration::from_secs(seconds);
                assert!(self.lobby.expire(self.now) > self.now);
            }
        }
        self.deliver();
        assert!(self.lobby.tables.len() <= LIMITS.tables);
        assert_eq!(self.lobby.deadlines.len(), self.lobby.tables.len());
    }

    fn sit(&mut self, connection: usize, name: Option<&str>, wish: Wish) {
        // Two connections share each account.
        let sitter = Sitter { player: Player::Account(connection as i64 / 2), mailbox: self.clients.len() };
        let leaving = self.connections[connection].map(|at| self.clients[at].seat);
        match self.lobby.sit(sitter, name, wish, leaving, self.now) {
            Ok((seat, role)) => {
                self.connections[connection] = Some(self.clients.len());
                let waiting = matches!(role, Role::Holder(_));
                self.clients.push(Client {
                    seat,
                    role,
                    waiting,
                    ended: false,
                    inbox: VecDeque::new(),
                    score: 0,
                    outcome: None,
                });
            }
            Err(_) => assert!(self.lobby.mail.is_empty(), "a refusal changed something"),
        }
    }

    fn act(&mut self, connection: usize, choice: u8) {
        let Some(client) = self.connections[connection].map(|at| &mut self.clients[at]) else { return };
        if client.waiting || client.ended && client.inbox.is_empty() {
            return;
        }
        client.waiting = true;
        let action = match client.role {
            Role::Guesser(_) => Action::Guess((choice % 4 + 1).into()),
            Role::Holder(_) => {
                Action::Answer([Answer::Higher, Answer::Lower, Answer::Correct][usize::from(choice % 3)])
            }
            _ => Action::Move(Bit::from(choice > 127)),
        };
        self.lobby.act(client.seat, action, self.now);
    }

    fn deliver(&mut self) {
        for mail in self.lobby.take_mail() {
            if mail.rated {
                let [first, second] = mail.sitters.each_ref().map(|sitter| sitter.as_ref().unwrap().player);
                assert_ne!(first, second);
            }
            for (sitter, event) in mail.sitters.into_iter().zip(mail.events) {
                let (Some(sitter), Some(event)) = (sitter, event) else { continue };
                let client = &mut self.clients[sitter.mailbox];
                assert!(!client.ended, "an event after the last");
                assert!(client.waiting || matches!(event, Event::Over(..)), "{event:?} answers no command");
                (client.ended, client.outcome) = (event.ends_game(), event.outcome());
                if let Event::Played(turn, _) = event {
                    client.score += if turn.matched() == (client.seat.side == SECOND) { 1 } else { -1 };
                }
                client.inbox.push_back(event);
            }
        }
        for client in self.clients.iter_mut().filter(|client| client.waiting) {
            client.waiting = client.inbox.pop_front().is_none();
        }
    }
}

fn steps() -> impl Strategy<Value = Step> {
    let name = || prop::sample::select(&["a", "A", "b"][..]).prop_map(Some);
    let range = || prop::option::of((4..6_i64).prop_map(|max| Range::new(1, max).unwrap()));
    let moves = || prop::option::of(2..4_u64);
    let seat = prop_oneof![
        (name(), range().prop_map(Wish::Guesser)),
        (name(), range().prop_map(Wish::Holder)),
        (name(), moves().prop_map(Wish::Duel)),
        (Just(None), moves().prop_map(Wish::Duel)),
    ];
    prop_oneof![
        5 => (0..6_usize, seat).prop_map(|(connection, (name, wish))| Step::Sit(connection, name, wish)),
        25 => (0..6_usize, any::<u8>()).prop_map(|(connection, choice)| Step::Act(connection, choice)),
        1 => (0..6_usize).prop_map(Step::Leave),
        1 => (0..6_usize).prop_map(Step::StopAwaiting),
        1 => (0..90_u64).prop_map(Step::Wait),
    ]
}

proptest! {
    #![proptest_config(crate::seeded::cases(300))]

    #[test]
    fn in_any_order_each_command_gets_one_reply_and_nothing_leaks(steps in prop::collection::vec(steps(), 0..200)) {
        let mut world = World { lobby: Lobby::new(LIMITS), clients: Vec::new(), connections: [None; 6], now: Duration::ZERO };
        steps.into_iter().chain([Step::Wait(300)]).for_each(|step| world.step(step));

        let World { lobby, clients, .. } = world;
        prop_assert!(clients.iter().all(|client| client.ended && !client.waiting));
        prop_assert!(lobby.tables.is_empty() && lobby.names.is_empty() && lobby.queue.is_empty() && lobby.playing == 0);
        for id in 1..=lobby.last_id {
            let at_table = || clients.iter().filter(move |client| client.seat.table == id);
            prop_assert_eq!(at_table().map(|client| client.score).sum::<i64>(), 0);
            let shares = at_table().filter_map(|client| client.outcome).map(|outcome| outcome.to_chess_points() - 0.5);
            prop_assert_eq!(shares.sum::<f64>(), 0.0);
        }
    }
}
