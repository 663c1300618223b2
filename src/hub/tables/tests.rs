//! The clocks, on paused time.

use skillratings::Outcomes::{LOSS, WIN};

use super::*;
use crate::games::bit::Bit;
use crate::lobby::Reason::{NoPartner, Timeout};

const MOVE: Action = Action::Move(Bit::One);

fn hub() -> Arc<Hub> {
    let hub = Hub::new(Config::default(), None, Default::default());
    let clocks = Arc::clone(&hub);
    tokio::spawn(async move { clocks.run_clocks().await });
    hub
}

fn duellist(hub: &Arc<Hub>, id: i64) -> Chair {
    hub.sit(Player::Account(id), None, Wish::Duel(None), None).unwrap().0
}

/// The next event, and the second at which it came.
async fn next(chair: &mut Chair) -> (Event, u64) {
    let letter = std::future::poll_fn(|context| chair.poll_letter(context)).await;
    (letter.event, chair.hub.tables.started.elapsed().as_secs())
}

async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

async fn duel_under_way(hub: &Arc<Hub>) -> [Chair; 2] {
    let mut chairs = [duellist(hub, 1), duellist(hub, 2)];
    chairs.iter().for_each(|chair| chair.act(MOVE));
    for chair in &mut chairs {
        assert!(matches!(next(chair).await, (Event::Played(_, None), 0)));
    }
    chairs
}

#[tokio::test(start_paused = true)]
async fn a_command_waits_five_minutes_for_a_partner() {
    let mut alone = duellist(&hub(), 1);
    pass(10).await;
    alone.act(MOVE);
    assert_eq!(next(&mut alone).await, (Event::Over(NoPartner, None), 310));
}

#[tokio::test(start_paused = true)]
async fn a_late_partner_gets_a_whole_minute_and_no_more() {
    let hub = hub();
    let mut first = duellist(&hub, 1);
    first.act(MOVE);
    pass(100).await;
    let _second = duellist(&hub, 2);
    assert_eq!(next(&mut first).await, (Event::Over(Timeout, None), 160));
}

#[tokio::test(start_paused = true)]
async fn whoever_lets_the_clock_run_out_loses() {
    let hub = hub();
    let [mut prompt, mut slow] = duel_under_way(&hub).await;
    pass(59).await;
    prompt.act(MOVE);
    assert_eq!(next(&mut prompt).await, (Event::Over(Timeout, Some(WIN)), 60));
    assert_eq!(next(&mut slow).await, (Event::Over(Timeout, Some(LOSS)), 60));
    assert_eq!(hub.rank(Player::Account(2), Board::Duel), Some(2));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_rated_if_both_time_out() {
    let hub = hub();
    for chair in &mut duel_under_way(&hub).await {
        assert_eq!(next(chair).await, (Event::Over(Timeout, None), 60));
    }
    assert_eq!((hub.top(Board::Duel, 1).players, hub.overview(0).playing), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_rates_nothing() {
    let hub = hub();
    let chairs = duel_under_way(&hub).await;
    hub.stop();
    drop(chairs);
    assert_eq!(hub.top(Board::Duel, 1).players, 0);
}
