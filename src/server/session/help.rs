//! `HELP`. Every page fits a terminal of 80 by 24.

use crate::games::{Board, GAMES, Game};
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::{VERBS, Verb};

const LOGIN: &str = "\
The first use of a name registers it. A name has letters, digits and ._@+-'
The password is the rest of the line. Others on the network can read it, so
do not use one that matters. What you won as a guest does not carry over.";

const TOP: &str = "\
A solo score is the sum of your last 20 results. A duel score is your rating
minus twice its uncertainty. The boards:";

pub fn page(topic: Option<&str>) -> Result<Vec<Reply>, Refusal> {
    let lines = match topic.map(|word| (word, game_about(word), Verb::named(word))) {
        None => {
            let (common, rare) = VERBS.split_at(Verb::Quit as usize + 1);
            let rare = format!(
                "Also: {}",
                rare.iter()
                    .map(|entry| entry.name)
                    .collect::<Vec<_>>()
                    .join(", ")
            );
            let last =
                "During a round the verb is optional: just type 50, h or 0110. Or: hint".into();
            games()
                .chain(common.iter().map(|entry| summary(entry.verb)))
                .chain([rare, last])
                .collect()
        }
        Some((word, ..)) if variants(word).next().is_some() => variants(word)
            .flat_map(|game| {
                let rest = format!("HELP {} has the rest of its rules.", game.name);
                [game.usage.into(), game.help.into(), rest]
            })
            .collect(),
        Some((_, Some(game), _)) => [game.usage]
            .into_iter()
            .chain(Game::named(game.name).map(|game| game.help))
            .map(String::from)
            .collect(),
        Some((_, _, Some(verb))) => [vec![summary(verb)], details(verb)].concat(),
        Some((word, ..)) => {
            return Err(Code::BadArgument
                .because(format!("No help on {}. HELP lists the topics.", Echo(word))));
        }
    };
    Ok(lines
        .join("\n")
        .lines()
        .map(Reply::remark)
        .chain([Reply::new("END")])
        .collect())
}

/// The variants whose key is `word`, in the singular or the plural.
fn variants(word: &str) -> impl Iterator<Item = &'static Game> {
    let is_it = move |key: &str| {
        key.trim_end_matches('s')
            .eq_ignore_ascii_case(word.trim_end_matches(['s', 'S']))
    };
    GAMES
        .iter()
        .copied()
        .filter(move |game| game.variant.is_some_and(is_it))
}

/// Finds a game by its name, or an opponent's.
fn game_about(word: &str) -> Option<&'static Game> {
    Game::named(word)
        .next()
        .or_else(|| Game::offering(word).filter(|_| Verb::named(word).is_none()))
}

fn games() -> impl Iterator<Item = String> {
    GAMES
        .iter()
        .filter(|game| game.variant.is_none())
        .map(|game| format!("NEW {:18}{}", game.name, game.summary))
}

fn summary(verb: Verb) -> String {
    format!("{:22}{}", verb.entry().usage, verb.entry().summary)
}

fn details(verb: Verb) -> Vec<String> {
    match verb {
        Verb::New => games()
            .chain(["HELP and a game's name gives its rules and options.".into()])
            .collect(),
        Verb::Login => vec![LOGIN.into()],
        Verb::Top => [TOP.into()]
            .into_iter()
            .chain(Board::all().map(|board| format!("  {board}")))
            .collect(),
        _ => GAMES
            .iter()
            .filter(|game| game.explains == Some(verb))
            .map(|game| game.help.into())
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_has_a_page_of_its_own() {
        let text =
            |topic| String::from_iter(page(Some(topic)).unwrap().iter().map(Reply::to_string));
        let (lies, league) = (text("lie"), text("LEAGUE"));
        assert!(lies.contains("I may lie once") && lies.contains("which answer was the lie"));
        assert!(league.contains("league=house"));
        assert!(!lies.contains("I pick a number") && !league.contains("first terminal"));
    }

    #[test]
    fn every_page_fits_a_terminal() {
        let words = VERBS
            .iter()
            .map(|entry| entry.name)
            .chain(GAMES.iter().map(|game| game.variant.unwrap_or(game.name)))
            .chain(GAMES.iter().map(|game| game.name));
        for topic in words.map(Some).chain([None]) {
            let lines: Vec<_> = page(topic).unwrap().iter().map(Reply::to_string).collect();
            assert!(
                lines.len() <= 22 && lines.iter().all(|line| line.len() < 80),
                "{lines:#?}"
            );
        }
    }
}
