//! What connections share. No lock here is ever held across an `await`.

use std::sync::Arc;

use parking_lot::Mutex;

use super::accounts::Accounts;
use super::config::Config;
use super::league::Leagues;
use super::metrics::{ForecastTotals, Metrics};
use super::presence::Presence;
use super::tables::Tables;
use super::wire_log::Allowances;
use crate::leaderboard::Leaderboard;
use crate::protocol::player::{AccountId, Player};
use crate::store::{Persistent, SaveQueue};

pub struct Shared {
    pub config: Config,
    pub leaderboard: Arc<Mutex<Leaderboard>>,
    pub accounts: Arc<Accounts>,
    pub tables: Arc<Tables>,
    pub leagues: Arc<Leagues>,
    pub presence: Arc<Presence>,
    pub saves: Arc<SaveQueue>,
    pub metrics: Arc<Metrics>,
    pub log_allowances: Allowances,
}

impl Shared {
    /// Everything starts empty, until the writer loads the [persistent](Self::persistent) parts.
    pub fn new(config: Config) -> Arc<Self> {
        let metrics = Arc::new(Metrics::new());
        let saves = Arc::new(SaveQueue::default());
        let presence = Arc::new(Presence::new(&config, metrics.clone()));
        let leaderboard = Arc::new(Mutex::new(Leaderboard::default()));
        let leagues = Arc::new(Leagues::new(&config, metrics.clone(), saves.clone()));
        let on_removal = {
            let (presence, leaderboard, leagues) =
                (presence.clone(), leaderboard.clone(), leagues.clone());
            move |id: AccountId| {
                leaderboard.lock().remove(Player::Account(id));
                leagues.remove_account(id);
                presence.disconnect_removed(id);
            }
        };
        let accounts = Arc::new(Accounts::new(
            &config,
            metrics.clone(),
            saves.clone(),
            on_removal,
        ));
        let tables = Arc::new(Tables::new(
            &config,
            metrics.clone(),
            leaderboard.clone(),
            leagues.clone(),
        ));
        Arc::new(Self {
            config,
            leaderboard,
            accounts,
            tables,
            leagues,
            presence,
            saves,
            metrics,
            log_allowances: Allowances::default(),
        })
    }

    /// The parts that live in the data file, in the order in which they are loaded and saved.
    pub fn persistent(&self) -> Vec<Arc<dyn Persistent>> {
        vec![
            self.accounts.clone(),
            self.leaderboard.clone(),
            self.leagues.clone(),
            Arc::new(ForecastTotals::new(self.metrics.clone())),
        ]
    }
}
