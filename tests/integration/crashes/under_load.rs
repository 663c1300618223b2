//! Crashes at random moments, while bots play and a teacher imports rosters and reports.

use std::fs;
use std::process::{Child, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use argon2::{Algorithm, Argon2, Params, PasswordHasher, Version};
use rand::{Rng, RngExt};

use super::bot::{Bot, Game, TASKS, passes};
use super::disk::{Disk, Files};
use super::{SERVE, kills, seeded};
use crate::server::{Guessd, eventually};

const GAMES: [(Game, usize); 3] = [(Game::Solo, 2), (Game::Duel, 4), (Game::League, 3)];
/// The students whose passes come from reports.
const REPORTED: [&str; 2] = ["ada", "bob"];
/// By then the bots have passed most tasks.
const KILLS_OF_ONE_FILE: usize = 10;
const USUAL_LIFE: Duration = Duration::from_millis(120);
/// One life in sixteen may be this long, so that the log fills and is checkpointed.
const LONGEST_LIFE: Duration = Duration::from_millis(1200);

#[derive(Clone, Copy, PartialEq)]
enum Import {
    /// Roster N has two new students, `sNa` and `sNb`, whose passwords go to `passwords-N.csv`.
    Roster,
    /// Report N has a pass of task N for each of [`REPORTED`].
    Report,
}

#[derive(Default)]
struct Teacher {
    /// How many imports of each kind have succeeded.
    done: [i64; 2],
    running: Option<(Import, Child)>,
    interrupted: Option<Import>,
}

impl Teacher {
    fn start(&mut self, import: Import, disk: &Disk) {
        let number = self.done[import as usize] + 1;
        let args = if import == Import::Roster {
            disk.folder
                .write("class.txt", format!("s{number}a\ns{number}b\n"));
            format!("roster import class.txt --output passwords-{number}.csv")
        } else {
            let report = format!(r#"{{"tasks": [{{"name": "t{number}", "passed": true}}]}}"#);
            disk.folder
                .write("ada.json", &report)
                .write("bob.json", &report);
            "report import --lab lab.toml ada.json bob.json".to_owned()
        };
        let mut command = disk.guessd(&args);
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        self.running = Some((import, command.spawn().unwrap()));
    }

    /// Returns whether an import is still running.
    fn is_busy(&mut self) -> bool {
        let has_ended = |(_, child): &mut (Import, Child)| child.try_wait().unwrap().is_some();
        if let Some((import, child)) = self.running.take_if(has_ended) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
            self.done[import as usize] += 1;
        }
        self.running.is_some()
    }

    fn kill(&mut self) {
        self.is_busy();
        self.interrupted = self.running.take().map(|(import, mut child)| {
            child.kill().unwrap();
            child.wait().unwrap();
            import
        });
    }

    /// Checks that every finished import is there, and the interrupted one whole or not at all.
    fn check(&mut self, disk: &Disk, server: &Guessd) {
        let [ada, bob] = REPORTED.map(|name| passes(&mut server.player(name)));
        assert_eq!(ada, bob, "half of the reports were imported");
        let players = disk.run("player list");
        let students = players.lines().filter(|row| row.starts_with('s')).count() as i64;
        assert_eq!(students % 2, 0, "half a roster was imported");
        let rosters = students / 2;
        for (import, stored) in [(Import::Roster, rosters), (Import::Report, ada)] {
            let done = std::mem::replace(&mut self.done[import as usize], stored);
            assert!(
                stored == done || stored == done + 1 && self.interrupted == Some(import),
                "{done} imports finished, {stored} stored"
            );
            if import == Import::Roster && stored > done {
                // The teacher follows the manual, and runs it again, unless the file is there.
                let args = format!("roster import class.txt --output passwords-{stored}.csv");
                disk.guessd(&args).output().unwrap();
            }
        }
        for number in 1..=rosters + 1 {
            let sheet = fs::read_to_string(disk.folder.path(&format!("passwords-{number}.csv")));
            let expected = (number <= rosters).then_some(3);
            assert_eq!(sheet.ok().map(|sheet| sheet.lines().count()), expected);
        }
    }
}

/// A lab and a roster. The accounts get argon2's least cost, since they log in after each restart.
fn course(bots: &[Bot]) -> Files {
    let tasks = (1..=TASKS).map(|n| format!("[[task]]\nname = 't{n}'\ngame = '{n} {n}'\n"));
    let lab = format!("name = 'lab'\n{}", tasks.collect::<String>());
    let disk = Disk::unwatched(&[("lab.toml".into(), lab.into())].into());
    drop(disk.folder.spawn(disk.guessd(SERVE)));
    let least = Params::new(8, 1, 1, None).unwrap();
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, least);
    let hash = argon2
        .hash_password_with_salt(b"secret", b"some salt")
        .unwrap();
    let names = bots.iter().map(|bot| bot.name.as_str()).chain(REPORTED);
    let rows = Vec::from_iter(names.map(|name| format!("('{name}', '{name}', '{hash}')")));
    disk.folder.sql(&format!(
        "INSERT INTO players (name, alias, password_hash) VALUES {};
         INSERT INTO students (player, source) SELECT id, '{{}}' FROM players",
        rows.join(",")
    ));
    disk.folder.contents()
}

/// Lets everybody work for `life`, and then kills the server and the teacher's command.
fn live(
    server: Guessd,
    disk: &Disk,
    bots: &[Bot],
    teacher: &mut Teacher,
    life: Duration,
    random: &mut impl Rng,
) {
    let links = Vec::from_iter(bots.iter().map(|bot| bot.log_in(&server)));
    thread::scope(|scope| {
        for (bot, link) in bots.iter().zip(links) {
            scope.spawn(|| bot.play(link));
        }
        // However slow the machine, there must be something of each kind to lose.
        for import in [Import::Roster, Import::Report] {
            if teacher.done[import as usize] == 0 {
                teacher.start(import, disk);
                eventually("the import ends", || !teacher.is_busy());
            }
        }
        eventually("all have results", || {
            bots.iter().all(|bot| match bot.game {
                Game::Solo => bot.passes.load(SeqCst) > 0,
                _ => bot.results.load(SeqCst) > 0,
            })
        });
        let end = Instant::now() + life;
        while Instant::now() < end {
            if !teacher.is_busy() {
                let is_report =
                    random.random_ratio(2, 3) && teacher.done[Import::Report as usize] < TASKS;
                teacher.start(
                    if is_report {
                        Import::Report
                    } else {
                        Import::Roster
                    },
                    disk,
                );
            }
            thread::sleep(Duration::from_millis(1));
        }
        server.kill();
        teacher.kill();
    });
}

fn crash_repeatedly(cuts_power: bool) {
    // The moments have a generator of their own, since how often the other is used depends on timing.
    let (mut moments, mut random) = (seeded(), seeded());
    let lives = Vec::from_iter((0..kills()).map(|_| {
        let longest = if moments.random_ratio(1, 16) {
            LONGEST_LIFE
        } else {
            USUAL_LIFE
        };
        moments.random_range(Duration::ZERO..longest)
    }));
    let new_disk = if cuts_power {
        Disk::watched
    } else {
        Disk::unwatched
    };
    let (mut results, mut passes, mut imports, mut interrupted) = ([0; 3], 0, [0; 2], 0);
    for lives in lives.chunks(KILLS_OF_ONE_FILE) {
        let games = GAMES
            .into_iter()
            .flat_map(|(game, count)| vec![game; count]);
        let bots = Vec::from_iter(
            games
                .enumerate()
                .map(|(number, game)| Bot::new(number, game)),
        );
        let (mut disk, mut teacher) = (new_disk(&course(&bots)), Teacher::default());
        let start = |disk: &Disk| {
            disk.folder
                .spawn(disk.guessd(&format!("{SERVE} --lab lab.toml")))
        };
        let mut server = start(&disk);
        for &life in lives {
            live(server, &disk, &bots, &mut teacher, life, &mut random);
            interrupted += usize::from(teacher.interrupted.is_some());
            if cuts_power {
                disk = Disk::watched(&disk.after_cut(&mut random));
            }
            server = start(&disk);
            bots.iter().for_each(|bot| bot.check(&server));
            teacher.check(&disk, &server);
        }
        for bot in bots {
            results[bot.game as usize] += bot.results.into_inner();
            passes += bot.passes.into_inner();
        }
        imports = [0, 1].map(|kind| imports[kind] + teacher.done[kind]);
    }
    let ([solo, duel, league], [rosters, reports]) = (results, imports);
    println!(
        "{} {}, {interrupted} during an import: {solo} solo, {duel} duel and {league} league results, \
         {passes} passes, {rosters} rosters and {reports} imports of reports; none lost or doubled",
        lives.len(),
        if cuts_power { "power cuts" } else { "kills" }
    );
}

#[test]
fn kills_lose_nothing_and_double_nothing() {
    crash_repeatedly(false);
}

#[test]
fn power_cuts_lose_nothing_and_double_nothing() {
    crash_repeatedly(true);
}
