//! The clocks, on paused time.

use super::*;
use crate::games::{self, Board, Setup};

fn tables() -> Arc<Tables> {
    let tables = crate::shared::Shared::new(Config::default(), Vec::new(), Default::default()).tables.clone();
    let clocks = Arc::clone(&tables);
    tokio::spawn(async move { clocks.run_clocks().await });
    tables
}

fn duellist(tables: &Arc<Tables>, id: i64) -> SeatHandle {
    let Ok((Setup::Table(request), _)) = games::parse("duel") else { panic!() };
    let mut seat = tables.sit(Player::Account(id), "name".into(), &request, None).unwrap();
    assert!(seat.events.try_recv().unwrap().reply.to_string().starts_with("OK"));
    seat
}

/// Asserts how the next reply starts, and the second at which it comes.
async fn expect(seat: &mut SeatHandle, start: &str, second: u64) {
    let reply = std::future::poll_fn(|context| seat.poll_event(context)).await.reply.to_string();
    assert!(reply.starts_with(start), "{reply}");
    assert_eq!(seat.tables.started.elapsed().as_secs(), second);
}

async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

async fn duel_under_way(tables: &Arc<Tables>) -> [SeatHandle; 2] {
    let mut seats = [duellist(tables, 1), duellist(tables, 2)];
    seats.iter().for_each(|seat| seat.play("1").unwrap());
    for seat in &mut seats {
        expect(seat, "", 0).await;
    }
    seats
}

#[tokio::test(start_paused = true)]
async fn a_command_waits_five_minutes_for_a_partner() {
    let mut alone = duellist(&tables(), 1);
    pass(10).await;
    alone.play("1").unwrap();
    expect(&mut alone, "OVER reason=no_partner score", 310).await;
}

#[tokio::test(start_paused = true)]
async fn a_late_partner_gets_a_whole_minute_and_no_more() {
    let tables = tables();
    let mut first = duellist(&tables, 1);
    first.play("1").unwrap();
    pass(100).await;
    let _second = duellist(&tables, 2);
    expect(&mut first, "OVER reason=timeout score", 160).await;
}

#[tokio::test(start_paused = true)]
async fn whoever_lets_the_clock_run_out_loses() {
    let tables = tables();
    let [mut prompt, mut slow] = duel_under_way(&tables).await;
    pass(59).await;
    prompt.play("1").unwrap();
    expect(&mut prompt, "OVER reason=timeout result=win", 60).await;
    expect(&mut slow, "OVER reason=timeout result=loss", 60).await;
    assert_eq!(tables.boards.rank(Player::Account(2), Board::rated()), Some(2));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_rated_if_both_time_out() {
    let tables = tables();
    for seat in &mut duel_under_way(&tables).await {
        expect(seat, "OVER reason=timeout score", 60).await;
    }
    assert_eq!((tables.boards.top(Board::rated(), 1).players, tables.overview(0).playing), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_rates_nothing() {
    let tables = tables();
    let seats = duel_under_way(&tables).await;
    tables.close();
    drop(seats);
    assert_eq!(tables.boards.top(Board::rated(), 1).players, 0);
}
