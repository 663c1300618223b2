//! The one table of commands, which drives parsing, hints and help.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    New,
    Guess,
    Feedback,
    Move,
    GiveUp,
    Top,
    Login,
    State,
    History,
    Tables,
    Lab,
    Drill,
    Ping,
    Help,
    Quit,
}

pub struct Entry {
    pub verb: Verb,
    pub name: &'static str,
    pub usage: &'static str,
    pub summary: &'static str,
}

const fn entry(verb: Verb, name: &'static str, usage: &'static str, summary: &'static str) -> Entry {
    Entry { verb, name, usage, summary }
}

/// In the order of [`Verb`].
pub const VERBS: [Entry; 15] = [
    entry(Verb::New, "NEW", "NEW [GAME] [OPTIONS]", "start a round; alone, the same game again"),
    entry(Verb::Guess, "GUESS", "GUESS NUMBER", "try a number"),
    entry(Verb::Feedback, "FEEDBACK", "FEEDBACK h|l|c", "say that yours is higher, lower or correct"),
    entry(Verb::Move, "MOVE", "MOVE 0|1|-1", "play a bit; -1 stops"),
    entry(Verb::GiveUp, "GIVEUP", "GIVEUP", "leave the round, and see the number"),
    entry(Verb::Top, "TOP", "TOP [BOARD] [COUNT]", "show a leaderboard"),
    entry(Verb::Login, "LOGIN", "LOGIN NAME PASSWORD", "keep your scores; a new name is registered"),
    entry(Verb::State, "STATE", "STATE", "show where the round stands"),
    entry(Verb::History, "HISTORY", "HISTORY", "list the round's turns"),
    entry(Verb::Tables, "TABLES", "TABLES", "see who is waiting for a duel"),
    entry(Verb::Lab, "LAB", "LAB [ID]", "list your class's tasks; NEW task=NAME starts one"),
    entry(Verb::Drill, "DRILL", "DRILL on|off", "get replies in pieces, to test a client"),
    entry(Verb::Ping, "PING", "PING [WORD]", "get a PONG"),
    entry(Verb::Help, "HELP", "HELP [WORD]", "explain a command or a game"),
    entry(Verb::Quit, "QUIT", "QUIT", "leave"),
];

const ALIASES: [(&str, Verb); 3] = [("LEADERBOARD", Verb::Top), ("EXIT", Verb::Quit), ("?", Verb::Help)];

/// Words that people try first. They get a hint, and stay free for later use.
const NEAR_IN_MEANING: [(&str, Verb); 11] = [
    ("PLAY", Verb::New),
    ("START", Verb::New),
    ("RESET", Verb::New),
    ("RESTART", Verb::New),
    ("REGISTER", Verb::Login),
    ("NAME", Verb::Login),
    ("SCORE", Verb::Top),
    ("STATUS", Verb::State),
    ("BYE", Verb::Quit),
    ("STOP", Verb::Quit),
    ("Q", Verb::Quit),
];

impl Verb {
    pub fn named(word: &str) -> Option<Self> {
        let alias = || ALIASES.iter().find(|alias| alias.0.eq_ignore_ascii_case(word)).map(|alias| alias.1);
        VERBS
            .iter()
            .find(|entry| entry.name.eq_ignore_ascii_case(word))
            .map(|entry| entry.verb)
            .or_else(alias)
    }

    /// The command that a mistyped word was probably meant to be.
    pub fn nearest(word: &str) -> Option<Self> {
        // Longer words are near nothing, and comparing them would only cost time.
        let word: String = word.chars().take(16).collect::<String>().to_ascii_uppercase();
        let distance = |name: &str| match strsim::osa_distance(name, &word) {
            _ if name.len() >= 3 && word.starts_with(name) && word != name => Some(2),
            edits => (edits <= name.len().div_ceil(4).min(name.len() - 1)).then_some(edits),
        };
        let names = VERBS.iter().map(|entry| (entry.name, entry.verb)).chain(ALIASES).chain(NEAR_IN_MEANING);
        let near = names.filter_map(|(name, verb)| Some((distance(name)?, verb)));
        near.min_by_key(|(edits, _)| *edits).map(|(_, verb)| verb)
    }

    /// What to type in a round that takes this verb.
    pub fn expectation(self) -> &'static str {
        match self {
            Self::Guess => "This round expects a whole number, as in GUESS 50.",
            Self::Feedback => "This round expects h if your number is higher, l if lower, or c for correct.",
            _ => "This round expects MOVE 0 or MOVE 1, or MOVE -1 to stop.",
        }
    }

    pub fn entry(self) -> &'static Entry {
        &VERBS[self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verb_finds_its_own_entry() {
        for entry in &VERBS {
            assert_eq!(entry.verb.entry().name, entry.name);
        }
    }

    #[test]
    fn slips_lead_to_the_command_meant() {
        let cases =
            [("gues", Verb::Guess), ("GUESS50", Verb::Guess), ("hlep", Verb::Help), ("play", Verb::New)];
        for (word, verb) in cases {
            assert_eq!(Verb::nearest(word), Some(verb), "{word}");
        }
        assert_eq!(Verb::nearest("x"), None);
        assert_eq!(Verb::nearest("banana"), None);
    }
}
