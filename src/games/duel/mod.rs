//! `NEW duel`: the 0/1 game between two players, against a house bot, or in a league.

mod bits;
mod house;
mod referee;

use std::any::Any;
use std::sync::Arc;

pub use self::bits::{Bits, LeagueGame};
pub use self::house::HouseBot;
pub use self::referee::Duel;
use self::referee::{HIDER, Kind, ROLES};
use super::options::{Accepts, Options, SEED, TABLE};
use super::seed::Seed;
use super::table::{Referee, SeatRequest, TableKind, free_seat};
use super::{Board, BoardEntry, Game, Ranking, Setup};
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "duel",
    variant: None,
    usage: "NEW duel [table=WORD] [moves=N] [interactive]",
    summary: "play 0 or 1 against somebody else",
    help: "\
Both players send MOVE 0 or MOVE 1, unseen. The hider wins when the bits
differ, the forecaster when they match. Each reply waits for both moves.
    first terminal           second terminal
    NEW duel moves=10        NEW duel moves=10
    MOVE 1                   MOVE 0
TABLES shows who is waiting; table=WORD meets a friend in private.
Public duels of 100 or 1000 moves between logged-in players are rated.
-1 or Ctrl-C ends a wait. Once both have moved, leaving or being late loses.
With interactive, a table's clock starts only once both have moved.",
    explains: Some(Verb::Tables),
    options: &[TABLE, MOVES, Accepts::Flag("interactive")],
    setup: |options| {
        let table = options.value("table");
        let wanted = table.map_or(Wanted::Anybody, |name| Wanted::Table(name.into()));
        Ok(request(wanted, options))
    },
    boards: || {
        let [name, title, command, setup] = ["duel", "Duels", "duel", "duel"].map(String::from);
        vec![BoardEntry {
            name,
            title,
            command,
            setup,
            ranking: Ranking::Rating,
        }]
    },
};

pub const PRACTICE: Game = Game {
    variant: Some("opponent"),
    usage: "NEW duel opponent=BOT [moves=N] [seed=WORD] [role=hider|forecaster]",
    help: "\
opponent=BOT practises against a house bot, at once and unrated: constant,
             cycle, coin, biased, echo, switcher, phases, human, shannon,
             aaronson, mindreader or ensemble. It takes seed= and role= too",
    explains: None,
    options: &[
        Accepts::Text("opponent"),
        Accepts::Text("role"),
        MOVES,
        SEED,
    ],
    setup: practice,
    boards: Vec::new,
    ..GAME
};

pub const LEAGUE: Game = Game {
    variant: Some("league"),
    usage: "NEW duel league=WORD",
    help: "\
league=WORD  1000 moves in 120 s against whoever the server picks, once you
             are logged in. TOP league-WORD ranks what you take from the
             whole field. league=house has only house bots. If you
             leave, the moves that were left count as lost",
    options: &[Accepts::Word("league", "league's name")],
    setup: league,
    ..PRACTICE
};

pub const LEAGUE_MOVES: u64 = 1000;
const DEFAULT_MOVES: u64 = 100;
/// The upper limit bounds how long one duel can hold a table.
const MOVES: Accepts = Accepts::Count("moves", 1, 10_000);
/// Only duels of these lengths are rated. Shorter ones are mostly luck.
const RATED_LENGTHS: [u64; 2] = [100, 1000];

struct Request {
    wanted: Wanted,
    moves: Option<u64>,
    is_interactive: bool,
}

enum Wanted {
    Anybody,
    Table(Box<str>),
    /// A house bot, and the player's side if they chose one. Otherwise the seed picks the side.
    House(HouseBot, Option<usize>),
    League(Box<str>),
}

fn request(wanted: Wanted, options: &Options<'_>) -> Setup {
    Setup::Table(Arc::new(Request {
        wanted,
        moves: options.count("moves"),
        is_interactive: options.value("interactive").is_some(),
    }))
}

fn practice(options: &Options<'_>) -> Result<Setup, Refusal> {
    let name = options.value("opponent").unwrap_or_default();
    let Some(bot) = HouseBot::named(name) else {
        let names: Vec<_> = HouseBot::all().map(HouseBot::name).collect();
        let (name, names) = (Echo(name), names.join(", "));
        let why = format!("{name} is not a house bot. Pick one of: {names}.");
        return Err(Code::BadArgument.because(why));
    };
    let side = options.value("role").map(side_of_role).transpose()?;
    Ok(request(Wanted::House(bot, side), options))
}

fn side_of_role(word: &str) -> Result<usize, Refusal> {
    let side = ROLES.iter().position(|it| it.eq_ignore_ascii_case(word));
    side.ok_or_else(|| {
        let why = format!("{} is not a role. Pick hider or forecaster.", Echo(word));
        Code::BadArgument.because(why)
    })
}

fn league(options: &Options<'_>) -> Result<Setup, Refusal> {
    let name = options.value("league").unwrap_or_default();
    // In a URL's path, such a name would mean a folder.
    if name.bytes().all(|byte| byte == b'.') {
        return Err(Code::BadArgument.because("A league's name needs more than dots."));
    }
    Ok(request(Wanted::League(name.into()), options))
}

impl Request {
    fn length(&self) -> u64 {
        if let Wanted::League(_) = self.wanted {
            LEAGUE_MOVES
        } else {
            self.moves.unwrap_or(DEFAULT_MOVES)
        }
    }
}

impl SeatRequest for Request {
    fn table_kind(&self) -> TableKind<'_> {
        match &self.wanted {
            Wanted::Anybody => TableKind::Queue(self.length()),
            Wanted::Table(name) => TableKind::Named(name),
            Wanted::House(..) => TableKind::House,
            Wanted::League(name) => TableKind::League(name),
        }
    }

    fn open(&self, seed: &Seed) -> Box<dyn Referee> {
        let length = self.length();
        Box::new(match self.wanted {
            Wanted::Anybody if RATED_LENGTHS.contains(&length) => Duel::new(length, Kind::Rated),
            Wanted::Anybody | Wanted::Table(_) => Duel::new(length, Kind::Unrated),
            Wanted::House(bot, side) => {
                let side = side.unwrap_or_else(|| seed.dice().coin() as usize);
                Duel::new(length, Kind::Practice(seed.clone())).with_bot(bot, 1 - side, seed)
            }
            Wanted::League(_) => Duel::of_league(),
        })
    }

    fn side_at(&self, referee: &dyn Any, taken: [bool; 2]) -> Result<usize, Refusal> {
        let side = usize::from(taken[HIDER]);
        let duel = free_seat::<Duel>(referee, side, taken)?;
        if self.moves.is_some_and(|wanted| wanted != duel.length) {
            let why = format!(
                "That table plays moves={}. Give the same, or none.",
                duel.length
            );
            return Err(Code::BadRange.because(why));
        }
        Ok(duel.bot_side().map_or(side, |side| 1 - side))
    }

    fn is_interactive(&self) -> bool {
        self.is_interactive
    }

    fn board(&self) -> Option<Board> {
        Some(Board::rated())
    }

    fn listing(&self, row: Reply) -> Reply {
        row.key("game", "duel")
            .key("moves", self.length())
            .comment(format_args!("NEW duel moves={}", self.length()))
    }
}
