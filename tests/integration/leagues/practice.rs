//! `NEW duel opponent=`.

use crate::client::Client;
use crate::server::serve;

/// The role, and the bot's bits against ones.
fn practise(client: &mut Client, options: &str) -> String {
    let role = client
        .ask(&format!("NEW duel moves=40 {options}"))
        .get("role")
        .unwrap()
        .to_owned();
    (0..40).fold(role, |text, _| {
        text + client.ask("1").get("theirs").unwrap()
    })
}

#[test]
fn practice_goes_as_a_duel_does_and_is_never_rated() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.script(&[
        (
            "NEW duel opponent=house:Constant role=hider",
            "OK game=duel role=hider moves=100",
        ),
        (
            "0",
            "WON yours=0 theirs=1 score=1 moves=1 left=99 opponent=house:constant",
        ),
    ]);
    let last = ada.repeat("0", 99);
    assert_eq!(
        last.is("WON score=100 left=0 result=win").get("rating"),
        None
    );
    ada.script(&[
        ("NEW", "OK role=hider"),
        ("1", "LOST"),
        ("-1", "OVER reason=left result=loss"),
    ]);
    ada.ask("TOP duel").is("END players=0");
    ada.ask("NEW duel opponent=nobody")
        .is("ERR code=bad_argument")
        .says("mindreader");
    assert_eq!(server.metric("tables"), 0);
}

#[test]
fn a_drawn_seed_is_shown_at_the_end_and_replays_the_game() {
    let server = serve("");
    let mut client = server.guest();
    client.ask("NEW duel opponent=coin");
    assert_eq!(client.ask("STATE").get("seed"), None);
    let first = practise(&mut client, "opponent=coin");
    let seed = client.ask("STATE").get("seed").unwrap().to_owned();
    assert_eq!(
        practise(&mut client, &format!("opponent=coin seed={seed}")),
        first
    );
    assert_ne!(practise(&mut client, "opponent=coin"), first);
}

#[test]
fn help_names_every_house_bot() {
    let server = serve("");
    let mut client = server.guest();
    let help = format!("{:?}", client.list("HELP duel"));
    let refusal = client.ask("NEW duel opponent=x").0;
    let names: Vec<_> = refusal
        .rsplit(": ")
        .next()
        .unwrap()
        .trim_end_matches('.')
        .split(", ")
        .collect();
    assert!(
        names.len() == 12 && names.iter().all(|name| help.contains(name)),
        "{names:?}"
    );
}
