//! A relay that can hold a client at one command, so that a test need not win a race against it.

use std::io::{self, Read as _, Write as _};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Cluster, Server, wait_for};

/// Stands in front of some servers. It starts out open.
#[derive(Clone, Default)]
pub struct Gate {
    state: Arc<Mutex<State>>,
    delay: Arc<Mutex<Duration>>,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Open,
    Armed {
        text: &'static str,
        /// How many messages with the text may still pass.
        passes: usize,
    },
    Holding,
}

impl Gate {
    /// Has every primary announce an address that leads through the gate.
    pub fn before_cluster(cluster: &Cluster) -> Self {
        let gate = Self::default();

        for (index, primary) in cluster.primaries.iter().enumerate() {
            let port = gate.listen(primary);
            primary.run::<()>(&format!("CONFIG SET cluster-announce-port {port}"));

            let address = format!(":{port}@");
            let knows_it = |node: &Server| node.run::<String>("CLUSTER NODES").contains(&address);
            wait_for("the new address", || cluster.nodes().all(knows_it));

            if let Some(replica) = cluster.replicas.get(index) {
                wait_for("the replica to follow", || {
                    replica.info("replication", "master_port") == port.to_string()
                        && replica.info("replication", "master_link_status") == "up"
                });
            }
        }
        gate
    }

    /// Also gives the URL that leads through the gate.
    pub fn before_server(server: &Server) -> (Self, String) {
        let gate = Self::default();
        let url = format!("redis://127.0.0.1:{}", gate.listen(server));
        (gate, url)
    }

    /// Lets `passes` messages with `text` through, and then holds the connection that sends the next.
    pub fn arm(&self, text: &'static str, passes: usize) {
        *self.state.lock().unwrap() = State::Armed { text, passes };
    }

    /// Returns once a connection is held. All others still pass.
    pub fn wait(&self) {
        wait_for("a client to reach the gate", || self.is_holding());
    }

    /// Delivers what was held, even if its sender has died meanwhile.
    pub fn open(&self) {
        *self.state.lock().unwrap() = State::Open;
    }

    /// Holds back each reply for this long, on connections that are made from now on.
    pub fn set_delay(&self, delay: Duration) {
        *self.delay.lock().unwrap() = delay;
    }

    fn is_holding(&self) -> bool {
        *self.state.lock().unwrap() == State::Holding
    }

    fn listen(&self, server: &Server) -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server_port = server.port();

        let gate = self.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let gate = gate.clone();
                thread::spawn(move || gate.relay(client, server_port));
            }
        });
        port
    }

    fn relay(&self, mut client: TcpStream, server_port: u16) -> io::Result<()> {
        let mut server = TcpStream::connect(("127.0.0.1", server_port))?;
        server.set_nodelay(true)?;
        client.set_nodelay(true)?;

        let replies = server.try_clone()?;
        let to_client = client.try_clone()?;
        let delay = *self.delay.lock().unwrap();
        thread::spawn(move || copy_late(replies, to_client, delay));

        let mut buffer = vec![0; 1 << 16];
        while let Ok(len @ 1..) = client.read(&mut buffer) {
            let message = &buffer[..len];
            if self.stops(message) {
                while self.is_holding() {
                    thread::sleep(Duration::from_micros(200));
                }
            }
            server.write_all(message)?;
        }
        server.shutdown(Shutdown::Write)
    }

    fn stops(&self, message: &[u8]) -> bool {
        let mut state = self.state.lock().unwrap();
        let State::Armed { text, passes } = &mut *state else {
            return false;
        };
        if !String::from_utf8_lossy(message).contains(*text) {
            return false;
        }

        if *passes > 0 {
            *passes -= 1;
            return false;
        }
        *state = State::Holding;
        true
    }
}

/// It goes on reading while it waits, as a long wire would.
fn copy_late(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> io::Result<()> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(len @ 1..) = from.read(&mut buffer) {
            let _ = sender.send((Instant::now() + delay, buffer[..len].to_vec()));
        }
    });

    for (due, bytes) in receiver {
        thread::sleep(due.saturating_duration_since(Instant::now()));
        to.write_all(&bytes)?;
    }
    Ok(())
}
