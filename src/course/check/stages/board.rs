//! Keeps the score of each player, and compares the server's board with it.

use super::Checked;
use super::client::{Client, quoted};
use super::server::Server;
use crate::course::task::Why;

pub const TOP: &str = "TOP guess-100 100";
/// A server may cut its board off here, as `TOP` asks.
const ROWS_ASKED_FOR: usize = 100;
const MOST_ROWS: usize = 10_000;
const ROW: &str = "ROW rank=R name=NAME score=S rounds=K";

pub struct Player<'a> {
    pub client: Client<'a>,
    name: String,
    score: i64,
    rounds: i64,
}

pub struct Row {
    rank: i64,
    name: String,
    score: i64,
    rounds: i64,
    line: String,
}

impl<'a> Player<'a> {
    pub async fn join(server: &'a Server) -> Checked<Self> {
        let mut client = server.connect().await?;
        let name = client.name();
        // A server that was running before may have given this name to somebody who has left.
        let rows = read(&mut client).await?;
        let earlier = rows.iter().find(|row| row.name == name);
        let (score, rounds) = earlier.map_or((0, 0), |row| (row.score, row.rounds));
        Ok(Self {
            client,
            name,
            score,
            rounds,
        })
    }

    /// Plays a round that counts, in which the first guess is made `repeats` more times. If that
    /// guess wins, it plays another, up to a few.
    pub async fn play_round(&mut self, repeats: usize) -> Checked {
        for _ in 0..4 {
            self.client.start(1, 100).await?;
            self.client.repeat_guess(1 + repeats).await?;
            self.client.finish().await?;
            self.count_round();
            if self.client.round.attempts > repeats as i64 {
                break;
            }
        }
        Ok(())
    }

    fn count_round(&mut self) {
        self.score += 8 - self.client.round.attempts;
        self.rounds += 1;
    }
}

/// Plays one round each. Every player's guess is sent before any reply is read, so that many win at once.
pub async fn play_together(players: &mut [Player<'_>]) -> Checked {
    for player in &mut *players {
        player.client.start(1, 100).await?;
    }
    let mut playing: Vec<_> = players
        .iter_mut()
        .map(|player| &mut player.client)
        .collect();
    while !playing.is_empty() {
        for client in &mut playing {
            client
                .send(&format!("GUESS {}", client.round.middle()))
                .await;
        }
        for client in &mut playing {
            client.expect_hint(client.round.middle()).await?;
        }
        playing.retain(|client| !client.round.is_won);
    }
    players.iter_mut().for_each(Player::count_round);
    Ok(())
}

pub async fn read(client: &mut Client<'_>) -> Checked<Vec<Row>> {
    let (mut rows, expected) = (Vec::new(), format!("{ROW}, or END after the last row"));
    client.send(TOP).await;
    loop {
        let reply = client.read(&expected).await.map_err(|failure| {
            if failure.why != Why::NoReply || client.server.suspicion().is_some() {
                return failure;
            }
            let advice = "Finish the board with a line END, even if it has no rows, and flush it.";
            client.fail(Why::NoReply, &expected, "nothing more", advice)
        })?;
        if reply.status() == "END" {
            return Ok(rows);
        }
        client.compare(&reply, "ROW|END")?;
        client.compare(&reply, ROW)?;
        let bad = |advice| client.fail(Why::BadReply, &expected, &quoted(&reply.0), advice);
        if rows.len() == MOST_ROWS {
            return Err(bad(
                "The rows never end. Send each player's once, and then END.",
            ));
        }
        let number = |key| reply.get(key)?.parse::<i32>().ok().map(i64::from);
        let [Some(rank), Some(score), Some(rounds)] = ["rank", "score", "rounds"].map(number)
        else {
            return Err(bad("rank=, score= and rounds= must be integers."));
        };
        rows.push(Row {
            rank,
            name: reply.get("name").unwrap_or_default().to_owned(),
            score,
            rounds,
            line: quoted(&reply.0),
        });
    }
}

/// Checks the board that `players[viewer]` is shown. `advice` is for a result that is miscounted.
pub async fn check(players: &mut [Player<'_>], viewer: usize, advice: &str) -> Checked {
    let rows = read(&mut players[viewer].client).await?;
    let has_too_many = |player: &Player<'_>| {
        (rows.iter()).any(|row| row.name == player.name && row.rounds > player.rounds)
    };
    let advice = if players.len() > 1 && players.iter().any(has_too_many) {
        "One player has been given the rounds of others. Record each under the name of its own \
         connection, in a variable that nothing else overwrites."
    } else {
        advice
    };
    let fault = (players.iter())
        .find_map(|player| miscount(player, &rows, &players[viewer].name, advice))
        .or_else(|| misorder(players, &rows));
    match fault {
        Some((expected, got, advice)) => {
            Err((players[viewer].client).fail(Why::WrongBoard, &expected, &got, advice))
        }
        None => Ok(()),
    }
}

/// What was expected, what came, and the advice.
type Fault<'a> = (String, String, &'a str);

fn miscount<'a>(
    player: &Player<'_>,
    rows: &[Row],
    viewer: &str,
    advice: &'a str,
) -> Option<Fault<'a>> {
    let Player {
        name,
        score,
        rounds,
        ..
    } = player;
    let expected = format!("one ROW with name={name} score={score} rounds={rounds}");
    let own: Vec<_> = rows.iter().filter(|row| row.name == *name).collect();
    let is_cut_off = rows.len() >= ROWS_ASKED_FOR && rows.iter().all(|row| row.score >= *score);
    match own[..] {
        [] if *rounds == 0 || is_cut_off => None,
        [] => {
            let advice = match rows {
                [only] if only.name == viewer && name != viewer => {
                    "Each client sees only itself. All must share one board, but after fork each \
                     process has its own copy. Use threads or select, and make the board once."
                }
                _ if rows.len() == 10 => "Show as many rows as TOP asks for, and not only ten.",
                _ => advice,
            };
            Some((
                expected,
                format!("no such row among {}", rows.len()),
                advice,
            ))
        }
        [row] if *rounds == 0 => Some((
            format!("no row for {name}"),
            row.line.clone(),
            "List only the players who have finished a round on 1..100.",
        )),
        [row] if (row.score, row.rounds) == (*score, *rounds) => None,
        [row] => Some((expected, row.line.clone(), advice)),
        _ => Some((
            expected,
            format!("{} rows with that name", own.len()),
            advice,
        )),
    }
}

/// Equal scores may come in any order, and may share a rank or not.
fn misorder(players: &[Player<'_>], rows: &[Row]) -> Option<Fault<'static>> {
    let is_ours = |row: &Row| players.iter().any(|player| player.name == row.name);
    let ours: Vec<_> = rows
        .iter()
        .zip(1..)
        .filter(|(row, _)| is_ours(row))
        .collect();
    let pairs = || ours.windows(2).map(|pair| (pair[0].0, pair[1].0));
    let both = |(above, below): (&Row, &Row)| format!("{}, and later {}", above.line, below.line);
    if let Some(pair) = pairs().find(|(above, below)| above.score < below.score) {
        let advice =
            "Sort by score, with the highest first. Compare scores as numbers, not as text.";
        return Some(("the higher score first".to_owned(), both(pair), advice));
    }
    let misplaced = (ours.iter())
        .find(|(row, place)| !(1..=*place).contains(&row.rank))
        .map(|(row, place)| format!("{} as row {place}", row.line));
    let unranked =
        pairs().find(|(above, below)| above.score > below.score && above.rank >= below.rank);
    let got = misplaced.or(unranked.map(both))?;
    let advice = "Number the rows from 1, after you sort them.";
    Some(("ranks that count up from 1".to_owned(), got, advice))
}
