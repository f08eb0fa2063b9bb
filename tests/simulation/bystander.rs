//! A polite client, which must be answered promptly whatever the others do.

use std::time::Duration;

use coinrow::Method;
use futures_util::future::{join, join_all, pending};
use tokio::time::{Instant, sleep};
use tonic::Code;

use crate::caller::{Caller, Ending};
use crate::connection::Connection;
use crate::scenario::{CallPlan, ClientPlan, LinkPlan, Opening, Question, RowPlan, Rpc};
use crate::script::Script;
use crate::world::World;

/// How long a call may take. It is less than every timeout, and enough for a few others' jobs.
pub const PATIENCE: Duration = Duration::from_secs(4);

/// Keeps making calls of every size of job, and probing health. It never returns.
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
    join(keep_calling(world, &plan), keep_probing(world, &plan)).await;
    pending().await
}

/// Checks health on a new connection each time, as a liveness probe does.
async fn keep_probing(world: &World<'_>, plan: &ClientPlan) {
    let check = Script::new(&CallPlan::polite(Rpc::Check), 0);
    let mut pause = Duration::from_millis(20);
    while !world.is_shutting_down() {
        let start = Instant::now();
        Connection::with(world, plan, &[], async |connection| {
            let is_answered = call(connection, &check).await;
            assert!(is_answered || world.is_shutting_down(), "a probe failed");
        })
        .await;
        let wait = start.elapsed();
        assert!(wait <= Duration::from_secs(1), "a probe took {wait:?}");
        sleep(pause).await;
        pause = (2 * pause).min(world.scenario.idle_timeout);
    }
}

async fn keep_calling(world: &World<'_>, plan: &ClientPlan) {
    let recursion = |length| Rpc::Predict(Question::plain(length, Method::Recursion));
    let play = Rpc::Match {
        row: RowPlan::plain(60),
        opening: Opening::Plain,
        turns: 3,
        stale_moves: 0,
    };
    let scripts = [Rpc::Check, recursion(4), recursion(16), recursion(20), play]
        .map(|rpc| Script::new(&CallPlan::polite(rpc), usize::MAX / 2));
    let mut lapse = world.scenario.bystanders_lapse;
    let mut pause = Duration::from_millis(5);
    // It connects again whenever it is sent GOAWAY.
    while !world.is_shutting_down() {
        Connection::with(world, plan, &[], async |connection| {
            loop {
                for script in &scripts {
                    if !call(connection, script).await {
                        return;
                    }
                }
                if lapse.take_if(|at| world.epoch.elapsed() >= *at).is_some() {
                    let_calls_expire(connection).await;
                }
                sleep(pause).await;
                pause = (2 * pause).min(world.scenario.idle_timeout / 2);
            }
        })
        .await;
    }
}

/// Makes a call, and returns whether it ended with a status.
async fn call(connection: &Connection<'_>, script: &Script) -> bool {
    let (world, rpc) = (connection.world, script.plan.rpc);
    let start = Instant::now();
    let ending = Caller::new(connection, script).call().await;
    let wait = start.elapsed();
    // A job waits for one job of each other client. Health waits for none.
    let is_queued = !matches!(rpc, Rpc::Check);
    let turns = world.scenario.connections() * u32::from(is_queued);
    let patience = PATIENCE + Duration::from_millis(200) * turns;
    assert!(
        wait <= patience,
        "the bystander waited {wait:?} for {rpc:?}"
    );
    let Ending::Status(status) = ending else {
        return false;
    };
    if status.code() == Code::ResourceExhausted {
        let is_health = matches!(rpc, Rpc::Check);
        assert!(
            !is_health && !world.has_a_reserve() && world.has_live_work(),
            "the bystander was refused: {status}"
        );
    }
    true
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
