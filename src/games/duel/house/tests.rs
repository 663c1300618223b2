use super::*;

fn start(name: &str, seed: impl ToString, is_hider: bool) -> HousePlayer {
    HouseBot::named(name)
        .unwrap()
        .start(&Seed::Chosen(seed.to_string().into()), is_hider)
}

/// The bot's bits and its score, in 1,000 moves against `rival`, which is shown the moves so far as
/// it saw them.
fn play(mut bot: HousePlayer, mut rival: impl FnMut(&[Turn]) -> Bit) -> (Vec<Bit>, i64) {
    let mut turns = Vec::new();
    for _ in 0..1000 {
        let turn = Turn {
            yours: rival(&turns),
            theirs: bot.choose(),
        };
        bot.learn(Turn {
            yours: turn.theirs,
            theirs: turn.yours,
        });
        turns.push(turn);
    }
    let score = turns
        .iter()
        .map(|turn| {
            if turn.matched() == bot.is_hider {
                -1
            } else {
                1
            }
        })
        .sum();
    (turns.iter().map(|turn| turn.theirs).collect(), score)
}

/// The first bot hides in even games.
fn score_between(name: &str, other: &str, game: i64) -> i64 {
    let is_hider = game % 2 == 0;
    let mut rival = start(other, format!("rival {game}"), !is_hider);
    let respond = |turns: &[Turn]| {
        turns.last().into_iter().for_each(|&turn| rival.learn(turn));
        rival.choose()
    };
    play(start(name, game, is_hider), respond).1
}

#[test]
fn a_seed_replays_a_game_and_another_seed_gives_another() {
    for bot in HouseBot::all() {
        let game = |seed| {
            let mut dice = Seed::Chosen("rival".into()).dice();
            play(start(bot.name(), seed, true), |_| dice.coin()).0
        };
        assert_eq!(game("a"), game("a"), "{bot}");
        // The mind reader tosses no coin until it is being outplayed.
        let tosses_coins = !["constant", "mindreader"].contains(&bot.name());
        assert_eq!(
            ["b", "c", "d"].iter().any(|seed| game(seed) != game("a")),
            tosses_coins,
            "{bot}"
        );
    }
}

#[test]
fn the_learners_punish_a_pattern_in_both_roles() {
    for name in ["shannon", "aaronson", "mindreader", "ensemble"] {
        for is_hider in [false, true] {
            let score = play(start(name, "a", is_hider), |turns| {
                Bit::from(turns.len() % 2 == 0)
            })
            .1;
            assert!(score > 900, "{name}: {score}");
        }
    }
}

#[test]
fn the_ensemble_finds_every_flaw_in_both_roles() {
    for name in [
        "constant", "cycle", "biased", "echo", "switcher", "phases", "human", "shannon", "aaronson",
    ] {
        for game in 0..2 {
            let score = score_between("ensemble", name, game);
            assert!(score > 120, "{name}: {score}");
        }
    }
}

#[test]
fn the_ensemble_hedges_against_a_copy_of_itself() {
    let mut copy = ensemble::Ensemble::default();
    let mut dice = Seed::Chosen("copy".into()).dice();
    let outguess = |turns: &[Turn]| {
        if let Some(turn) = turns.last() {
            copy.learn(Move {
                own: turn.theirs,
                theirs: turn.yours,
                won: !turn.matched(),
            });
        }
        copy.choose(&mut dice, true)
    };
    let score = play(start("ensemble", "a", true), outguess).1;
    assert!(score > -130, "{score}");
}

#[test]
fn a_name_may_have_its_prefix_and_any_letter_case() {
    assert_eq!(
        HouseBot::named("House:Coin").unwrap().to_string(),
        "house:coin"
    );
    assert_eq!(HouseBot::named("house:"), None);
}

/// Prints the manual's crosstable, and checks that the manual has it.
#[test]
#[ignore = "takes a minute unless optimised"]
fn house_crosstable() {
    const GAMES: i64 = 40;
    let names: Vec<_> = HouseBot::all().map(HouseBot::name).collect();
    let mut totals = vec![vec![0; names.len()]; names.len()];
    for (row, column) in (0..names.len()).flat_map(|row| (0..row).map(move |column| (row, column)))
    {
        for game in 0..GAMES {
            let score = score_between(names[row], names[column], game);
            totals[row][column] += score;
            totals[column][row] -= score;
        }
    }
    let mean = |total: i64| (total as f64 / GAMES as f64).round() as i64;
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&row| -totals[row].iter().sum::<i64>());
    let mut table = String::new();
    for (place, &row) in (1..).zip(&order) {
        let cells: Vec<_> = order
            .iter()
            .map(|&column| mean(totals[row][column]).to_string())
            .collect();
        table += &format!(
            "| {place} `{}` | **{}** | {} |\n",
            names[row],
            mean(totals[row].iter().sum()),
            cells.join(" | ")
        );
    }
    print!("{table}");
    assert!(include_str!("../../../../docs/leagues.md").contains(&table));
}
