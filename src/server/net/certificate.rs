//! Loads the TLS certificate, and loads it again whenever its files change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::pki_types::pem::{self, Error::NoItemsFound, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{self, ServerConfig};
use tracing::{info, warn};

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("cannot read a PEM {what} from {}: {cause}", path.display())]
    Unreadable {
        what: &'static str,
        path: PathBuf,
        cause: pem::Error,
    },
    #[error("cannot use that TLS certificate with that key: {0}")]
    Unusable(#[from] rustls::Error),
}

/// When each of the two files was last written, and its length.
type Stamps = [Option<(SystemTime, u64)>; 2];

#[derive(Debug)]
struct Certificate {
    files: [PathBuf; 2],
    current: Mutex<(Stamps, Arc<CertifiedKey>)>,
}

/// Makes an acceptor that checks the files at each handshake. While they are unusable, it keeps the
/// last good certificate and key.
pub fn acceptor(chain: PathBuf, key: PathBuf) -> Result<TlsAcceptor, TlsError> {
    let files = [chain, key];
    let current = Mutex::new((stamps(&files), load(&files)?));
    let builder = ServerConfig::builder_with_provider(Arc::new(default_provider()));
    let builder = builder
        .with_safe_default_protocol_versions()?
        .with_no_client_auth();
    Ok(Arc::new(builder.with_cert_resolver(Arc::new(Certificate { files, current }))).into())
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let latest = stamps(&self.files);
        let mut current = self.current.lock();
        if std::mem::replace(&mut current.0, latest) != latest {
            match load(&self.files) {
                Ok(fresh) => {
                    info!("read the TLS certificate again");
                    current.1 = fresh;
                }
                Err(error) => warn!("the earlier TLS certificate stays in use: {error}"),
            }
        }
        Some(Arc::clone(&current.1))
    }
}

fn stamps(files: &[PathBuf; 2]) -> Stamps {
    files.each_ref().map(|path| {
        path.metadata()
            .and_then(|file| Ok((file.modified()?, file.len())))
            .ok()
    })
}

fn load([chain_file, key_file]: &[PathBuf; 2]) -> Result<Arc<CertifiedKey>, TlsError> {
    let unreadable = |what, path: &Path, cause| TlsError::Unreadable {
        what,
        path: path.into(),
        cause,
    };
    let chain = CertificateDer::pem_file_iter(chain_file)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .map_err(|cause| unreadable("certificate", chain_file, cause))?;
    if chain.is_empty() {
        return Err(unreadable("certificate", chain_file, NoItemsFound));
    }
    let key = PrivateKeyDer::from_pem_file(key_file)
        .map_err(|cause| unreadable("private key", key_file, cause))?;
    let certified = CertifiedKey::from_der(chain, key, &default_provider())?;
    Ok(Arc::new(certified))
}
