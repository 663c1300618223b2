//! The same protocol through TLS.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::client::Client;
use crate::server::{Folder, Guessd};

pub const FLAGS: &str = "--tls-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem";

pub fn connect(server: &Guessd, config: &ClientConfig) -> StreamOwned<ClientConnection, TcpStream> {
    let mut config = config.clone();
    // A resumed session shows no certificate.
    config.resumption = tokio_rustls::rustls::client::Resumption::disabled();
    let connection = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap());
    StreamOwned::new(
        connection.unwrap(),
        TcpStream::connect(("127.0.0.1", server.port("TLS"))).unwrap(),
    )
}

pub fn folder_with_certificate() -> (Folder, ClientConfig) {
    let (folder, mut roots) = (Folder::new(), RootCertStore::empty());
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    folder
        .write("cert.pem", made.cert.pem())
        .write("key.pem", made.signing_key.serialize_pem());
    roots.add(made.cert.der().clone()).unwrap();
    let builder = ClientConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap();
    (
        folder,
        builder.with_root_certificates(roots).with_no_client_auth(),
    )
}

#[test]
fn a_pipelined_conversation_ends_with_a_clean_close() {
    let (folder, config) = folder_with_certificate();
    let server = folder.serve(&format!("{FLAGS} --max-connections 1"));
    let converse = |lines: &str| {
        let (mut stream, mut replies) = (connect(&server, &config), String::new());
        stream.write_all(lines.as_bytes()).unwrap();
        stream.read_to_string(&mut replies).unwrap();
        replies
    };
    let replies = converse(&format!(
        "LOGIN ada secret\n{}QUIT\n",
        "HELP\n".repeat(1000)
    ));
    assert!(replies.starts_with("HELLO") && replies.ends_with("BYE reason=quit\r\n"));
    assert_eq!(replies.matches("END\r\n").count(), 1000);

    crate::server::eventually("the slot is free", || server.metric("connections") == 0);
    let _only_seat = server.guest();
    assert!(converse("PING\n").starts_with("BYE reason=full"));
}

#[test]
fn plain_text_or_silence_on_the_tls_port_is_explained() {
    let server = folder_with_certificate().0.serve(FLAGS);
    Client::connect(server.port("TLS"))
        .ask("NEW")
        .is("BYE reason=wrong_protocol")
        .says("speaks TLS");
    let server = server
        .kill()
        .serve(&format!("{FLAGS} --handshake-timeout 0.3"));
    Client::connect(server.port("TLS"))
        .read()
        .is("BYE reason=wrong_protocol");
    let mut stalled = Client::connect(server.port("TLS"));
    stalled.write(b"\x16\x03");
    // If the time ran out before even those bytes came, it is told the same.
    assert!(["", "BYE"].contains(&stalled.statuses_to_the_end().as_str()));
    crate::server::eventually("both are counted", || {
        server.limit_hits_with_retries("tls_handshake") >= 2
    });
}

#[test]
fn a_renewed_certificate_is_used_without_a_restart_and_a_broken_one_is_not() {
    let ((folder, old), (renewed, new)) = (folder_with_certificate(), folder_with_certificate());
    let server = folder.serve(FLAGS);
    let is_trusted_by =
        |config: &ClientConfig| connect(&server, config).read_exact(&mut [0]).is_ok();
    let renew = |name| _ = folder.write(name, std::fs::read(renewed.path(name)).unwrap());
    renew("cert.pem");
    assert!(is_trusted_by(&old) && !is_trusted_by(&new));
    server.wait_for_log("earlier TLS certificate stays");
    renew("key.pem");
    assert!(is_trusted_by(&new) && !is_trusted_by(&old));
}

#[test]
fn a_bad_certificate_or_key_is_named() {
    let ((folder, _), (other, _)) = (folder_with_certificate(), folder_with_certificate());
    let start = format!("--listen 127.0.0.1:0 {FLAGS}");
    assert!(
        folder
            .write("key.pem", std::fs::read(other.path("key.pem")).unwrap())
            .fail(&start)
            .contains("with that key")
    );
    assert!(
        folder
            .write("cert.pem", "not PEM")
            .fail(&start)
            .contains("certificate from cert.pem")
    );
}
