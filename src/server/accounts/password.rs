//! Hashes, checks and invents passwords.

use argon2::password_hash::Error;
use argon2::password_hash::phc::{Output, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use rand::seq::IndexedRandom;

const CONSONANTS: &[u8] = b"bdfghjkmnprstvz";
const VOWELS: &[u8] = b"aeiou";

/// Holds argon2's 19 MiB between hashes, since fresh pages would cost a third as much again.
#[derive(Default)]
pub struct Hasher {
    memory: Vec<Block>,
}

impl Hasher {
    /// An argon2id hash as a PHC string, which carries its own salt and cost.
    pub fn hash(&mut self, password: &str) -> Result<String, Error> {
        let salt = Salt::new(&rand::random::<[u8; 16]>())?;
        let hash = PasswordHash {
            algorithm: Algorithm::Argon2id.ident(),
            version: Some(Version::V0x13.into()),
            params: Params::DEFAULT.try_into()?,
            hash: Some(self.derive(password, &salt, Params::DEFAULT)?),
            salt: Some(salt),
        };
        Ok(hash.to_string())
    }

    pub fn verify(&mut self, password: &str, stored: &str) -> Result<bool, Error> {
        let stored = PasswordHash::new(stored)?;
        let derived = self.derive(
            password,
            &stored.salt.ok_or(Error::SaltInvalid)?,
            Params::try_from(&stored)?,
        )?;
        // `Output` compares in constant time.
        Ok(stored.hash == Some(derived))
    }

    fn derive(&mut self, password: &str, salt: &Salt, params: Params) -> Result<Output, Error> {
        let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
        self.memory.resize(params.block_count(), Block::new());
        let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
        argon2.hash_password_into_with_memory(
            password.as_bytes(),
            salt,
            &mut output,
            &mut self.memory,
        )?;
        Ok(Output::new(&output)?)
    }
}

/// Invents a password such as `bako-rimu-teza`. It has 36 bits, can be read aloud, and needs
/// neither Shift nor look-alike characters.
pub fn invent() -> String {
    let letter = |letters: &[u8]| letters.choose(&mut rand::rng()).copied().map(char::from);
    let word = || {
        (0..2)
            .flat_map(|_| [letter(CONSONANTS), letter(VOWELS)])
            .flatten()
            .collect::<String>()
    };
    [word(), word(), word()].join("-")
}

/// Whether `text` has something in it that [`invent`] could have made.
pub fn has_invented(text: &[u8]) -> bool {
    let word = [CONSONANTS, VOWELS, CONSONANTS, VOWELS];
    let shape = [word, word, word].join(&b"-".as_slice());
    let fits = |(byte, allowed): (&u8, &&[u8])| allowed.contains(&byte.to_ascii_lowercase());
    text.windows(shape.len())
        .any(|bytes| bytes.iter().zip(&shape).all(fits))
}

#[cfg(test)]
mod tests {
    use argon2::PasswordVerifier;

    use super::*;

    #[test]
    fn a_hash_is_standard_argon2id() {
        let mut hasher = Hasher::default();
        let hash = hasher.hash("two words").unwrap();
        assert!(
            hash.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"),
            "{hash}"
        );
        assert_eq!(
            Argon2::default().verify_password(b"two words", &PasswordHash::new(&hash).unwrap()),
            Ok(())
        );
        assert_eq!(
            (
                hasher.verify("two words", &hash),
                hasher.verify("two word", &hash)
            ),
            (Ok(true), Ok(false))
        );
    }
}
