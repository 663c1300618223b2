//! A certificate for one run of a TLS task.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use super::private_server::ADDRESS;
use crate::server::config::Tls;

/// A self-signed certificate for `localhost` and the server's address. Dropping it removes its
/// files.
pub struct Certificate {
    chain: NamedTempFile,
    key: NamedTempFile,
}

impl Certificate {
    pub fn new() -> anyhow::Result<Self> {
        let made =
            rcgen::generate_simple_self_signed(["localhost".to_owned(), ADDRESS.ip().to_string()])?;
        let (mut chain, mut key) = (NamedTempFile::new()?, NamedTempFile::new()?);
        chain.write_all(made.cert.pem().as_bytes())?;
        key.write_all(made.signing_key.serialize_pem().as_bytes())?;
        // The program may run as another user.
        #[cfg(unix)]
        chain
            .as_file()
            .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        Ok(Self { chain, key })
    }

    pub fn path(&self) -> &Path {
        self.chain.path()
    }

    pub fn settings(&self) -> Tls {
        Tls::new(ADDRESS, self.chain.path().into(), self.key.path().into())
    }
}
