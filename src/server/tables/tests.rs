//! The clocks, on paused time.

use super::*;
use crate::games::{self, Board, Setup};

fn tables() -> Arc<Tables> {
    let tables = crate::server::shared::Shared::new(Config::default())
        .tables
        .clone();
    let clocks = Arc::clone(&tables);
    tokio::spawn(async move { clocks.run_clocks().await });
    tables
}

fn duellist(tables: &Arc<Tables>, id: i64) -> SeatHandle {
    sit(tables, id, "duel")
}

fn request(tables: &Arc<Tables>, id: i64, words: &str) -> SeatHandle {
    let Ok((Setup::Table(request), _)) = games::parse(words) else {
        panic!()
    };
    tables
        .sit(
            Player::Account(id),
            format!("p{id}").into(),
            &request,
            &Seed::Drawn([0; 16]),
            None,
        )
        .unwrap()
}

fn sit(tables: &Arc<Tables>, id: i64, words: &str) -> SeatHandle {
    let mut seat = request(tables, id, words);
    assert!(
        seat.events
            .try_recv()
            .unwrap()
            .reply
            .to_string()
            .starts_with("OK")
    );
    seat
}

/// Asserts how the next reply starts, and the second at which it comes.
async fn expect(seat: &mut SeatHandle, start: &str, second: u64) -> String {
    let reply = std::future::poll_fn(|context| seat.poll_event(context))
        .await
        .reply
        .to_string();
    assert!(reply.starts_with(start), "{reply}");
    assert_eq!(seat.tables.state.lock().clock.read().as_secs(), second);
    reply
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
    assert_eq!(
        tables
            .leaderboard
            .lock()
            .rank(Player::Account(2), Board::rated()),
        Some(2)
    );
}

#[tokio::test(start_paused = true)]
async fn nothing_is_rated_if_both_time_out() {
    let tables = tables();
    for seat in &mut duel_under_way(&tables).await {
        expect(seat, "OVER reason=timeout score", 60).await;
    }
    assert_eq!(
        (
            tables.leaderboard.lock().top(Board::rated(), 1).players,
            tables.overview(0).playing
        ),
        (0, 0)
    );
}

#[tokio::test(start_paused = true)]
async fn a_reset_is_not_rated_if_the_input_had_ended_before_the_pairing() {
    for ends_before in [true, false] {
        let tables = tables();
        let early = duellist(&tables, 1);
        early.play("1").unwrap();
        if ends_before {
            early.note_end_of_input();
        }
        let mut late = duellist(&tables, 2);
        early.note_end_of_input();
        late.play("1").unwrap();
        expect(&mut late, "WON", 0).await;
        drop(early);
        let last = expect(&mut late, "OVER reason=left result=win", 0).await;
        assert_eq!(last.contains("rating="), !ends_before);
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_rates_nothing() {
    let tables = tables();
    let seats = duel_under_way(&tables).await;
    tables.close();
    drop(seats);
    assert_eq!(tables.leaderboard.lock().top(Board::rated(), 1).players, 0);
}

#[tokio::test(start_paused = true)]
async fn the_servers_own_stall_runs_nobodys_clock() {
    let tables = tables();
    let mut seats = duel_under_way(&tables).await;
    pass(10).await;
    // Unlike a sleep, this lets no timer run on the way.
    tokio::time::advance(Duration::from_secs(65)).await;
    pass(40).await;
    seats.iter().for_each(|seat| seat.play("1").unwrap());
    expect(&mut seats[1], "WON", 50).await;
}

#[tokio::test(start_paused = true)]
async fn a_league_game_gives_each_side_two_minutes_in_all() {
    let tables = tables();
    let mut slow = sit(&tables, 1, "duel league=house");
    for second in [50, 100] {
        pass(50).await;
        slow.play("1").unwrap();
        expect(&mut slow, "", second).await;
    }
    let last = expect(&mut slow, "OVER reason=timeout result=loss", 120).await;
    let number = |key: &str| {
        last.split(' ')
            .find_map(|word| word.strip_prefix(key)?.parse::<i64>().ok())
            .unwrap()
    };
    assert_eq!(number("league_score="), number("score=") - 998);
}

/// The first has been told that it is the hider, and the others have come in turn.
fn queue_of<const N: usize>(tables: &Arc<Tables>) -> [SeatHandle; N] {
    std::array::from_fn(|place| duellist(tables, place as i64 + 1))
}

#[tokio::test(start_paused = true)]
async fn a_partner_who_does_not_move_gives_way_and_can_still_play() {
    let tables = tables();
    let [mut idler, mut first, mut second] = queue_of(&tables);
    [&first, &second]
        .iter()
        .for_each(|seat| seat.play("1").unwrap());
    expect(
        &mut first,
        "WON yours=1 theirs=1 score=1 moves=1 left=99 opponent=p3",
        1,
    )
    .await;
    expect(&mut second, "LOST", 1).await;
    idler.play("0").unwrap();
    let fourth = duellist(&tables, 4);
    fourth.play("1").unwrap();
    expect(
        &mut idler,
        "WON yours=0 theirs=1 score=1 moves=1 left=99 opponent=p4",
        1,
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn two_who_wait_in_the_same_role_are_brought_together() {
    let tables = tables();
    let [mut first, _idler, mut second] = queue_of(&tables);
    [&first, &second]
        .iter()
        .for_each(|seat| seat.play("1").unwrap());
    expect(&mut second, "OVER reason=no_partner", 1).await;
    let again = duellist(&tables, 3);
    again.play("0").unwrap();
    expect(
        &mut first,
        "WON yours=1 theirs=0 score=1 moves=1 left=99 opponent=p3",
        1,
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn whoever_keeps_leaving_without_a_move_must_move_to_be_paired() {
    let tables = tables();
    for _ in 0..3 {
        drop(queue_of::<2>(&tables));
    }
    let [mut no_show, mut honest] = queue_of(&tables);
    honest.play("1").unwrap();
    assert_eq!(tables.overview(0).playing, 0);
    no_show.play("1").unwrap();
    expect(&mut honest, "WON", 0).await;
    expect(&mut no_show, "LOST", 0).await;
}

/// Makes the queue wary, as a player does who leaves a partner without a move.
fn no_show(tables: &Arc<Tables>) {
    drop([duellist(tables, 98), duellist(tables, 99)]);
}

#[tokio::test(start_paused = true)]
async fn a_no_show_with_ever_new_names_never_meets_those_who_move() {
    let tables = tables();
    drop(duel_under_way(&tables).await);
    no_show(&tables);
    // It lasts 15 s, and the stranger comes first, second and last in turn.
    for round in 0..300 {
        let mut ids = vec![1, 2];
        ids.insert(round % 3, 100 + round as i64);
        let mut seats: Vec<_> = ids.iter().map(|&id| duellist(&tables, id)).collect();
        let stranger = seats.remove(round % 3);
        seats.iter().for_each(|seat| seat.play("1").unwrap());
        for seat in &mut seats {
            let reply = seat.events.try_recv().unwrap().reply.to_string();
            assert!(reply.contains("moves=1 "), "{reply}");
        }
        tokio::time::sleep(TICK).await;
        drop(stranger);
    }
}

#[tokio::test(start_paused = true)]
async fn a_newcomer_keeps_their_place_and_their_move_when_a_second_no_show_leaves() {
    let tables = tables();
    no_show(&tables);
    let [stranger, mut newcomer] = queue_of(&tables);
    newcomer.play("0").unwrap();
    drop(stranger);
    duellist(&tables, 3).play("1").unwrap();
    expect(&mut newcomer, "LOST yours=0 theirs=1", 0).await;
}

#[tokio::test(start_paused = true)]
async fn a_newcomer_is_paired_without_a_move_once_the_no_shows_have_stopped() {
    let tables = tables();
    drop(duel_under_way(&tables).await);
    no_show(&tables);
    let _seats = [duellist(&tables, 1), duellist(&tables, 3)];
    for (seconds, playing) in [(9, 0), (2, 1)] {
        pass(seconds).await;
        assert_eq!(tables.overview(0).playing, playing);
    }
}

#[tokio::test(start_paused = true)]
async fn an_entrant_that_skipped_a_game_is_paired_once_it_has_moved_and_keeps_its_role() {
    let tables = tables();
    for skips in [false, true, false, true, false, true, false] {
        let mut seat = request(&tables, 1, "duel league=x");
        let opening = expect(&mut seat, "OK", 0).await;
        if !skips {
            seat.play("1").unwrap();
            let reply = expect(&mut seat, "", 0).await;
            assert_eq!(
                reply.starts_with("WON"),
                opening.contains("hider") == reply.contains("theirs=0")
            );
        }
    }
    drop(sit(&tables, 1, "duel league=x"));
    let _silent = sit(&tables, 1, "duel league=x");
    pass(10).await;
    assert_eq!(tables.overview(0).playing, 0);
}

#[tokio::test(start_paused = true)]
async fn only_a_game_keeps_a_place_in_a_league() {
    let shared = crate::server::shared::Shared::new(Config {
        max_league_entrants: 2,
        ..Config::default()
    });
    for id in 1..=10 {
        let seat = sit(&shared.tables, id, "duel league=x");
        if id == 1 || id == 10 {
            seat.play("1").unwrap();
        }
    }
    assert!(shared.leagues.check_entry("x", 10).is_ok());
    assert!(shared.leagues.check_entry("x", 9).is_err());
}

async fn next_reply(seat: &mut SeatHandle) -> String {
    let event = std::future::poll_fn(|context| seat.poll_event(context)).await;
    event.reply.to_string()
}

#[tokio::test(start_paused = true)]
async fn an_entrant_that_stalled_plays_a_house_bot_before_its_next_rival() {
    for (seconds, meets_in) in [(0, 13), (2, 14), (61, 14)] {
        let tables = tables();
        for game in 1..=meets_in {
            let mut seats = [1, 2].map(|id| request(&tables, id, "duel league=x"));
            for seat in &mut seats {
                next_reply(seat).await;
                seat.play("1").unwrap();
            }
            for seat in &mut seats {
                next_reply(seat).await;
            }
            let [honest, mut staller] = seats;
            drop(honest);
            // After twelve games, each has only the other left to meet.
            pass(if game == 12 { seconds } else { 0 }).await;
            staller.leave();
            let last = next_reply(&mut staller).await;
            assert_eq!(last.contains("opponent=p1"), game == meets_in, "{last}");
        }
    }
}

/// Plays ten moves, each after `think`. Returns how long their replies took in all.
async fn time_replies(mut seat: SeatHandle, think: Duration) -> Duration {
    let mut total = Duration::ZERO;
    for _ in 0..10 {
        tokio::time::sleep(think).await;
        let start = tokio::time::Instant::now();
        seat.play("1").unwrap();
        next_reply(&mut seat).await;
        total += start.elapsed();
    }
    total
}

#[tokio::test(start_paused = true)]
async fn a_house_bot_takes_as_long_as_a_rival_would_unless_it_was_asked_for() {
    // The rival's time for a move, the player's own, and the wait for ten replies, in milliseconds.
    // The first reply comes early by `TIMER_ERROR`.
    for (words, rival, own, wait) in [
        ("duel league=x", 8, 0, 79),
        ("duel league=x", 8, 5, 29),
        ("duel league=x", 8, 9, 0),
        ("duel league=x", 11, 0, 0),
        ("duel league=house", 8, 0, 0),
        ("duel opponent=coin", 8, 0, 0),
    ] {
        let [rival, own, wait] = [rival, own, wait].map(Duration::from_millis);
        let tables = tables();
        time_replies(sit(&tables, 1, words), rival).await;
        assert_eq!(
            time_replies(sit(&tables, 2, words), own).await,
            wait,
            "{words}"
        );
    }
}
