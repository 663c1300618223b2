use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;
use crate::games::table::GameResult;
use crate::games::{self, Setup};
use crate::protocol::player::Player;
use crate::protocol::verb::Verb;

const LIMITS: Limits = Limits {
    tables: 3,
    move_timeout: Duration::from_secs(60),
    seat_timeout: Duration::from_secs(300),
};

/// A seat as its session sees it.
struct Client {
    /// Where its game ended.
    table: TableId,
    waiting: bool,
    ended: bool,
    inbox: VecDeque<String>,
    score: i64,
    result: i64,
}

/// Seats are indexes into `clients`, and each of six connections holds one at most.
struct World {
    lobby: Lobby,
    clients: Vec<Client>,
    connections: [Option<usize>; 6],
    now: Duration,
}

#[derive(Clone, Debug)]
enum Step {
    Sit(usize, String),
    Act(usize, u8),
    Leave(usize),
    StopAwaiting(usize),
    Wait(u64),
}

impl World {
    fn step(&mut self, step: Step) {
        match step {
            Step::Sit(connection, words) => self.sit(connection, &words),
            Step::Act(connection, choice) => self.act(connection, choice),
            Step::Leave(connection) => {
                self.connections[connection]
                    .take()
                    .into_iter()
                    .for_each(|at| self.lobby.leave(at as SeatId, self.now));
            }
            Step::StopAwaiting(connection) => {
                self.connections[connection]
                    .iter()
                    .for_each(|&at| self.lobby.cancel_wait(at as SeatId, self.now));
            }
            Step::Wait(seconds) => {
                self.now += Duration::from_secs(seconds);
                self.lobby.expire(self.now);
            }
        }
        self.deliver();
        assert!(self.lobby.in_use <= LIMITS.tables);
        assert_eq!(
            self.lobby.in_use,
            self.lobby
                .tables
                .values()
                .filter(|table| !table.is_over)
                .count()
        );
    }

    fn sit(&mut self, connection: usize, words: &str) {
        let Ok((Setup::Table(request), _)) = games::parse(words) else {
            panic!("{words}")
        };
        // Two connections share each account.
        let occupant = Occupant {
            seat: self.clients.len() as SeatId,
            player: Player::Account(connection as i64 / 2),
            shown_name: "name".into(),
            is_interactive: request.is_interactive(),
            may_be_gone: false,
        };
        let leaving = self.connections[connection].map(|at| at as SeatId);
        match self
            .lobby
            .sit(occupant, &request, &Seed::Drawn([0; 16]), leaving, self.now)
        {
            Ok(()) => {
                self.connections[connection] = Some(self.clients.len());
                self.clients.push(Client {
                    table: 0,
                    waiting: true,
                    ended: false,
                    inbox: VecDeque::new(),
                    score: 0,
                    result: 0,
                });
            }
            Err(_) => assert!(
                self.lobby.deliveries.is_empty(),
                "a refusal changed something"
            ),
        }
    }

    fn act(&mut self, connection: usize, choice: u8) {
        let Some(at) = self.connections[connection] else {
            return;
        };
        let (client, (referee, side)) = (
            &mut self.clients[at],
            self.lobby.view(at as SeatId).unwrap(),
        );
        if client.waiting || client.ended && client.inbox.is_empty() {
            return;
        }
        client.waiting = true;
        let moves: &[&str] = match referee.verb(side) {
            Verb::Guess => &["1", "2", "3", "4"],
            Verb::Feedback => &["h", "l", "c"],
            _ => &["0", "1"],
        };
        self.lobby
            .play(
                at as SeatId,
                moves[usize::from(choice) % moves.len()],
                self.now,
            )
            .unwrap();
    }

    fn deliver(&mut self) {
        for Delivery {
            players, ruling, ..
        } in self.lobby.take_deliveries().collect::<Vec<_>>()
        {
            if matches!(ruling.result, Some(GameResult::Rating(_))) {
                let [first, second] = players.map(|player| player.unwrap().1);
                assert_ne!(first, second);
            }
            for (player, reply) in players.into_iter().zip(ruling.replies) {
                let (Some((seat, _)), Some(reply)) = (player, reply) else {
                    continue;
                };
                let (client, reply) = (&mut self.clients[seat as usize], reply.to_string());
                assert!(!client.ended, "a reply after the last");
                assert!(
                    client.waiting || reply.starts_with("OVER"),
                    "{reply} answers no command"
                );
                let sign = |plus, minus| {
                    i64::from(reply.contains(plus)) - i64::from(reply.contains(minus))
                };
                (client.ended, client.result) =
                    (ruling.ends_game, sign("result=win", "result=loss"));
                client.table = self.lobby.seats[&seat].0;
                client.score += sign("WON", "LOST");
                client.inbox.push_back(reply);
            }
        }
        for client in self.clients.iter_mut().filter(|client| client.waiting) {
            client.waiting = client.inbox.pop_front().is_none();
        }
    }
}

fn steps() -> impl Strategy<Value = Step> {
    let seat = "(guess|feedback)( [45])? table=[aAb]|duel( moves=[23])?( table=[aAb])?( interactive)?|duel|duel";
    prop_oneof![
        5 => (0..6_usize, seat).prop_map(|(connection, words)| Step::Sit(connection, words)),
        25 => (0..6_usize, any::<u8>()).prop_map(|(connection, choice)| Step::Act(connection, choice)),
        1 => (0..6_usize).prop_map(Step::Leave),
        1 => (0..6_usize).prop_map(Step::StopAwaiting),
        2 => (0..3_u64).prop_map(Step::Wait),
        1 => (0..90_u64).prop_map(Step::Wait),
    ]
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn in_any_order_each_command_gets_one_reply_and_nothing_leaks(steps in prop::collection::vec(steps(), 0..200)) {
        let mut world = World { lobby: Lobby::new(LIMITS), clients: Vec::new(), connections: [None; 6], now: Duration::ZERO };
        // A no-show's partner returns to the queue, so each player may need a wait of their own.
        steps.into_iter().chain(vec![Step::Wait(300); 6]).for_each(|step| world.step(step));

        let World { mut lobby, clients, now, .. } = world;
        prop_assert!(clients.iter().all(|client| client.ended && !client.waiting));
        (0..clients.len()).for_each(|seat| lobby.release(seat as SeatId, now));
        prop_assert!(lobby.tables.is_empty() && lobby.seats.is_empty() && lobby.names.is_empty());
        prop_assert!(lobby.queue().len() == 0 && lobby.in_use == 0 && lobby.playing == 0);
        for id in 1..=lobby.last_id {
            let at_table = || clients.iter().filter(move |client| client.table == id);
            prop_assert_eq!(at_table().map(|client| client.score).sum::<i64>(), 0);
            prop_assert_eq!(at_table().map(|client| client.result).sum::<i64>(), 0);
        }
    }
}
