//! The one table of commands, which drives parsing, hints and help.

use super::argument::split_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    New,
    Guess,
    Feedback,
    Move,
    GiveUp,
    Top,
    Me,
    Login,
    State,
    Tables,
    Lab,
    Help,
    Quit,
    Moves,
    History,
    Password,
    Drill,
    Ping,
}

pub struct Entry {
    pub verb: Verb,
    pub name: &'static str,
    pub usage: &'static str,
    pub summary: &'static str,
}

const fn entry(
    verb: Verb,
    name: &'static str,
    usage: &'static str,
    summary: &'static str,
) -> Entry {
    Entry {
        verb,
        name,
        usage,
        summary,
    }
}

/// The entries are in the order of [`Verb`]. The first page of help describes those up to `QUIT`,
/// and only names the rest.
pub const VERBS: [Entry; 18] = [
    entry(
        Verb::New,
        "NEW",
        "NEW [GAME] [OPTIONS]",
        "start a round; alone, the same game again",
    ),
    entry(Verb::Guess, "GUESS", "GUESS NUMBER", "try a number"),
    entry(
        Verb::Feedback,
        "FEEDBACK",
        "FEEDBACK h|l|c",
        "say that yours is higher, lower or correct",
    ),
    entry(Verb::Move, "MOVE", "MOVE 0|1|-1", "play a bit; -1 stops"),
    entry(
        Verb::GiveUp,
        "GIVEUP",
        "GIVEUP",
        "leave the round; a ranked one is scored as left",
    ),
    entry(
        Verb::Top,
        "TOP",
        "TOP [BOARD] [COUNT]",
        "show a leaderboard",
    ),
    entry(Verb::Me, "ME", "ME", "show your rank on each board"),
    entry(
        Verb::Login,
        "LOGIN",
        "LOGIN NAME PASSWORD",
        "keep your scores; a new name is registered",
    ),
    entry(Verb::State, "STATE", "STATE", "show where the round stands"),
    entry(
        Verb::Tables,
        "TABLES",
        "TABLES",
        "see who is waiting for a duel",
    ),
    entry(
        Verb::Lab,
        "LAB",
        "LAB [ID]",
        "list your class's tasks; NEW task=NAME starts one",
    ),
    entry(
        Verb::Help,
        "HELP",
        "HELP [WORD]",
        "explain a command or a game",
    ),
    entry(Verb::Quit, "QUIT", "QUIT", "leave"),
    entry(
        Verb::Moves,
        "MOVES",
        "MOVES BITS",
        "play up to 100 bits in turn, as in MOVES 0110",
    ),
    entry(
        Verb::History,
        "HISTORY",
        "HISTORY",
        "list the round's turns",
    ),
    entry(
        Verb::Password,
        "PASSWORD",
        "PASSWORD NEW",
        "change your password to the rest of the line",
    ),
    entry(
        Verb::Drill,
        "DRILL",
        "DRILL on|off",
        "get replies in pieces, to test a client",
    ),
    entry(Verb::Ping, "PING", "PING [WORD]", "get a PONG"),
];

const ALIASES: [(&str, Verb); 3] = [
    ("LEADERBOARD", Verb::Top),
    ("EXIT", Verb::Quit),
    ("?", Verb::Help),
];

/// Everyday words that are accepted in place of a verb. A phrase must come before any entry that is
/// its first word.
const PEOPLES_WORDS: [(&str, Verb); 21] = [
    ("PLAY", Verb::New),
    ("START", Verb::New),
    ("BEGIN", Verb::New),
    ("AGAIN", Verb::New),
    ("RESTART", Verb::New),
    ("REPLAY", Verb::New),
    ("NEWGAME", Verb::New),
    ("SCORES", Verb::Top),
    ("HIGH SCORES", Verb::Top),
    ("HIGHSCORES", Verb::Top),
    ("SCORE", Verb::Top),
    ("RANK", Verb::Me),
    ("STOP", Verb::GiveUp),
    ("GIVE UP", Verb::GiveUp),
    ("I GIVE UP", Verb::GiveUp),
    ("RESIGN", Verb::GiveUp),
    ("STATUS", Verb::State),
    ("GAMES", Verb::Help),
    ("MENU", Verb::Help),
    ("RULES", Verb::Help),
    ("BYE", Verb::Quit),
];

/// These words only get a hint at the verb, since acting on a wrong guess would cost too much.
const NEAR_IN_MEANING: [(&str, Verb); 4] = [
    ("RESET", Verb::New),
    ("REGISTER", Verb::Login),
    ("NAME", Verb::Login),
    ("Q", Verb::Quit),
];

impl Verb {
    pub fn named(word: &str) -> Option<Self> {
        let names = VERBS.iter().map(|entry| (entry.name, entry.verb));
        names
            .chain(ALIASES)
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
            .map(|(_, verb)| verb)
    }

    /// If the line starts with one of [`PEOPLES_WORDS`], returns its verb and the rest of the line.
    pub fn meant_by(line: &str) -> Option<(Self, &str)> {
        PEOPLES_WORDS.iter().find_map(|&(phrase, verb)| {
            let rest = phrase.split(' ').try_fold(line, |rest, wanted| {
                let (word, rest) = split_word(rest);
                word.eq_ignore_ascii_case(wanted).then_some(rest)
            });
            Some((verb, rest?))
        })
    }

    /// The command that a mistyped word was probably meant to be.
    pub fn nearest(word: &str) -> Option<Self> {
        // Longer words are near nothing, and comparing them would only cost time.
        let word = String::from_iter(word.chars().take(16)).to_ascii_uppercase();
        let distance = |name: &str| match strsim::osa_distance(name, &word) {
            _ if name.len() >= 3 && word.starts_with(name) && word != name => Some(2),
            edits => (edits <= name.len().div_ceil(4).min(name.len() - 1)).then_some(edits),
        };
        let names = VERBS
            .iter()
            .map(|entry| (entry.name, entry.verb))
            .chain(ALIASES)
            .chain(NEAR_IN_MEANING);
        let near = names.filter_map(|(name, verb)| Some((distance(name)?, verb)));
        near.min_by_key(|(edits, _)| *edits).map(|(_, verb)| verb)
    }

    /// What to type in a round that takes this verb.
    pub fn expectation(self) -> &'static str {
        match self {
            Self::Guess => "Type a whole number.",
            Self::Feedback => "Type higher, lower or correct.",
            _ => "Type 0 or 1, or -1 to stop.",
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
        let cases = [
            ("gues", Verb::Guess),
            ("GUESS50", Verb::Guess),
            ("hlep", Verb::Help),
            ("reset", Verb::New),
        ];
        for (word, verb) in cases {
            assert_eq!(Verb::nearest(word), Some(verb), "{word}");
        }
        assert_eq!(Verb::nearest("x"), None);
        assert_eq!(Verb::nearest("banana"), None);
    }
}
