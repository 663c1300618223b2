//! Writes a league's rows and pairs as JSON. The web API and `guessd export` share this format.

use serde_json::{Value, json};

use super::{LeagueRow, Pair, Participant};
use crate::protocol::player::AccountId;

pub fn row_json(row: &LeagueRow, name: &str) -> Value {
    let mut object = json!({"rank": row.rank, "name": name, "score": row.score});
    for (key, value) in row.details() {
        object[key] = value.into();
    }
    object
}

pub fn pair_json<N: AsRef<str>>(pair: &Pair, name: impl Fn(AccountId) -> N) -> Value {
    let [a, b] = pair.sides.map(|side| match side {
        Participant::Entrant(id) => name(id).as_ref().to_owned(),
        Participant::House(bot) => bot.to_string(),
    });
    let [score_a, score_b] = pair.sides.map(|side| pair.score(side).rounded());
    let hider = ["a", "b"][pair.hider];
    let last =
        json!({"a": pair.bits[0].to_string(), "b": pair.bits[1].to_string(), "hider": hider});
    json!({"a": a, "b": b, "games": pair.games, "score_a": score_a, "score_b": score_b, "last": last})
}
