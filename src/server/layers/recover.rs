//! Catching a panic, so that it ends only its own call.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tower::service_fn;

use crate::server::status;
use crate::server::transport::Handler;

/// Turns a panic into the status INTERNAL.
pub(crate) fn recover<R: 'static>(mut inner: impl Handler<R>) -> impl Handler<R> {
    service_fn(move |request: R| {
        // Nothing of the call is used after a panic, and our locks are not poisoned by one.
        let reply = AssertUnwindSafe(inner.call(request)).catch_unwind();
        reply
            .map(|result| result.unwrap_or_else(|_| Err(status::panicked())))
            .boxed()
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tower::Service;

    use super::*;
    use crate::server::limits::{Call, Class, ClientAccount, Cost, Limits, Pool, Resources};

    #[tokio::test]
    async fn a_job_that_panics_ends_its_call_and_gives_back_its_memory_and_thread() {
        let limits = Limits {
            max_row_length: 1,
            idle_timeout: Duration::MAX,
        };
        let client = ClientAccount::new(
            &Resources::new(limits, 1 << 20, Pool::new()),
            String::new(),
            Class::Game,
        );
        let payer = client.clone();
        let mut service = recover(service_fn(move |size: usize| {
            let call = Call::new(&payer, 1000).unwrap();
            async move { Ok(call.run(Cost::of_reading(size), || panic!("a bug")).await?) }.boxed()
        }));
        for size in [1, 10_000, 1_000_000].repeat(300) {
            assert_eq!(
                service.call(size).await.unwrap_err().code(),
                tonic::Code::Internal
            );
        }
        assert_eq!(client.held(), 0);
    }
}
