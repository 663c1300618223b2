//! Fetches what the staff page shows.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::client;
use crate::rig::Rig;

pub struct Staff {
    web: SocketAddr,
    secret: String,
}

#[derive(Deserialize)]
pub struct Student {
    pub name: String,
    pub online: bool,
    pub passed: usize,
}

/// Not yet parsed, since that would take time from the players who share this core.
pub struct Page(String);

impl Staff {
    pub fn new(rig: &Rig, data: &Path, web: SocketAddr) -> Result<Self> {
        let link = rig.subcommand(data, &["staff-link".as_ref()])?;
        let (_, secret) = link
            .trim()
            .split_once('#')
            .context("the staff link has no secret")?;
        Ok(Self {
            web,
            secret: secret.to_owned(),
        })
    }

    /// Every section of the lab with that id.
    pub fn fetch(&self, lab: &str) -> Result<Page> {
        let Self { web, secret } = self;
        let request = format!(
            "GET /staff/api/class?lab={lab} HTTP/1.1\r\nHost: {web}\r\n\
             Authorization: Bearer {secret}\r\nConnection: close\r\n\r\n"
        );
        let (mut stream, mut response) = (client::open(*web)?, String::new());
        stream.write_all(request.as_bytes())?;
        stream
            .read_to_string(&mut response)
            .context("the staff page did not answer")?;
        ensure!(
            response.starts_with("HTTP/1.1 200 "),
            "the staff page answered {response:?}"
        );
        Ok(Page(response))
    }
}

impl Page {
    pub fn students(&self) -> Result<Vec<Student>> {
        #[derive(Deserialize)]
        struct Class {
            students: Vec<Student>,
        }
        let (_, body) = self.0.split_once("\r\n\r\n").unwrap_or_default();
        let class: Class = serde_json::from_str(body)
            .with_context(|| format!("the staff page gave {body:.300}"))?;
        Ok(class.students)
    }
}
