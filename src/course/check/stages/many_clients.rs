//! The stages that have several connections open at once.

use std::time::Duration;

use tokio::time::sleep;

use super::Checked;
use super::board::{self, Player};
use super::client::Client;
use super::server::Server;

const OPEN_CONNECTIONS: i64 = 50;
const VISITS: usize = 300;
const PLAYERS: usize = 24;
/// The turns that others take once a client that never reads can send no more, and the pause
/// after each. A server that is going to block on that client does so within the first few.
const TURNS_BESIDE: usize = 100;
const TURN_PAUSE: Duration = Duration::from_millis(10);

pub async fn concurrent(server: &Server) -> Checked {
    // This client shows that a round works alone, and then says nothing.
    let mut silent = server.connect().await?;
    silent.play(1, 1000).await?;
    silent.start(1, 1000).await?;
    silent.take_turn().await?;
    let mut clients = Vec::new();
    for _ in 0..OPEN_CONNECTIONS {
        clients.push(server.connect().await?);
    }

    server.suspect_sharing("Another client's line changed this client's round. Keep the secret, the range and the count for each connection, and not in a global, static or class variable.");
    // No two ranges overlap, so one client's secret never fits another's round.
    for (client, thousands) in clients.iter_mut().zip(1..) {
        client
            .start(thousands * 1000 + 1, thousands * 1000 + 200)
            .await?;
    }
    for _ in 0..8 {
        for client in &mut clients {
            client.take_turn().await?;
        }
    }

    server.suspect_sharing(
        "Other clients have come and gone meanwhile. That must end or change nobody else's round.",
    );
    for _ in 0..10 {
        clients.remove(0).quit().await?;
        clients.push(server.connect().await?);
        clients[0].take_turn().await?;
    }
    silent.finish().await?;
    silent.quit().await
}

pub async fn robust(server: &Server) -> Checked {
    // This client plays on through all that the others do.
    let mut resident = server.connect().await?;
    resident.play(1, 1000).await?;
    resident.start(1, 1_000_000).await?;
    let mut stalled = server.connect().await?;

    stalled.start(1, 9).await?;
    server.suspect_sharing("Another client has sent half a line. Keep a buffer for each connection, and serve the others until the rest comes.");
    stalled.write("NEW guess 1 9\nGUE").await;
    stalled.expect("OK min=1 max=9").await?;
    resident.take_turn().await?;

    server.suspect("A client has left without QUIT. Its recv then returns nothing, or readLine null: end that client alone, and free whatever it held.");
    leave_without_quit(stalled).await?;
    for _ in 0..VISITS {
        leave_without_quit(server.connect().await?).await?;
    }
    resident.take_turn().await?;

    server.suspect("A client has reset its connection, or left with replies still to come. accept, recv and send can then fail: catch that, and end that client alone.");
    for _ in 0..5 {
        leave_abruptly(server).await?;
        resident.take_turn().await?;
    }

    server.suspect("Another client sends lines and never reads, so a send to it cannot finish. Never send while you hold a lock. With select, keep unsent bytes for each client until its socket is writable.");
    let lines = "NEW guess 1 1000000\nGUESS 1\n".repeat(10_000);
    beside_one_that_never_reads(server, &lines, async || resident.take_turn().await).await?;
    resident.finish().await?;
    server.connect().await?.quit().await
}

async fn leave_without_quit(mut client: Client<'_>) -> Checked {
    client.end_input();
    client
        .expect_close("This client has left without QUIT. When recv returns nothing, or readLine null, leave the loop and close the socket. Otherwise each visit leaves a socket open or a loop spinning.")
        .await
}

/// Leaves before the greeting, in the middle of a line, and with many replies still to come.
async fn leave_abruptly(server: &Server) -> Checked {
    Client::dial(server, false).await?.reset();
    let mut client = server.connect().await?;
    client.write("NEW guess 1 9\nGUE").await;
    client.expect("OK min=1 max=9").await?;
    client.reset();
    let mut client = server.connect().await?;
    client.write(&"NEW guess 1 9\n".repeat(300)).await;
    client.close();
    server.connect().await?.quit().await
}

/// Takes turns while another client sends `lines` and reads nothing. The server may stop reading
/// from that client, keep its replies, or drop it.
async fn beside_one_that_never_reads(
    server: &Server,
    lines: &str,
    mut take_turn: impl AsyncFnMut() -> Checked,
) -> Checked {
    let deaf = Client::dial(server, true).await?.greeted().await?;
    let (mut unsent, mut turns) = (lines.as_bytes(), 0);
    while turns < TURNS_BESIDE {
        match deaf.try_write(unsent) {
            Ok(count @ 1..) => (unsent, turns) = (&unsent[count..], 0),
            _ => turns += 1,
        }
        take_turn().await?;
        sleep(TURN_PAUSE).await;
    }
    deaf.reset();
    Ok(())
}

pub async fn leaderboard(server: &Server) -> Checked {
    let mut players = vec![Player::join(server).await?];
    players[0].client.start(1, 100).await?;
    board::check(&mut players, 0, "A round counts only once it is finished.").await?;
    players[0].play_round(0).await?;
    board::check(&mut players, 0, "A round on 1..100 scores 8 minus its attempts, the winning guess included. Record it at CORRECT.").await?;
    players[0].play_round(0).await?;
    board::check(
        &mut players,
        0,
        "A player has one row, with the sum of all their rounds. Add to it, and do not replace it.",
    )
    .await?;
    players[0].client.play(1, 50).await?;
    players[0].client.play(2, 100).await?;
    board::check(
        &mut players,
        0,
        "Only rounds from exactly 1 to 100 count for the board.",
    )
    .await?;
    players[0].play_round(30).await?;
    board::check(
        &mut players,
        0,
        "A round of over 8 attempts scores less than 0, and a sum can too.",
    )
    .await?;

    while players.len() < PLAYERS {
        players.push(Player::join(server).await?);
    }
    // The last players finish fewer rounds, so that scores have one digit and two. One finishes none.
    for round in 0..8 {
        board::play_together(&mut players[..PLAYERS - 1 - round]).await?;
    }
    // These two end near -45 and -75, which as text sort the wrong way round.
    players[PLAYERS - 2].play_round(50).await?;
    players[PLAYERS - 3].play_round(80).await?;
    for player in &mut players {
        // A server may record a result just after its CORRECT. It has done so by its next reply.
        player.client.start(1, 9).await?;
    }
    for viewer in 0..PLAYERS {
        board::check(&mut players, viewer, "Many players finished at once, and a result went astray. Keep one board, and hold one lock from reading it to writing it back.").await?;
    }

    server.suspect("Another client asks for TOP and never reads, so a send to it cannot finish. Copy the rows while you hold the board's lock, and send them after you release it.");
    let lines = format!("{}\n", board::TOP).repeat(1000);
    beside_one_that_never_reads(server, &lines, async || {
        board::read(&mut players[0].client).await.map(drop)
    })
    .await
}
