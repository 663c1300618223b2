//! The stages that have one connection open at a time.

use std::time::Duration;

use tokio::time::sleep;

use super::Checked;
use super::chance::{self, WIDE};
use super::client::Client;
use super::server::Server;

pub async fn greeting(server: &Server) -> Checked {
    server.connect().await?.quit().await?;
    server.suspect("One client has come and gone. Go back to accept for the next, in a loop, and keep the listening socket open.");
    server.connect().await?.quit().await?;
    server.connect().await?.quit().await
}

pub async fn rounds(server: &Server) -> Checked {
    let (mut client, (min, max)) = (server.connect().await?, WIDE);
    client.play(min, max).await?;
    // A repeated guess counts.
    client.start(min, max).await?;
    client.repeat_guess(2).await?;
    server.suspect(
        "NEW is allowed during a round, and replaces it. Answer with the new MIN and MAX.",
    );
    client.start(1000, 9999).await?;
    server.suspect_nothing();
    client.play(1000, 9999).await?;
    chance::rounds_differ(&mut client).await?;
    let mut client = chance::connections_differ(client).await?;
    chance::both_ends_are_drawn(&mut client).await?;
    server.suspect("MIN may equal MAX, and that number is then the secret.");
    client.play(7, 7).await?;
    server.suspect("A secret can be 0, so do not take 0 to mean that there is no round.");
    client.play(0, 0).await?;
    server.suspect(
        "Numbers can be negative. A test for digits, such as isdigit, refuses the minus sign.",
    );
    client.play(-20, -10).await?;
    server.suspect_nothing();
    client.quit().await
}

/// Each has the code that it must get in a round on 10..1,000,000, and the likely bug if it does not.
const BAD_LINES: [(&str, &str, &str); 8] = [
    (
        "DANCE",
        "unknown_command",
        "Answer any verb that you do not know with this error, and read on.",
    ),
    (
        "GUESSING 50",
        "unknown_command",
        "Compare the whole first word, and not only its start.",
    ),
    (
        "GUESS abc",
        "not_integer",
        "Catch the failure to convert the word. In C, atoi reports none: use strtol.",
    ),
    (
        "GUESS 50abc",
        "not_integer",
        "The whole word must be an integer. sscanf and strtol stop at the first letter, so check what is left.",
    ),
    (
        "GUESS 50.5",
        "not_integer",
        "Convert the word to an integer, and not to a float.",
    ),
    (
        "GUESS 9",
        "out_of_range",
        "Refuse a guess below this round's MIN.",
    ),
    (
        "GUESS 1000001",
        "out_of_range",
        "Refuse a guess above this round's MAX.",
    ),
    (
        "NEW guess 5 4",
        "bad_range",
        "Refuse a MIN above MAX before you draw a secret.",
    ),
];

const AFTER_AN_ERROR: &str =
    "After an ERR, read the next line as usual. Send no second reply, and do not close.";

pub async fn errors(server: &Server) -> Checked {
    let mut client = server.connect().await?;
    server.suspect(
        "A client has no round until its first NEW. Check for one before you use the secret.",
    );
    client.ask("GUESS 50", "ERR code=no_game").await?;
    server.suspect(AFTER_AN_ERROR);
    client.start(10, 1_000_000).await?;
    server.suspect_nothing();
    client.finish().await?;
    server.suspect("CORRECT ends the round, so forget its secret.");
    client.ask("GUESS 50", "ERR code=no_game").await?;
    for (line, code, advice) in BAD_LINES {
        server.suspect(AFTER_AN_ERROR);
        client.start(10, 1_000_000).await?;
        client.take_turn().await?;
        server.suspect(advice);
        client.ask(line, &format!("ERR code={code}")).await?;
        server.suspect("The line before this one was refused, so it must change nothing: not the count, the range or the secret. Check a line first, and after an ERR go straight on to the next.");
        client.finish().await?;
    }
    client.quit().await
}

pub async fn framing(server: &Server) -> Checked {
    let mut client = server.connect().await?;
    client.play(1, 1000).await?;
    client.play(777, 777).await?;

    server.suspect("One recv is not one line. Here a line and a half came together, and the rest later. Add what arrives to a buffer, answer each whole line in it, and keep what is left.");
    // The first reply shows that the server has read the half line, however busy the machine is.
    client.write("NEW guess 777 777\nGUESS 7").await;
    client.expect("OK min=777 max=777").await?;
    client.write("77\n").await;
    client.expect("CORRECT guess=777 attempts=1").await?;
    server.suspect("This line came in three pieces. Keep reading until you have its \\n.");
    for piece in ["NE", "W guess 1 ", "9\n"] {
        sleep(Duration::from_millis(50)).await;
        client.write(piece).await;
    }
    client.expect("OK min=1 max=9").await?;

    server.suspect("Many short lines came in one write. Answer every whole line in your buffer before you call recv again, and apply the limit to each line, not to the buffer.");
    let maxima = 1001..=1300;
    let lines: String = maxima
        .clone()
        .map(|max| format!("NEW guess 1 {max}\n"))
        .collect();
    client.write(&lines).await;
    for max in maxima {
        client.expect(&format!("OK min=1 max={max}")).await?;
    }
    long_lines(&mut client).await?;
    client.quit().await
}

async fn long_lines(client: &mut Client<'_>) -> Checked {
    let server = client.server;
    server.suspect("A line may have up to 1,024 bytes. Is your buffer smaller?");
    client
        .ask(&"X".repeat(1000), "ERR code=unknown_command")
        .await?;
    for length in [1030, 100_000] {
        client.start(1, 1_000_000).await?;
        server
            .suspect("Refuse a line of over 1,024 bytes, whether it comes in one recv or in many.");
        let line = format!("GUESS {}5", "0".repeat(length - "GUESS 5".len()));
        client.write(&format!("{line}\nNEW guess 1 9\n")).await;
        client.expect("ERR code=line_too_long").await?;
        server.suspect("An overlong line gets one ERR. Drop the rest of it up to its \\n, keep what follows, and read on.");
        client.expect("OK min=1 max=9").await?;
    }
    Ok(())
}
