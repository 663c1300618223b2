//! What connections share. Each part owns its lock, which is private to its synchronous methods.

use std::sync::Arc;

use crate::course::lab::Lab;
use crate::course::live::Classroom;
use crate::leaderboard::Leaderboard;
use crate::protocol::player::{AccountId, Player};
use crate::server::accounts::Accounts;
use crate::server::boards::Boards;
use crate::server::config::Config;
use crate::server::league::Leagues;
use crate::server::metrics::{ForecastTotals, Metrics};
use crate::server::presence::Presence;
use crate::server::tables::Tables;
use crate::store::{Persistent, SaveQueue};

/// It has no behaviour of its own: a caller takes the parts that it needs.
pub struct Shared {
    pub config: Config,
    pub metrics: Arc<Metrics>,
    pub saves: Arc<SaveQueue>,
    pub presence: Arc<Presence>,
    pub accounts: Arc<Accounts>,
    pub boards: Arc<Boards>,
    pub leagues: Arc<Leagues>,
    pub tables: Arc<Tables>,
    pub classroom: Arc<Classroom>,
}

impl Shared {
    pub fn new(config: Config, labs: Vec<Arc<Lab>>, leaderboard: Leaderboard) -> Arc<Self> {
        let (metrics, saves) = (Arc::new(Metrics::new()), Arc::new(SaveQueue::default()));
        let presence = Arc::new(Presence::new(&config, metrics.clone()));
        let boards = Arc::new(Boards::new(leaderboard, metrics.clone()));
        let leagues = Arc::new(Leagues::new(&config, metrics.clone(), saves.clone()));
        let on_removal = {
            let (presence, boards, leagues) = (presence.clone(), boards.clone(), leagues.clone());
            move |id: AccountId| {
                boards.remove(Player::Account(id));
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
            boards.clone(),
            leagues.clone(),
        ));
        let classroom = Arc::new(Classroom::new(labs, accounts.clone()));
        Arc::new(Self {
            config,
            metrics,
            saves,
            presence,
            accounts,
            boards,
            leagues,
            tables,
            classroom,
        })
    }

    /// The parts that live in the data file, in the order in which they are loaded and saved.
    pub fn persistent(&self) -> Vec<Arc<dyn Persistent>> {
        vec![
            self.accounts.clone(),
            self.boards.clone(),
            self.leagues.clone(),
            self.classroom.clone(),
            Arc::new(ForecastTotals::new(self.metrics.clone())),
        ]
    }
}
