//! The clocks, on paused time.

use skillratings::Outcomes::{LOSS, WIN};

use super::*;
use crate::games::bit::Bit;
use crate::leaderboard::Board;
use crate::lobby::Reason::{NoPartner, Timeout};

const MOVE: Action = Action::Move(Bit::One);

fn tables() -> Arc<Tables> {
    let tables = crate::shared::Shared::new(Config::default(), Vec::new(), Default::default()).tables.clone();
    let clocks = Arc::clone(&tables);
    tokio::spawn(async move { clocks.run_clocks().await });
    tables
}

fn duellist(tables: &Arc<Tables>, id: i64) -> Chair {
    tables.sit(Player::Account(id), None, Wish::Duel(None), None).unwrap().0
}

/// The next event, and the second at which it came.
async fn next(chair: &mut Chair) -> (Event, u64) {
    let letter = std::future::poll_fn(|context| chair.poll_letter(context)).await;
    (letter.event, chair.tables.started.elapsed().as_secs())
}

async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

async fn duel_under_way(tables: &Arc<Tables>) -> [Chair; 2] {
    let mut chairs = [duellist(tables, 1), duellist(tables, 2)];
    chairs.iter().for_each(|chair| chair.act(MOVE));
    for chair in &mut chairs {
        assert!(matches!(next(chair).await, (Event::Played(_, None), 0)));
    }
    chairs
}

#[tokio::test(start_paused = true)]
async fn a_command_waits_five_minutes_for_a_partner() {
    let mut alone = duellist(&tables(), 1);
    pass(10).await;
    alone.act(MOVE);
    assert_eq!(next(&mut alone).await, (Event::Over(NoPartner, None), 310));
}

#[tokio::test(start_paused = true)]
async fn a_late_partner_gets_a_whole_minute_and_no_more() {
    let tables = tables();
    let mut first = duellist(&tables, 1);
    first.act(MOVE);
    pass(100).await;
    let _second = duellist(&tables, 2);
    assert_eq!(next(&mut first).await, (Event::Over(Timeout, None), 160));
}

#[tokio::test(start_paused = true)]
async fn whoever_lets_the_clock_run_out_loses() {
    let tables = tables();
    let [mut prompt, mut slow] = duel_under_way(&tables).await;
    pass(59).await;
    prompt.act(MOVE);
    assert_eq!(next(&mut prompt).await, (Event::Over(Timeout, Some(WIN)), 60));
    assert_eq!(next(&mut slow).await, (Event::Over(Timeout, Some(LOSS)), 60));
    assert_eq!(tables.boards.rank(Player::Account(2), Board::Duel), Some(2));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_rated_if_both_time_out() {
    let tables = tables();
    for chair in &mut duel_under_way(&tables).await {
        assert_eq!(next(chair).await, (Event::Over(Timeout, None), 60));
    }
    assert_eq!((tables.boards.top(Board::Duel, 1).players, tables.overview(0).playing), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_rates_nothing() {
    let tables = tables();
    let chairs = duel_under_way(&tables).await;
    tables.close();
    drop(chairs);
    assert_eq!(tables.boards.top(Board::Duel, 1).players, 0);
}
