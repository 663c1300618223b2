//! The things measured. Each has its targets beside its code.

mod boards;
mod course;
mod floods;
mod league;
mod logins;
mod memory;
mod moves;
mod ranked;
mod runaway;
mod soak;
mod websockets;

use anyhow::Result;
use clap::ValueEnum;

use crate::rig::Rig;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scenario {
    /// 200 connections, one MOVE at a time
    Moves,
    /// 200 connections, 64 MOVEs at a time
    Pipelined,
    /// 200 logged-in bots whose every result is synced, against 200 guests
    Ranked,
    /// 10,000 connections idle in the middle of a round
    Memory,
    /// 200 first logins at once
    Logins,
    /// 100,000 players on a board, against 10,000
    Boards,
    /// Other players beside a client that never stops sending
    Runaway,
    /// Honest logins while 200 connections from the same address send wrong passwords, or register names
    Floods,
    /// 2,000 students and 20 labs of 10 tasks: the gradebook, the staff page, and 200 of them at play
    Course,
    /// 1,000 WebSocket players, each at ten moves a second against mindreader
    Websockets,
    /// 200 entrants in one league, one MOVE at a time, against 200 solo players
    League,
    /// Connection churn, resets, WebSockets, edited labs, leagues and every kind of game
    Soak,
}

impl Scenario {
    /// What runs when nothing is named.
    pub fn usual() -> Vec<Self> {
        Self::value_variants()
            .iter()
            .copied()
            .filter(|&scenario| scenario != Self::Soak)
            .collect()
    }

    pub fn run(self, rig: &Rig) -> Result<()> {
        match self {
            Self::Moves => moves::one_at_a_time(rig),
            Self::Pipelined => moves::pipelined(rig),
            Self::Ranked => ranked::run(rig),
            Self::Memory => memory::run(rig),
            Self::Logins => logins::run(rig),
            Self::Boards => boards::run(rig),
            Self::Runaway => runaway::run(rig),
            Self::Floods => floods::run(rig),
            Self::Course => course::run(rig),
            Self::Websockets => websockets::run(rig),
            Self::League => league::run(rig),
            Self::Soak => soak::run(rig),
        }
    }
}
