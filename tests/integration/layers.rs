//! Imports point down only, so that the game server can be read without the course.

use std::fs;
use std::path::Path;

/// The folders of `src/`, from the top down.
const LAYERS: [&str; 8] = [
    "app",
    "course",
    "cli",
    "server",
    "store",
    "leaderboard",
    "games",
    "protocol",
];
/// The layers from this one down have no sockets, files, clock or `await`.
const FIRST_PURE: usize = 5;
const IMPURE: [&str; 8] = [
    "tokio::",
    "std::net",
    "std::fs",
    "rusqlite",
    "::now(",
    ".await",
    "rand::random",
    "rand::rng",
];

/// Each Rust file under `folder`, with its depth below `src/` and its text.
fn sources(folder: &Path, depth: usize) -> Vec<(String, usize, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(sources(&path, depth + 1));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let depth = depth + usize::from(!path.ends_with("mod.rs"));
            found.push((
                path.display().to_string(),
                depth,
                fs::read_to_string(&path).unwrap(),
            ));
        }
    }
    found
}

#[test]
fn each_layer_imports_only_those_below_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(
        fs::read_dir(&src).unwrap().count(),
        LAYERS.len() + ["lib.rs", "main.rs"].len()
    );
    for (level, layer) in LAYERS.iter().enumerate() {
        for (file, depth, text) in sources(&src.join(layer), 1) {
            assert!(
                !text.contains(&"super::".repeat(depth)) || depth == 1,
                "{file} leaves its layer by super::"
            );
            for path in text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .flat_map(|line| line.split("crate::").skip(1))
            {
                let is_below = LAYERS[level..]
                    .iter()
                    .any(|other| path.starts_with(&format!("{other}::")));
                assert!(
                    is_below || path.starts_with("seeded_cases"),
                    "{file} imports crate::{path}"
                );
            }
            for word in IMPURE.iter().filter(|_| level >= FIRST_PURE) {
                assert!(!text.contains(word), "{file} uses {word}");
            }
        }
    }
}
