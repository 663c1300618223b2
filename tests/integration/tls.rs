//! The same protocol through TLS.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::client::Client;
use crate::server::Folder;

const FLAGS: &str = "--tls-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem";

fn folder_with_certificate() -> (Folder, ClientConfig) {
    let (folder, mut roots) = (Folder::new(), RootCertStore::empty());
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    folder.write("cert.pem", made.cert.pem()).write("key.pem", made.signing_key.serialize_pem());
    roots.add(made.cert.der().clone()).unwrap();
    let builder = ClientConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap();
    (folder, builder.with_root_certificates(roots).with_no_client_auth())
}

#[test]
fn a_pipelined_conversation_ends_with_a_clean_close() {
    let (folder, config) = folder_with_certificate();
    let (server, config) = (folder.serve(&format!("{FLAGS} --max-connections 1")), Arc::new(config));
    let converse = |lines: &str| {
        let connection = ClientConnection::new(Arc::clone(&config), "localhost".try_into().unwrap()).unwrap();
        let (socket, mut replies) =
            (TcpStream::connect(("127.0.0.1", server.port("TLS"))).unwrap(), String::new());
        let mut stream = StreamOwned::new(connection, socket);
        stream.write_all(lines.as_bytes()).unwrap();
        stream.read_to_string(&mut replies).unwrap();
        replies
    };
    let replies = converse(&format!("LOGIN ada secret\n{}QUIT\n", "HELP\n".repeat(1000)));
    assert!(replies.starts_with("HELLO") && replies.ends_with("BYE reason=quit\r\n"));
    assert_eq!(replies.matches("END\r\n").count(), 1000);

    crate::server::eventually("the slot is free", || server.metric("connections") == 0);
    let _only_seat = server.guest();
    assert!(converse("PING\n").starts_with("BYE reason=full"));
}

#[test]
fn plain_text_or_silence_on_the_tls_port_is_explained() {
    let server = folder_with_certificate().0.serve(&format!("{FLAGS} --handshake-timeout 0.3"));
    Client::connect(server.port("TLS")).ask("NEW").is("BYE reason=wrong_protocol").says("speaks TLS");
    Client::connect(server.port("TLS")).read().is("BYE reason=wrong_protocol");
    let mut stalled = Client::connect(server.port("TLS"));
    stalled.write(b"\x16\x03");
    assert_eq!(stalled.statuses_to_the_end(), "");
    crate::server::eventually("both are counted", || server.limit_hits("tls_handshake") >= 2);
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
    assert!(folder.write("cert.pem", "not PEM").fail(&start).contains("certificate from cert.pem"));
}
