//! Loads the certificate, and shakes hands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, ServerConfig};

use super::stream;
use crate::config::Tls;
use crate::metrics::Limit;
use crate::protocol::closing::Closing;
use crate::protocol::opener::Foreign;
use crate::shared::Shared;

/// The first byte of every TLS connection.
const HANDSHAKE_RECORD: u8 = 0x16;

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("cannot read a PEM {what} from {}: {cause}", path.display())]
    Unreadable { what: &'static str, path: PathBuf, cause: pem::Error },
    #[error("cannot use that TLS certificate with that key: {0}")]
    Unusable(rustls::Error),
}

pub fn acceptor(tls: &Tls) -> Result<TlsAcceptor, TlsError> {
    let unreadable = |what, path: &Path, cause| TlsError::Unreadable { what, path: path.into(), cause };
    let chain = CertificateDer::pem_file_iter(&tls.cert)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) })
        .map_err(|cause| unreadable("certificate", &tls.cert, cause))?;
    let key =
        PrivateKeyDer::from_pem_file(&tls.key).map_err(|cause| unreadable("private key", &tls.key, cause))?;
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
    config.map(|config| Arc::new(config).into()).map_err(TlsError::Unusable)
}

/// Somebody who comes with plain text, or waits for a greeting, is told in plain text what this port wants.
pub async fn handshake(
    acceptor: &TlsAcceptor,
    mut stream: TcpStream,
    shared: &Shared,
) -> Option<Box<tokio_rustls::server::TlsStream<TcpStream>>> {
    let (deadline, mut first) = (Instant::now() + shared.config.handshake_timeout, [0]);
    if timeout_at(deadline, stream.peek(&mut first)).await.is_ok() && first == [HANDSHAKE_RECORD] {
        if let Ok(Ok(tls)) = timeout_at(deadline, acceptor.accept(stream)).await {
            return Some(Box::new(tls));
        }
    } else {
        stream::say_goodbye(&mut stream, Closing::WrongProtocol(Foreign::PlainText)).await;
    }
    if Instant::now() >= deadline {
        shared.metrics.count_limit(Limit::TlsHandshake);
    }
    shared.metrics.count_close(Closing::Handshake);
    None
}
