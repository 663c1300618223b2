//! Logins against a real writer, on a store in memory.

use std::net::Ipv4Addr;

use super::*;
use crate::store::{Store, Writer};

const HERE: std::net::IpAddr = std::net::IpAddr::V4(Ipv4Addr::LOCALHOST);

/// The accounts, and what keeps their writer running.
fn accounts() -> (Arc<Accounts>, impl Sized) {
    let (metrics, saves) = (Arc::new(Metrics::new()), Arc::new(SaveQueue::default()));
    let accounts = Arc::new(Accounts::new(
        &Config::default(),
        metrics.clone(),
        saves.clone(),
        |_| {},
    ));
    let writer = Writer::new(
        Store::in_memory().unwrap(),
        vec![accounts.clone()],
        saves,
        metrics.commits.clone(),
    );
    (accounts, writer.unwrap().start().unwrap())
}

async fn log_in(accounts: &Arc<Accounts>, password: &str) -> Result<AccountId, LoginError> {
    let attempt = Attempt {
        name: "ada".parse().unwrap(),
        password: password.into(),
        address: HERE,
        is_repeat: false,
    };
    accounts
        .log_in(&attempt)
        .await
        .map(|admission| admission.account.id)
}

#[tokio::test]
async fn a_new_password_voids_the_old_one_at_once() {
    let (accounts, _writer) = accounts();
    let ada = log_in(&accounts, "old").await.unwrap();
    assert_eq!(
        accounts.change_password(ada, "new".into(), HERE).await,
        Ok(())
    );
    assert_eq!(
        log_in(&accounts, "old").await,
        Err(LoginError::WrongPassword)
    );
    assert_eq!(log_in(&accounts, "new").await, Ok(ada));
    assert_eq!(
        accounts.change_password(ada + 1, "new".into(), HERE).await,
        Err(LoginError::CannotSave)
    );
}

#[tokio::test]
async fn a_look_alike_is_named_but_not_admitted_and_costs_a_hash_for_each_form() {
    for (right, alike) in [("it's-me", "it’s–me"), ("it’s–me", "it's-me")] {
        let (accounts, _writer) = accounts();
        let ada = log_in(&accounts, right).await.unwrap();
        let hashes = accounts.metrics.password_hashes.get();
        assert_eq!(
            log_in(&accounts, alike).await,
            Err(LoginError::LookalikePassword)
        );
        assert_eq!(
            log_in(&accounts, "it’s–you").await,
            Err(LoginError::WrongPassword)
        );
        assert_eq!(accounts.metrics.password_hashes.get(), hashes + 2);
        assert_eq!(log_in(&accounts, right).await, Ok(ada));
    }
}

#[tokio::test]
async fn a_look_alike_is_named_before_the_first_right_login_too() {
    let (accounts, _writer) = accounts();
    let hash = crate::server::accounts::password::Hasher::default()
        .hash("bako-rimu")
        .unwrap();
    accounts
        .queue_password(unsaved::Target::NewAccount("ada".parse().unwrap()), hash)
        .await
        .unwrap();
    assert_eq!(
        log_in(&accounts, "bako–teza").await,
        Err(LoginError::WrongPassword)
    );
    assert_eq!(
        log_in(&accounts, "bako–rimu\u{200b}").await,
        Err(LoginError::LookalikePassword)
    );
    assert_eq!(accounts.metrics.password_hashes.get(), 4);
}
