//! What happens in a run. It is plain data, drawn from a seed.

use std::time::Duration;

use coinrow::Method;
use fastrand::Rng;

/// Row lengths at which the server changes course: where a job stops being tiny, where a message
/// outgrows what every call has room for, and where a match stops using a table.
const THRESHOLDS: [usize; 12] = [2, 32, 50, 200, 252, 512, 555, 894, 1000, 1247, 4166, 11_111];

/// More than any scenario can use.
pub const AMPLE_BUDGET: usize = 1 << 40;

#[derive(Debug)]
pub struct Scenario {
    pub seed: u64,
    pub budget: usize,
    pub max_row_length: usize,
    pub idle_timeout: Duration,
    pub cores: usize,
    pub shutdown: Option<Shutdown>,
    /// When the bystander sends a burst of calls that expire. It is polite before and after.
    pub bystanders_lapse: Option<Duration>,
    pub clients: Vec<ClientPlan>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shutdown {
    pub at: Duration,
    pub grace: Duration,
}

/// Some connections that all do the same.
#[derive(Debug, Default)]
pub struct ClientPlan {
    pub copies: u32,
    /// The time from one copy's start to the next.
    pub stagger: Duration,
    /// Whether it uses the one named token, and so is one client with all the others that do.
    pub is_named: bool,
    pub link: LinkPlan,
    pub stream_window: usize,
    pub has_small_connection_window: bool,
    /// Whether it keeps pinging and resizing its windows, as clients that measure a link do.
    pub adapts_windows: bool,
    pub calls: Vec<CallPlan>,
    /// How long it stays connected once its calls have ended.
    pub stays: Duration,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LinkPlan {
    pub buffer: usize,
    /// Whether replies cross it slowly, though steadily.
    pub is_slow: bool,
    pub outage: Option<Outage>,
}

#[derive(Clone, Copy, Debug)]
pub enum Outage {
    /// The client is killed.
    Cut { at: Duration },
    /// Nothing reaches the client for a time.
    Frozen { at: Duration, lasts: Duration },
}

/// Some calls that are all the same, and start together.
#[derive(Clone, Debug)]
pub struct CallPlan {
    pub rpc: Rpc,
    pub copies: usize,
    pub start: Duration,
    pub uses_gzip: bool,
    pub metadata_bytes: usize,
    pub deadline: Option<Duration>,
    pub frame_bytes: usize,
    pub sends_ahead: bool,
    pub mishap: Option<Mishap>,
}

#[derive(Clone, Copy, Debug)]
pub enum Rpc {
    Predict(Question),
    /// Rows that are short and as the question says, in turn.
    Batch {
        question: Question,
        rows: usize,
    },
    Match {
        row: RowPlan,
        opening: Opening,
        turns: usize,
        stale_moves: usize,
    },
    Review {
        row: RowPlan,
        moves: usize,
    },
    Reflection {
        requests: usize,
    },
    Check,
    Watch,
    /// A message that announces more bytes than the server allows.
    Oversize,
    UnknownMethod,
}

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub row: RowPlan,
    pub method: Method,
    pub include_line: bool,
    pub include_table: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct RowPlan {
    pub length: usize,
    pub shape: &'static str,
    /// Whether each number takes several bytes on the wire.
    pub is_wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opening {
    Plain,
    Dealt,
    Resumed,
    /// One message holds a start, a move and then the start that counts.
    Repeated,
}

/// Something careless. `after` is the share of the call's bytes that goes well first.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    StopsReading { after: f64, lasts: Duration },
    StopsSending { after: f64, lasts: Duration },
    ReadsSlowly,
    SendsSlowly,
    HalfCloses { after: f64 },
    Cancels { after: f64 },
    CancelsIn(Duration),
}

impl Scenario {
    pub fn draw(seed: u64) -> Self {
        let mut dice = Dice(Rng::with_seed(seed));
        let mut scenario = Self {
            seed,
            budget: dice.pick([
                256 << 10,
                2 << 20,
                16 << 20,
                64 << 20,
                AMPLE_BUDGET,
                AMPLE_BUDGET,
            ]),
            max_row_length: dice.pick([600, 20_000, 20_000, 60_000]),
            idle_timeout: Duration::from_secs(dice.pick([20, 60])),
            cores: dice.pick([1, 2, 4]),
            shutdown: dice.one_in(4).then(|| Shutdown {
                at: dice.moment(),
                grace: Duration::from_millis(dice.pick([0, 200, 10_000, 3_600_000, 3_600_000])),
            }),
            bystanders_lapse: dice.one_in(3).then(|| dice.moment()),
            clients: Vec::new(),
        };
        for _ in 0..dice.0.usize(1..=4) {
            let client = dice.client(&scenario);
            scenario.clients.push(client);
        }
        // Independent draws seldom line up into these two, which press hardest on the queues.
        if dice.one_in(8) {
            scenario.clients.push(dice.paused_batches(&scenario));
        }
        if scenario.bystanders_lapse.is_some() && dice.one_in(6) {
            let length = dice.pick([19, 20]);
            scenario.clients.push(backlog(scenario.cores, length));
        }
        if dice.one_in(8) {
            scenario.clients.push(dice.idle_channels());
        }
        scenario
    }

    pub fn connections(&self) -> u32 {
        self.clients.iter().map(|client| client.copies).sum()
    }
}

impl ClientPlan {
    /// How many calls each of its connections makes.
    pub fn call_count(&self) -> usize {
        self.calls.iter().map(|call| call.copies).sum()
    }

    /// One connection on a sound link, which makes only these calls.
    fn making(calls: CallPlan, stream_window: usize) -> Self {
        Self {
            copies: 1,
            link: LinkPlan {
                buffer: 64 << 10,
                ..LinkPlan::default()
            },
            stream_window,
            calls: vec![calls],
            ..Self::default()
        }
    }
}

impl CallPlan {
    /// One call that does nothing careless.
    pub fn polite(rpc: Rpc) -> Self {
        Self {
            rpc,
            copies: 1,
            start: Duration::ZERO,
            uses_gzip: false,
            metadata_bytes: 0,
            deadline: None,
            frame_bytes: usize::MAX,
            sends_ahead: false,
            mishap: None,
        }
    }
}

impl Question {
    pub fn plain(length: usize, method: Method) -> Self {
        Self {
            row: RowPlan::plain(length),
            method,
            include_line: false,
            include_table: false,
        }
    }

    /// About how many microseconds it takes to simulate.
    fn weight(self) -> usize {
        let length = self.row.length;
        let solving = match self.method {
            Method::Recursion if length <= 24 => (1 << length) / 400,
            Method::Table => length * length / 4000,
            _ => 0,
        };
        let table = usize::from(self.include_table && length <= 512) * length * length / 30;
        5 + length / 10 + solving + table
    }
}

impl RowPlan {
    pub fn plain(length: usize) -> Self {
        Self {
            length,
            shape: "random",
            is_wide: false,
        }
    }
}

impl Rpc {
    /// About how many microseconds a call takes to simulate. It keeps crowds of calls affordable.
    fn weight(self) -> usize {
        20 + match self {
            Self::Predict(question) => question.weight(),
            Self::Batch { question, rows } => rows * question.weight() / 2,
            Self::Match {
                row,
                turns,
                stale_moves,
                ..
            } => row.length / 3 + 10 * turns + stale_moves,
            Self::Review { row, moves } => row.length / 3 + moves,
            Self::Reflection { requests } => 30 * requests,
            _ => 0,
        }
    }
}

/// A client that keeps one lane busy for longer than the bystander will wait.
fn backlog(cores: usize, length: usize) -> ClientPlan {
    let jobs = CallPlan {
        copies: 60 * cores,
        ..CallPlan::polite(Rpc::Predict(Question::plain(length, Method::Recursion)))
    };
    ClientPlan::making(jobs, 64 << 10)
}

/// The most that one line of a scenario may weigh.
const MAX_WEIGHT: usize = 60_000;

struct Dice(Rng);

impl Dice {
    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.0.choice(choices).unwrap()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    /// A number from 1 to `most`, with every order of magnitude equally likely.
    fn size(&mut self, most: usize) -> usize {
        (most.max(1) as f64).powf(self.0.f64()).round() as usize
    }

    /// A time near the start of a run, when most is going on.
    fn moment(&mut self) -> Duration {
        Duration::from_millis(self.size(3000) as u64 - 1)
    }

    /// A share, which is often none at all.
    fn share(&mut self) -> f64 {
        (self.0.f64() * 1.3 - 0.3).max(0.0)
    }

    /// A pause that no timeout should mind, or one that outlasts them all.
    fn pause(&mut self, scenario: &Scenario) -> Duration {
        let long = 3 * scenario.idle_timeout;
        self.pick([
            Duration::from_millis(100),
            Duration::from_secs(4),
            long,
            long,
        ])
    }

    fn client(&mut self, scenario: &Scenario) -> ClientPlan {
        let copies = if self.one_in(8) { self.size(250) } else { 1 };
        let outage = match self.0.u8(..10) {
            0 | 1 => Some(Outage::Cut { at: self.moment() }),
            2 => Some(Outage::Frozen {
                at: self.moment(),
                lasts: self.pause(scenario),
            }),
            _ => None,
        };
        ClientPlan {
            copies: copies as u32,
            stagger: Duration::from_millis(self.pick([0, 20])),
            is_named: self.one_in(4),
            link: LinkPlan {
                buffer: self.pick([16, 1 << 10, 16 << 10, 256 << 10]),
                is_slow: self.one_in(4),
                outage,
            },
            stream_window: self.pick([1, 100, 1 << 10, 65_535, 256 << 10, 16 << 20, 16 << 20]),
            has_small_connection_window: self.one_in(3),
            adapts_windows: self.one_in(3),
            calls: (0..self.0.usize(1..=4))
                .map(|_| self.call(scenario, MAX_WEIGHT / copies))
                .collect(),
            stays: Duration::ZERO,
        }
    }

    /// Many connections that each make one burst of calls, and then stay open and unused.
    fn idle_channels(&mut self) -> ClientPlan {
        let copies = self.size(600);
        let burst = CallPlan {
            copies: self.size(3000 / copies),
            ..CallPlan::polite(Rpc::Predict(Question::plain(4, Method::Linear)))
        };
        ClientPlan {
            copies: copies as u32,
            stagger: Duration::from_millis(self.pick([0, 1, 20])),
            stays: Duration::from_secs(15),
            ..ClientPlan::making(burst, 64 << 10)
        }
    }

    /// Batches that send queued jobs ahead, and stop reading while the next one is under way.
    fn paused_batches(&mut self, scenario: &Scenario) -> ClientPlan {
        let question = Question::plain(self.pick([12, 16]), Method::Recursion);
        let batches = CallPlan {
            copies: scenario.cores,
            sends_ahead: true,
            mishap: Some(Mishap::StopsReading {
                after: self.share() / 2.0,
                lasts: 3 * scenario.idle_timeout,
            }),
            ..CallPlan::polite(Rpc::Batch { question, rows: 60 })
        };
        ClientPlan::making(batches, self.pick([100, 1 << 10]))
    }

    fn call(&mut self, scenario: &Scenario, max_weight: usize) -> CallPlan {
        let rpc = loop {
            let rpc = self.rpc(scenario);
            if rpc.weight() <= max_weight {
                break rpc;
            }
        };
        let affordable = max_weight / rpc.weight();
        let copies = [
            1,
            1,
            self.size(affordable.min(8)),
            self.size(affordable),
            affordable,
        ];
        let metadata_bytes = [0, 0, self.size(15_000), 15_000];
        let frame_bytes = [self.size(16 << 10), usize::MAX];
        CallPlan {
            rpc,
            copies: self.pick(copies),
            start: self.moment() / 4,
            uses_gzip: self.one_in(6),
            metadata_bytes: self.pick(metadata_bytes),
            deadline: self.one_in(6).then(|| self.moment()),
            frame_bytes: self.pick(frame_bytes),
            sends_ahead: !self.one_in(3),
            mishap: self.mishap(scenario),
        }
    }

    fn mishap(&mut self, scenario: &Scenario) -> Option<Mishap> {
        let (after, lasts) = (self.share(), self.pause(scenario));
        Some(match self.0.u8(..14) {
            0..=2 => Mishap::StopsReading { after, lasts },
            3 | 4 => Mishap::StopsSending { after, lasts },
            5 => Mishap::ReadsSlowly,
            6 => Mishap::SendsSlowly,
            7 => Mishap::HalfCloses { after },
            8 => Mishap::Cancels { after },
            9 => Mishap::CancelsIn(self.moment()),
            _ => return None,
        })
    }

    fn rpc(&mut self, scenario: &Scenario) -> Rpc {
        let (row, question) = (self.row(scenario), self.question(scenario));
        match self.0.u8(..21) {
            0..=4 => Rpc::Predict(question),
            5..=9 => Rpc::Batch {
                question,
                rows: self.size(3000),
            },
            10..=13 => Rpc::Match {
                row,
                opening: self.pick([
                    Opening::Plain,
                    Opening::Dealt,
                    Opening::Resumed,
                    Opening::Repeated,
                ]),
                turns: self.size(row.length.min(2000)),
                stale_moves: if self.one_in(4) { self.size(30_000) } else { 0 },
            },
            14 => Rpc::Review {
                row,
                moves: self.0.usize(..=row.length),
            },
            15 | 16 => Rpc::Reflection {
                requests: self.size(30),
            },
            17 => Rpc::Check,
            18 => Rpc::Watch,
            19 => Rpc::Oversize,
            _ => Rpc::UnknownMethod,
        }
    }

    fn question(&mut self, scenario: &Scenario) -> Question {
        let mut question = Question {
            row: self.row(scenario),
            method: self.pick([
                Method::Linear,
                Method::Linear,
                Method::Table,
                Method::Recursion,
            ]),
            include_line: self.one_in(4),
            include_table: self.one_in(3),
        };
        if question.method == Method::Recursion {
            // A recursion is tiny up to 12 numbers, short up to 19, and refused past 24.
            question.row.length = self.pick([10, 11, 15, 16, 17, 18, 19, 25]);
        } else if question.include_table {
            question.row.length = self.pick([20, 100, 100, 300, 512, 513]);
        }
        question
    }

    fn row(&mut self, scenario: &Scenario) -> RowPlan {
        let threshold = match self.0.u8(..10) {
            0 => scenario.max_row_length,
            1 | 2 => 512,
            3..=5 => self.size(scenario.max_row_length) + 1,
            _ => self.pick(THRESHOLDS),
        };
        RowPlan {
            length: threshold + self.pick([0, 0, 1, 2]) - self.pick([0, 0, 1]),
            shape: self.pick(["random", "tie-rich", "cliff", "notched", "valley"]),
            is_wide: self.0.bool(),
        }
    }
}
