//! Each game, played until it ends or `turns` run out.

use std::cmp::Ordering;

use anyhow::{Result, ensure};

use crate::client::{self, Client};

/// The length of a rated duel and of a ranked forecast game, and more than any number game needs.
pub const MOVES: usize = 100;
const LEAGUE_MOVES: usize = 1_000;
const ANSWERS: &[&str] = &["HIGHER", "LOWER", "CORRECT"];

pub struct Seat {
    pub client: Client,
    pub logged_in: bool,
    pub in_browser: bool,
}

impl Seat {
    /// Reads a reply, which must not report that a logged-in player's result was lost.
    pub fn expect(&mut self, starts: &[&str]) -> Result<String> {
        let reply = self.client.expect(starts)?;
        ensure!(
            !(self.logged_in && reply.contains(" saved=no")),
            "a result was not saved: {reply}"
        );
        Ok(reply)
    }

    pub fn ask(&mut self, command: &str, starts: &[&str]) -> Result<String> {
        self.client.send(command)?;
        self.expect(starts)
    }
}

/// `game` is the words after `NEW`. Returns the last reply.
pub fn guess(seat: &mut Seat, game: &str, turns: usize) -> Result<String> {
    let opening = seat.ask(&format!("NEW {game}"), &["OK"])?;
    search(opening, turns, |guess| {
        seat.ask(&format!("GUESS {guess}"), ANSWERS)
    })
}

/// The same, for the secret that a task deals, or else one up to 100.
pub fn feedback(seat: &mut Seat, game: &str, turns: usize) -> Result<String> {
    let mut reply = seat.ask(&format!("NEW {game}"), &["ASK"])?;
    let secret = client::number(&reply, "secret").unwrap_or_else(|_| rand::random_range(1..=100));
    for _ in 0..turns {
        reply = answer(seat, &reply, secret).and_then(|()| seat.expect(&["ASK", "SOLVED"]))?;
        if reply.starts_with("SOLVED") {
            break;
        }
    }
    Ok(reply)
}

/// Tries each number in turn, which no lie can mislead. So it ends a small round, and leaves the ranked one.
pub fn guess_with_lies(seat: &mut Seat, lies: u8, turns: usize) -> Result<()> {
    let max = if lies == 3 { 1_000_000 } else { 20 };
    seat.ask(&format!("NEW guess {max} lies={lies}"), &["OK"])?;
    for guess in 1..=turns.min(max) {
        if seat
            .ask(&format!("GUESS {guess}"), ANSWERS)?
            .starts_with("CORRECT")
        {
            return Ok(());
        }
    }
    ensure!(turns < max, "no number up to {max} was correct");
    Ok(())
}

pub fn practise(seat: &mut Seat, bot: &str, turns: usize) -> Result<()> {
    seat.ask(&format!("NEW duel opponent={bot}"), &["OK"])?;
    (0..turns).try_for_each(|_| seat.ask(random_move(), &["WON", "LOST"]).map(drop))
}

/// The opponent is the server's choice, and may leave first.
pub fn league(seat: &mut Seat, league: &str, turns: usize) -> Result<()> {
    // The server may not yet have seen this entrant's last connection end.
    if seat
        .ask(
            &format!("NEW duel league={league}"),
            &["OK", "ERR code=busy"],
        )?
        .starts_with("OK")
    {
        for _ in 0..if turns == MOVES { LEAGUE_MOVES } else { turns } {
            if seat
                .ask(random_move(), &["WON", "LOST", "OVER reason=left"])?
                .starts_with("OVER")
            {
                break;
            }
        }
    }
    Ok(())
}

pub fn forecast(seat: &mut Seat, opponent: &str, turns: usize) -> Result<()> {
    seat.ask(&format!("NEW forecast {opponent}"), &["OK"])?;
    (0..turns).try_for_each(|_| seat.ask(random_move(), &["WON", "LOST"]).map(drop))
}

pub fn look_around(seat: &mut Seat) -> Result<()> {
    seat.ask("STATE", &["OK"])?;
    seat.ask("XYZZY", &["ERR code=unknown_command"])?;
    seat.ask(&"x".repeat(2000), &["ERR code=line_too_long"])?;
    ["TOP", "TOP duel", "TABLES", "HELP", "LAB"]
        .into_iter()
        .try_for_each(|list| seat.client.list(list).map(drop))
}

/// Leaves a move waiting at a table where no partner will come.
pub fn wait_for_nobody(seat: &mut Seat, table: &str) -> Result<()> {
    seat.ask(&format!("NEW duel {table}"), &["OK"])?;
    seat.client.send(random_move())
}

pub fn number_table(
    guesser: &mut Seat,
    holder: &mut Seat,
    table: &str,
    turns: usize,
) -> Result<()> {
    let secret = rand::random_range(1..=100);
    let opening = guesser.ask(&format!("NEW guess {table}"), &["OK"])?;
    if turns == 0 {
        return Ok(());
    }
    holder.client.send(&format!("NEW feedback {table}"))?;
    let mut found = false;
    search(opening, turns, |guess| {
        guesser.client.send(&format!("GUESS {guess}"))?;
        let question = holder.expect(&["ASK"])?;
        answer(holder, &question, secret)?;
        found = guess == secret;
        guesser.expect(ANSWERS)
    })?;
    // The holder's last answer gets its reply when the game ends, or else when the next guess comes.
    if found {
        return holder.expect(&["SOLVED"]).map(drop);
    }
    guesser.client.send("GUESS 1")?;
    holder.expect(&["ASK"]).map(drop)
}

pub fn duel(first: &mut Seat, second: &mut Seat, table: &str, turns: usize) -> Result<()> {
    first.ask(&format!("NEW duel {table}"), &["OK"])?;
    second.ask(&format!("NEW duel {table}"), &["OK"])?;
    for _ in 0..turns {
        first.client.send(random_move())?;
        let theirs = second.ask(random_move(), &["WON", "LOST"])?;
        first.expect(&[if theirs.starts_with("WON") {
            "LOST"
        } else {
            "WON"
        }])?;
    }
    Ok(())
}

/// Halves the range that `opening` gives, getting the reply to each guess from `ask`. Returns the last reply.
fn search(
    opening: String,
    turns: usize,
    mut ask: impl FnMut(i64) -> Result<String>,
) -> Result<String> {
    let (mut low, mut high) = (
        client::number(&opening, "min")?,
        client::number(&opening, "max")?,
    );
    let mut reply = opening;
    for _ in 0..turns {
        let guess = i64::midpoint(low, high);
        reply = ask(guess)?;
        match reply.split(' ').next() {
            Some("HIGHER") => low = guess + 1,
            Some("LOWER") => high = guess - 1,
            _ => break,
        }
    }
    Ok(reply)
}

fn answer(holder: &mut Seat, question: &str, secret: i64) -> Result<()> {
    holder
        .client
        .send(match secret.cmp(&client::number(question, "guess")?) {
            Ordering::Greater => "FEEDBACK higher",
            Ordering::Less => "FEEDBACK lower",
            Ordering::Equal => "FEEDBACK correct",
        })
}

fn random_move() -> &'static str {
    if rand::random() { "MOVE 0" } else { "MOVE 1" }
}
