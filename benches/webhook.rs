//! The webhook under load, and under abuse, on loopback: `cargo bench --bench webhook`. It reads Linux's /proc.

#[path = "../tests/it/serve/load.rs"]
mod load;
#[path = "../tests/it/serve/wire.rs"]
mod wire;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wire::{Connection, Daemon};

const LARGEST: usize = 16 << 20;
const SLOW_CLIENTS: usize = 500;
const LARGE_BODIES: usize = 64;

fn main() {
    throughput();
    let text = json!("x".repeat(LARGEST - 4096));
    abuse("one string", text);
    abuse("a million values", json!(vec!["x".repeat(13); 1_000_000]));
}

fn throughput() {
    let (started, mut measured) = (Instant::now(), None);
    let (mut tally, generations) = load::run(Duration::from_secs(10), |daemon| {
        measured = Some((daemon.metric("review_duration_seconds_count"), started.elapsed(), cpu(daemon), peak(daemon)));
    });
    let (reviews, elapsed, cpu, peak) = measured.unwrap();
    tally.latencies.sort();
    let percentile = |percent: usize| tally.latencies[tally.latencies.len() * percent / 100];
    let (certificates, size) =
        (tally.certificates.len(), wire::review("CREATE", &load::function(), &Value::Null).to_string().len());
    println!(
        "{} connections, reviews of {size} bytes, {generations} generations, {certificates} certificates, then SIGTERM",
        load::CONNECTIONS
    );
    println!(
        "  {:.0} reviews a second, {} lost of {}",
        reviews as f64 / elapsed.as_secs_f64(),
        tally.lost,
        tally.latencies.len()
    );
    println!("  p50 {:.1?}, p99 {:.1?}", percentile(50), percentile(99));
    println!("  {:.0?} of the server's CPU a review, {peak} MB at the peak", cpu / reviews as u32);
    assert_eq!(tally.lost, 0);
}

/// Clients that stall in the middle of a request, while others send the largest bodies all at once.
fn abuse(name: &str, filler: Value) {
    let folder = tempfile::tempdir().unwrap();
    let daemon = Daemon::start(folder.path(), &[]);
    let tls = daemon.authority.client();
    let connect = || Connection::open(daemon.address, &tls).unwrap();
    let mut function = load::function();
    let ordinary = wire::review("CREATE", &function, &Value::Null).to_string();
    function["spec"]["filler"] = filler;
    let large =
        wire::request("POST", "/validate", "", wire::review("CREATE", &function, &Value::Null).to_string().as_bytes());

    let unfinished = wire::request("POST", "/validate", "", &[b' '; 64 << 10]);
    let mut slow: Vec<_> = (0..SLOW_CLIENTS).map(|_| connect()).collect();
    slow.iter_mut().for_each(|client| _ = client.send(&unfinished[..unfinished.len() - 1]).unwrap());
    let (mut statuses, mut slowest) = (BTreeMap::new(), Duration::ZERO);
    std::thread::scope(|scope| {
        let post = || connect().send(&large).and_then(Connection::receive).map_or(0, |reply| reply.status());
        let senders: Vec<_> = (0..LARGE_BODIES).map(|_| scope.spawn(post)).collect();
        while !senders.iter().all(|sender| sender.is_finished()) {
            let sent = Instant::now();
            assert_eq!(connect().post("/validate", &ordinary).unwrap().json()["response"]["allowed"], true);
            slowest = slowest.max(sent.elapsed());
            std::thread::sleep(Duration::from_millis(50));
        }
        senders.into_iter().for_each(|sender| *statuses.entry(sender.join().unwrap()).or_insert(0) += 1);
    });
    assert!(slow.iter_mut().all(Connection::is_closed));
    println!(
        "{SLOW_CLIENTS} stalled clients, and {LARGE_BODIES} bodies of {} MB that hold {name}",
        large.len() / 1_000_000
    );
    println!(
        "  HTTP statuses {statuses:?}, an ordinary review meanwhile within {slowest:.0?}, {} MB at the peak",
        peak(&daemon)
    );
}

fn about(daemon: &Daemon, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{file}", daemon.process.0.id())).unwrap()
}

/// User and system time, which Linux gives in hundredths of a second.
fn cpu(daemon: &Daemon) -> Duration {
    let ticks: u64 = about(daemon, "stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum();
    Duration::from_millis(ticks * 10)
}

/// The most resident memory so far, in MB.
fn peak(daemon: &Daemon) -> u64 {
    let status = about(daemon, "status");
    let kib = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
    kib.parse::<u64>().unwrap() * 1024 / 1_000_000
}
