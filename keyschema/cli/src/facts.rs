//! What a server has said of a key.

/// Each is `None` where the server was not asked, or did not tell.
#[derive(Default)]
pub struct Facts {
    pub bytes: Option<u64>,
    pub redis_type: Option<String>,
    pub expiry: Option<Expiry>,
}

#[derive(Clone, Copy)]
pub enum Expiry {
    Never,
    InMilliseconds(u64),
}
