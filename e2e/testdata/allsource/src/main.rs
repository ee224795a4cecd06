//! Makes the calls of AllSource's Rust SDK that memrt answers, at the URL and with the token given.

use allsource::{CoreClient, Error, IngestEventInput, QueryClient, QueryEventsParams};
use serde_json::json;

fn order(entity: &str, plan: &str) -> IngestEventInput {
    IngestEventInput::new("order.placed", entity, json!({ "plan": plan }))
}

async fn call(url: &str, token: &str) -> Result<(), Error> {
    let (core, query) = (CoreClient::new(url, token)?, QueryClient::new(url, token)?);
    assert_eq!(core.health().await?.status, "healthy");

    let first = core.ingest_event(order("order:1", "free")).await?;
    assert_eq!(first.version, Some(1));
    let expected = order("order:1", "pro").with_expected_version(1);
    let batch = vec![expected.clone(), order("order:2", "pro")];
    let batch = core.ingest_batch(batch).await?;
    assert_eq!((batch.total, batch.ingested), (2, 2));
    assert_eq!(batch.events[0].version, Some(2));
    let stale = core.ingest_event(expected).await;
    assert!(matches!(
        stale,
        Err(Error::VersionConflict {
            expected: 1,
            current: 2
        })
    ));

    let own = query.get_entity_events("order:1").await?;
    assert_eq!((own.count, own.entity_version), (2, Some(2)));
    assert_eq!(own.events[0].id, first.event_id);
    assert_eq!(own.events[0].timestamp, first.timestamp);
    assert_eq!(own.events[1].version, Some(2));
    assert_eq!(query.get_events_by_type("order.placed").await?.count, 3);

    let pro = QueryEventsParams::new().payload_filter("plan", "pro");
    let newest = query.query_events(pro.order_desc().limit(1)).await?;
    assert_eq!(newest.events[0].id, batch.events[1].event_id);
    assert_eq!((newest.has_more, newest.total_count), (Some(true), Some(2)));

    let all = QueryEventsParams::new().event_type_prefix("order.");
    let mut pages = query.query_events_paged(all.since(&first.timestamp).limit(2));
    let mut sizes = Vec::new();
    while let Some(page) = pages.next_page().await? {
        sizes.push(page.len());
    }
    assert_eq!(sizes, [2, 1]);

    // What memrt lacks is an error, and never an empty answer.
    assert!(query.list_entities(Default::default()).await.is_err());
    assert!(query.list_projections().await.is_err());
    assert!(query.list_prime_projections().await.is_err());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    Ok(runtime.block_on(call(&arguments[1], &arguments[2]))?)
}
