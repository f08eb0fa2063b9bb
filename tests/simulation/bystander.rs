//! A polite client, which must be answered promptly whatever the others do.

use std::time::Duration;

use coinrow::Method;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep};
use tonic::Code;

use crate::caller::{Caller, Ending};
use crate::connection::Connection;
use crate::scenario::{CallPlan, ClientPlan, LinkPlan, Opening, Question, RowPlan, Rpc};
use crate::script::Script;
use crate::world::World;

/// How long a call may take. It is less than every timeout, and enough for a few others' jobs.
pub const PATIENCE: Duration = Duration::from_secs(4);

/// Keeps making calls of every size of job. It never returns.
pub async fn run(world: &World<'_>) {
    let plan = ClientPlan {
        copies: 1,
        link: LinkPlan {
            buffer: 64 << 10,
            ..LinkPlan::default()
        },
        stream_window: 64 << 10,
        ..ClientPlan::default()
    };
    let recursion = |length| Rpc::Predict(Question::plain(length, Method::Recursion));
    let play = Rpc::Match {
        row: RowPlan::plain(60),
        opening: Opening::Plain,
        turns: 3,
        stale_moves: 0,
    };
    let scripts = [Rpc::Check, recursion(4), recursion(12), recursion(16), play]
        .map(|rpc| Script::new(&CallPlan::polite(rpc), usize::MAX / 2));
    Connection::with(world, &plan, &[], async |connection| {
        let mut lapse = world.scenario.bystanders_lapse;
        let mut pause = Duration::from_millis(5);
        loop {
            for script in &scripts {
                call(connection, script).await;
            }
            if lapse.take_if(|at| world.epoch.elapsed() >= *at).is_some() {
                let_calls_expire(connection).await;
            }
            sleep(pause).await;
            pause = (2 * pause).min(world.scenario.idle_timeout / 2);
        }
    })
    .await;
    futures_util::future::pending().await
}

async fn call(connection: &Connection<'_>, script: &Script) {
    let (world, rpc) = (connection.world, script.plan.rpc);
    let start = Instant::now();
    let ending = Caller::new(connection, script).call().await;
    let wait = start.elapsed();
    // Each client that arrives at the same moment has one turn too.
    let patience = PATIENCE + Duration::from_millis(200) * world.scenario.connections();
    assert!(
        wait <= patience,
        "the bystander waited {wait:?} for {rpc:?}"
    );
    if let Ending::Status(status) = ending
        && status.code() == Code::ResourceExhausted
    {
        let is_essential = matches!(rpc, Rpc::Check);
        assert!(
            !is_essential && !world.has_a_reserve(),
            "the bystander was refused: {status}"
        );
    }
}

/// Sends many long jobs with a deadline that most of them cannot meet. Those that never ran must
/// not count against its later calls.
async fn let_calls_expire(connection: &Connection<'_>) {
    let plan = CallPlan {
        deadline: Some(Duration::from_millis(2)),
        ..CallPlan::polite(Rpc::Predict(Question::plain(19, Method::Recursion)))
    };
    let script = Script::new(&plan, usize::MAX / 2);
    join_all((0..100).map(|_| Caller::new(connection, &script).call())).await;
    // Those that did start hold their memory until they end.
    sleep(Duration::from_millis(200)).await;
}
